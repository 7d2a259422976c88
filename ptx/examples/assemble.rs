//! Assembles one file of PTX: `assemble IN.ptx OUT.cubin [MAX_REGISTERS]`.

use warplift_ptx::{Options, Unit, assemble};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [input, output, rest @ ..] = &words[..] else { return Err("give a file of PTX and a cubin to write".into()) };
    let max_registers = rest.first().map(|count| count.parse()).transpose()?;
    let (text, options) = (std::fs::read_to_string(input)?, Options { max_registers, ..Options::default() });
    let module = assemble(&[Unit::new(input, &text)], &options).map_err(|error| error.to_string())?;
    Ok(std::fs::write(output, module.to_cubin()?)?)
}
