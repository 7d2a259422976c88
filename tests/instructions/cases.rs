//! Short tests in assembly, from each generation's `.cases` file, run on both engines.
//!
//! ```text
//! == the high word of an unsigned product
//! given R1=0xffffffff R2=2
//! IMUL.U32.U32.HI R0, R1, R2
//! expect R0=1
//! ```
//!
//! A value is an integer, a float (`1.5`), or one for each thread with commas between. `ARENA` is the address of
//! 64 zeroed words. `expect fault=TEXT` wants a fault whose report has that text. Only R0 to R15 are free to use.

use warplift::{Engine, Launch};
use warplift_decoder::Generation;

const REGISTERS: usize = 16;

#[test]
fn fermi() {
    check(Generation::Fermi);
}

#[test]
fn tesla() {
    check(Generation::Tesla);
}

#[test]
fn kepler() {
    check(Generation::Kepler);
}

pub struct Case {
    name: &'static str,
    given: Vec<(&'static str, &'static str)>,
    expected: Vec<(&'static str, &'static str)>,
    fault: Option<&'static str>,
    pub assembly: String,
}

pub fn all(generation: Generation) -> impl Iterator<Item = Case> {
    let text = match generation {
        Generation::Tesla => include_str!("tesla.cases"),
        Generation::Fermi => include_str!("fermi.cases"),
        Generation::Kepler => include_str!("kepler.cases"),
    };
    text.split("\n== ").skip(1).map(move |text| Case::parse(generation, text))
}

fn check(generation: Generation) {
    let mut failures = Vec::new();
    for case in all(generation) {
        for engine in [Engine::Interp, Engine::Jit] {
            failures.extend(case.run(generation, engine).err().map(|how| format!("{} ({engine:?}): {how}", case.name)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

impl Case {
    fn parse(generation: Generation, text: &'static str) -> Case {
        let mut lines = text.lines();
        let name = lines.next().unwrap();
        let mut case = Case { name, given: Vec::new(), expected: Vec::new(), fault: None, assembly: String::new() };
        let pairs = |list: &'static str| list.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        for line in lines {
            match line.split_once(' ') {
                Some(("given", list)) => case.given.extend(pairs(list)),
                Some(("expect", list)) if list.starts_with("fault=") => case.fault = list.strip_prefix("fault="),
                Some(("expect", list)) => case.expected.extend(pairs(list)),
                _ => case.assembly.extend([line, "\n"]),
            }
        }
        assert!(case.fault.is_some() || !case.expected.is_empty(), "`{name}` expects nothing");
        case.assembly = frame(generation, &case.assembly);
        case
    }

    fn run(&self, generation: Generation, engine: Engine) -> Result<(), String> {
        let (mut device, kernel) = crate::load(generation, &self.assembly, engine);
        let threads =
            self.given.iter().chain(&self.expected).map(|(_, list)| list.split(',').count()).max().unwrap_or(1);
        let arena = device.upload(&[0u32; 64]).unwrap();
        let mut registers = vec![0; threads * REGISTERS];
        for (index, value) in spread(&self.given, threads, arena) {
            registers[index] = value;
        }
        let buffer = device.upload(&registers).unwrap();
        match (device.launch(&kernel, &Launch::new([1; 3], [threads as u32, 1, 1]).pointer(buffer)), self.fault) {
            (Ok(_), None) => {}
            (Ok(_), Some(_)) => return Err("there was no fault".to_owned()),
            (Err(error), Some(text)) if error.to_string().contains(text) => return Ok(()),
            (Err(error), _) => return Err(error.to_string()),
        }
        let found = device.download::<u32>(buffer, registers.len()).unwrap();
        let wrong = spread(&self.expected, threads, arena).filter(|&(index, value)| found[index] != value);
        let describe = |(index, value): (usize, u32)| {
            format!("R{} of thread {} is {:#x}, not {value:#x}; ", index % REGISTERS, index / REGISTERS, found[index])
        };
        Some(wrong.map(describe).collect::<String>()).filter(|text| !text.is_empty()).map_or(Ok(()), Err)
    }
}

/// Each value, with its place among all threads' registers.
fn spread(lists: &[(&str, &str)], threads: usize, arena: u64) -> impl Iterator<Item = (usize, u32)> {
    let value = move |text: &str| match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).unwrap(),
        None if text == "ARENA" => u32::try_from(arena).unwrap(),
        None => text.parse::<i64>().map_or_else(|_| text.parse::<f32>().unwrap().to_bits(), |number| number as u32),
    };
    lists.iter().flat_map(move |(register, list)| {
        let register: usize = register[1..].parse().unwrap();
        (register..threads * REGISTERS).step_by(REGISTERS).zip(list.split(',').cycle().map(value))
    })
}

/// A kernel that loads the registers, runs some code and stores them.
fn frame(generation: Generation, code: &str) -> String {
    let for_each_quad = |line: fn(usize, usize) -> String| (0..4).map(|n| line(4 * n, 16 * n)).collect::<String>();
    let params = generation.abi().driver_bank.map_or(0, |layout| layout.params);
    let (start, load, store, end) = match generation {
        Generation::Fermi | Generation::Kepler => (
            format!(".params 8\nS2R R16, SR_Tid_X\nISCADD R16, R16, c [0] [{params}], 6"),
            for_each_quad(|register, offset| format!("LD.128 R{register}, [R16+{offset}]\n")),
            for_each_quad(|register, offset| format!("ST.128 [R16+{offset}], R{register}\n")),
            "EXIT",
        ),
        Generation::Tesla => (
            ".params 4\nSHL R16, R0, 6\nIADD R16, g [4], R16".to_owned(),
            for_each_quad(|register, offset| {
                format!("IADD32I R17, R16, {offset}\nGLD.S128 R{register}, global14 [R17]\n")
            }),
            for_each_quad(|register, offset| {
                format!("IADD32I R17, R16, {offset}\nGST.S128 global14 [R17], R{register}\n")
            }),
            "RET",
        ),
    };
    let header = format!(
        ".arch sm_{}\n.kernel k\n.registers 20\n.shared 0x100\n.local 0x40\n.barriers 2",
        crate::newest(generation)
    );
    format!("{header}\n{start}\n{load}{code}{store}{end}\n.bank 2\n.word 10, 11, 12, 13, 0x40000000, 8\n")
}
