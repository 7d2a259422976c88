//! Writes the shared library that stands in for those of NVIDIA's that we lack.
//!
//! The dynamic linker refuses a program that binds at once unless every function is there. Here each is a few
//! instructions, which pass its name to a function of our own library.

use std::collections::BTreeSet;

use object::elf;

use super::processor::{self, LARGEST_PAGE as PAGE, STUB_BYTES};

const REPORTER: &str = "__warpliftMissingFunction";

/// The file's header and four program headers.
const HEADERS: usize = 64 + 4 * 56;
const SYMBOL: usize = 24;

macro_rules! bytes {
    ($($value:expr),*) => { [$(&$value.to_le_bytes()[..]),*].concat() };
}

pub(super) fn library(functions: &BTreeSet<String>) -> Vec<u8> {
    let names: Vec<&str> = ["", REPORTER].into_iter().chain(functions.iter().map(String::as_str)).collect();
    let (text, hashes) = (names.join("\0") + "\0", hash_table(&names));
    let (symbols, relocation) = (HEADERS, HEADERS + names.len() * SYMBOL);
    let hash = relocation + 24;
    let (code, strings) = (hash + hashes.len(), hash + hashes.len() + functions.len() * STUB_BYTES);
    // The writable page holds the reporter's address, and then the dynamic section.
    let slot = (strings + text.len()).next_multiple_of(PAGE);
    let dynamic = [
        (elf::DT_HASH, hash),
        (elf::DT_SYMTAB, symbols),
        (elf::DT_SYMENT, SYMBOL),
        (elf::DT_STRTAB, strings),
        (elf::DT_STRSZ, text.len()),
        (elf::DT_RELA, relocation),
        (elf::DT_RELASZ, 24),
        (elf::DT_RELAENT, 24),
        (elf::DT_NULL, 0),
    ];
    let mut file = headers(slot, dynamic.len() * 16);
    file.extend([[0; SYMBOL].to_vec(), symbol(1, None)].concat());
    let (mut stubs, mut name) = (Vec::new(), REPORTER.len() + 2);
    for function in functions {
        let at = code + stubs.len();
        file.extend(symbol(name, Some(at)));
        stubs.extend(processor::stub((strings + name - at) as u32, (slot - at) as u32));
        name += function.len() + 1;
    }
    file.extend([bytes!(slot, processor::ADDRESS_RELOCATION, 1u32, 0u64), hashes, stubs, text.into_bytes()].concat());
    file.resize(slot + 8, 0);
    file.extend(dynamic.into_iter().flat_map(|(tag, value)| bytes!(tag as u64, value)));
    file
}

fn headers(writable: usize, dynamic_bytes: usize) -> Vec<u8> {
    let segment = |kind: u32, flags: u32, at: usize, size: usize| bytes!(kind, flags, at, at, at, size, size, PAGE);
    let (code, data) = (elf::PF_R | elf::PF_X, elf::PF_R | elf::PF_W);
    [
        b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
        bytes!(elf::ET_DYN, processor::ELF_MACHINE, 1u32, 0u64, 64u64, 0u64, 0u32, 64u16, 56u16, 4u16, 64u16, 0u32),
        segment(elf::PT_LOAD, code, 0, writable),
        segment(elf::PT_LOAD, data, writable, 8 + dynamic_bytes),
        segment(elf::PT_DYNAMIC, data, writable + 8, dynamic_bytes),
        segment(elf::PT_GNU_STACK, data, 0, 0),
    ]
    .concat()
}

/// A function, which is undefined if it has no address.
fn symbol(name: usize, address: Option<usize>) -> Vec<u8> {
    let (kind, section) = (elf::STB_GLOBAL << 4 | elf::STT_FUNC, u16::from(address.is_some()));
    bytes!(name as u32, kind, 0u8, section, address.unwrap_or(0), 0u64)
}

fn hash_table(names: &[&str]) -> Vec<u8> {
    let (mut buckets, mut chains) = (vec![0; names.len()], vec![0; names.len()]);
    for (index, name) in names.iter().enumerate().skip(1) {
        let bucket = elf::hash(name.as_bytes()) as usize % names.len();
        chains[index] = std::mem::replace(&mut buckets[bucket], index as u32);
    }
    [vec![names.len() as u32; 2], buckets, chains].concat().into_iter().flat_map(u32::to_le_bytes).collect()
}
