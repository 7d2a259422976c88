//! Text and bits agree with each other, and with NVIDIA's listings.

use warplift_decoder::{DecodeError, Generation, Instruction, decode_all, parse};

fn assemble(generation: Generation, text: &str, address: u32) -> Result<u64, String> {
    let labels = |name: &str| (name == "top").then_some(0x10);
    parse(generation, text, address, &labels).map(|instruction| instruction.word()).map_err(|error| error.to_string())
}

/// SplitMix64.
fn random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

#[test]
fn every_row_goes_through_text_to_the_same_bits() {
    let mut state = 1;
    for generation in Generation::ALL {
        for row in generation.table().rows() {
            // Sparse and dense words reach the spellings that leave out a zero or RZ.
            let words = (0..20_000).map(|n| {
                let [a, b, c] = [(); 3].map(|()| random(&mut state));
                [a, a & b & c, a | b | c][n % 3]
            });
            let instances: Vec<_> =
                words.filter_map(|bits| Instruction::instance(generation, row, bits, 0x100)).take(300).collect();
            assert!(!instances.is_empty(), "{generation}'s {} has no instance", row.mnemonic);
            for instruction in instances {
                let text = format!("{instruction:#}");
                assert_eq!(assemble(generation, &text, 0x100), Ok(instruction.word()), "{text}");
            }
        }
    }
}

#[test]
fn the_assembler_takes_free_spacing_labels_and_real_numbers() {
    let same =
        |a, b| assert_eq!(assemble(Generation::Fermi, a, 0x40).unwrap(), assemble(Generation::Fermi, b, 0x40).unwrap());
    same("\t@!p0  iadd r1.cc,r2,-c[0][ 32 ] ; ", "@!P0 IADD R1.CC, R2, -c [0x0] [0x20]");
    same("FADD R0, R1, 1.5", "FADD R0, R1, 0x3fc00");
    same("DMUL R0, R2, 2", "DMUL R0, R2, 0x40000");
    same("FMUL32I R0, R1, -0.1", "FMUL32I R0, R1, 0xbdcccccd");
    same("LDS R0, [R1-4]", "LDS R0, [R1+-0x4]");
    same("BRA top", "BRA 0x10");
    // 0x10 lies 0x38 before the next instruction.
    assert_eq!(assemble(Generation::Fermi, "BRA top", 0x40), Ok(0x4000_0000_0000_1de7 | 0xff_ffc8 << 26));
}

#[test]
fn errors_give_the_column_and_the_cause() {
    let cases = [
        ("  IADDD R0, R1, R2", "column 3: Fermi has no instruction `IADDD`; did you mean `IADD`?"),
        ("IADD R0, R64, R2", "column 10: the last register that fits here is R63"),
        ("IADD R0, R1", "column 12: expected `,`"),
        ("IADD R0, R1, 0x123456", "column 14: this doesn't fit in 20 bits"),
        ("MOV R0, c [0x0] [0x2]", "column 18: this must be a multiple of 4"),
        ("FADD R0, R1, 0.1", "column 14: this number needs more than the 20 bits that the instruction holds"),
        ("BRA nowhere", "column 5: there is no label `nowhere`"),
        ("EXIT {0x10}", "column 6: this instruction hides no such bits"),
        ("EXIT {é}", "column 7: expected a hexadecimal mask of hidden bits"),
    ];
    for (text, message) in cases {
        assert_eq!(assemble(Generation::Fermi, text, 0), Err(message.to_owned()), "{text}");
    }
}

#[test]
fn stray_bits_and_cut_code_are_errors() {
    let exit = 0x8000_0000_0000_1de7_u64;
    let stray = Instruction::decode(Generation::Fermi, exit | 1 << 40, 0).unwrap_err();
    assert_eq!(stray, DecodeError::UnknownBits { word: exit | 1 << 40, mnemonic: "EXIT", stray: 1 << 40 });
    let errors: Vec<_> =
        decode_all(Generation::Fermi, &exit.to_le_bytes()[..5]).map(|word| word.instruction.err()).collect();
    assert_eq!(errors, [Some(DecodeError::Truncated)]);
}

/// One release of cuobjdump 4 prints `.W` on shifts whatever their wrap bit says. The listings of seanbaxter/mgpu_old
/// have 123 words both ways, such as 0x5800c00008211c03, so no printer can agree with them all.
fn differs_only_in_wrap(ours: &str, theirs: &str) -> bool {
    (ours.contains("shl") || ours.contains("shr")) && theirs.replacen(".w", "", 1) == ours
}

#[test]
#[ignore = "needs WARPLIFT_ENCODINGS: a folder with fermi.tsv and tesla.tsv, each a word and cuobjdump 4's text a line"]
fn nvidias_listings_print_as_they_do() {
    let folder = std::path::PathBuf::from(std::env::var_os("WARPLIFT_ENCODINGS").expect("WARPLIFT_ENCODINGS is unset"));
    let squeeze = |text: &str| text.replace(' ', "").to_ascii_lowercase();
    for generation in Generation::ALL {
        let listing = std::fs::read_to_string(folder.join(format!("{generation}.tsv").to_lowercase())).unwrap();
        let lines: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("0x")?.split_once('\t')).collect();
        let (mut wrong, mut contradictory) = (0, 0);
        for (word, theirs) in &lines {
            let decoded = Instruction::decode(generation, u64::from_str_radix(word, 16).unwrap(), 0);
            let ours = decoded.map_or_else(|error| error.to_string(), |instruction| instruction.to_string());
            if squeeze(&ours) == squeeze(theirs) {
                continue;
            }
            if differs_only_in_wrap(&squeeze(&ours), &squeeze(theirs)) {
                contradictory += 1;
            } else {
                println!("{word}: {ours}, not {theirs}");
                wrong += 1;
            }
        }
        println!("{generation}: of {}, {wrong} differ, and {contradictory} more only in a spurious .W", lines.len());
        assert!(wrong * 100 <= lines.len());
    }
}
