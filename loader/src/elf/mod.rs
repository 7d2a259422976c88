//! ELF cubins, of either class and every ABI version.

mod emit;
mod file;
mod info;
mod lines;
mod link;
mod read;
mod write;

pub(crate) use file::{Header, length};
pub(crate) use read::read;
pub(crate) use write::write;

const MACHINE_CUDA: u16 = 190;
const OS_ABI_CUDA: u8 = 0x33;
/// Our assembler's mark on a cubin whose source, like a text cubin, didn't give the width of pointers.
const ANY_WIDTH_SECTION: &str = ".warplift.any_width";

const SYMBOL_TEXTURE: u8 = 10;
const SYMBOL_SURFACE: u8 = 12;
/// A variable in separately compiled code.
const SYMBOL_CUDA_OBJECT: u8 = 13;
/// In `st_other`: the function is a kernel.
const SYMBOL_IS_ENTRY: u8 = 0x10;

/// Each kind of relocation with its number.
const RELOCATIONS: [(u32, crate::RelocationKind); 7] = {
    use crate::RelocationKind::*;
    // 3 and 4 ask for a generic address, which for global memory is the same number.
    [
        (1, Address32),
        (2, Address64),
        (3, Address32),
        (4, Address64),
        (5, ImmediateLow),
        (10, ImmediateLow),
        (11, ImmediateHigh),
    ]
};

/// With a kernel's name after it, the section that holds its [`crate::debug::DebugInfo`]. Another layout needs another name.
const DEBUG_SECTION: &str = ".warplift.debug1.";
