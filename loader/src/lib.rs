//! Cubins, fatbins, host files and assembly text to and from modules.
//!
//! A [`Binary`] is any file that holds GPU code. It has [`Image`]s, each of which loads as a [`Module`].

#![forbid(unsafe_code)]

mod arch;
mod assembly;
mod binary;
mod container;
mod data;
pub mod debug;
mod elf;
mod error;
mod host_file;
mod image;
pub mod limits;
mod module;
pub mod names;
pub mod ptx;
pub mod text;
mod text_cubin;

pub use arch::{Arch, PointerWidth};
pub use assembly::{Listing, ListingStyle, UnknownInstruction, assemble, assemble_file, disassemble};
pub use binary::{Binary, Compiler};
pub use data::{Data, Relocation, RelocationKind, Target};
pub use error::Error;
pub use host_file::{HostCall, HostFile};
pub use image::{Compression, Image, ImageKind};
pub use module::{ConstantBank, Descriptor, Function, Kernel, Module, Param, Slot, SourceLine, Storage, Variable};
