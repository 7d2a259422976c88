//! `warplift decode`: NVIDIA's text for instructions given in hexadecimal.

use std::io::{BufRead, Read};

use warplift_decoder::{Generation, Instruction};
use warplift_loader::Arch;

use super::outcome::Failure;
use super::{Outcome, Status};

const MAX_LINE_BYTES: u64 = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = "Each line of standard input starts with one 64-bit number (32 bits for a short instruction), \
                        whose low half comes first in memory:\n  echo 0x8000000000001de7 | warplift decode --arch sm_20\n\
                        A line that is no instruction prints `unknown`, so that the output stays in step.")]
pub(super) struct Args {
    /// The architecture, such as sm_13 or sm_20
    #[arg(long, value_parser = generation)]
    arch: Generation,
    /// Follow the text with a note of any bits that it hides
    #[arg(long)]
    hidden_bits: bool,
}

fn generation(text: &str) -> Result<Generation, String> {
    text.parse::<Arch>()?.generation().ok_or_else(|| "Warplift reads sm_10 to sm_13, sm_20, sm_21 and sm_30".to_owned())
}

pub(super) fn run(args: Args) -> Outcome {
    let mut input = std::io::stdin().lock();
    let mut status = Status::Success;
    let mut line = Vec::new();
    for number in 1_u64.. {
        line.clear();
        match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => break,
            MAX_LINE_BYTES => return Err(Failure::new(format!("line {number} is longer than {MAX_LINE_BYTES} bytes"))),
            _ => {}
        }
        let text = String::from_utf8_lossy(&line);
        let Some(word) = text.trim_start_matches('\u{feff}').split_whitespace().next() else { continue };
        match decode(args.arch, word) {
            Ok(instruction) if args.hidden_bits => outln!("{instruction:#}")?,
            Ok(instruction) => outln!("{instruction}")?,
            Err(cause) => {
                outln!("unknown")?;
                say!("error: line {number}: {cause}");
                status = Status::BadInput;
            }
        }
    }
    Ok(status)
}

fn decode(generation: Generation, word: &str) -> Result<Instruction, String> {
    let digits = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")).unwrap_or(word);
    let bits =
        u64::from_str_radix(digits, 16).map_err(|_| format!("{word:.40?} is not a 64-bit hexadecimal number"))?;
    let instruction = Instruction::decode(generation, bits, 0).map_err(|cause| cause.to_string())?;
    if instruction.word() != bits {
        return Err(format!("{word} has a 32-bit instruction in its low half, but its high half is not zero"));
    }
    Ok(instruction)
}
