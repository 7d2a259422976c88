//! One image's kernels and data, whatever file they came from.

use crate::error::malformed;
use crate::{Arch, Data, Error, PointerWidth, Target, limits, names};

/// Tesla's shared memory starts with the launch's sizes and the block's index.
pub(crate) const TESLA_HEADER_BYTES: u32 = 16;
const BANKS: u8 = 32;

/// A module that can be listed, but perhaps not run.
pub(crate) struct Parsed {
    pub module: Module,
    /// The first thing in separately compiled code that only NVIDIA's linker could resolve.
    pub unresolved: Option<String>,
}

impl From<Module> for Parsed {
    fn from(module: Module) -> Self {
        Self { module, unresolved: None }
    }
}

/// The kernels and variables of one cubin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// What the code was compiled for.
    pub arch: Arch,
    /// `None` for a text cubin outside any host file, which doesn't say.
    pub pointer_width: Option<PointerWidth>,
    /// The entry points.
    pub kernels: Vec<Kernel>,
    /// Separately compiled device functions that no kernel of this image calls. They can be listed, but not launched.
    pub unlinked: Vec<Kernel>,
    /// The constant banks that all kernels share, each at most 64 KiB.
    pub banks: Vec<ConstantBank>,
    /// `__device__` and `__constant__` variables.
    pub variables: Vec<Variable>,
    /// The names of the texture references.
    pub textures: Vec<String>,
    /// The names of the surface references.
    pub surfaces: Vec<String>,
}

/// An entry point, with private copies of all that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// The symbol, mangled if it is C++.
    pub name: String,
    /// Machine code, which starts at address 0.
    pub code: Data,
    /// The parameters in order, or `None` where the image doesn't describe them.
    pub params: Option<Vec<Param>>,
    /// Registers for each thread.
    pub registers: u32,
    /// Named barriers.
    pub barriers: u32,
    /// Static shared memory. Dynamic shared memory follows it. On Tesla it includes the header and the parameters.
    pub shared_bytes: u32,
    /// Local memory for each thread from address 0, apart from the stack.
    pub local_bytes: u32,
    /// The stack for each thread, or `None` where recursion leaves it unknown.
    pub stack_bytes: Option<u32>,
    /// The most threads in a block, from `__launch_bounds__` or `.maxntid`.
    pub max_threads: Option<u32>,
    /// The only block shape allowed, from `reqd_work_group_size` or `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// This kernel's own constant banks. Each hides the module's bank of the same number.
    pub banks: Vec<ConstantBank>,
    /// The slots by which instructions name [`Module::textures`].
    pub textures: Vec<Slot>,
    /// The slots by which instructions name [`Module::surfaces`].
    pub surfaces: Vec<Slot>,
    /// Where it expects the driver to describe what is bound to textures and surfaces.
    pub descriptors: Vec<Descriptor>,
    /// The functions within `code`, in order of address.
    pub functions: Vec<Function>,
    /// Source lines, in order of address.
    pub lines: Vec<SourceLine>,
    /// The names and the types of its variables, where the compiler gave them.
    pub debug: crate::debug::DebugInfo,
}

/// A kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    /// Bytes from the first parameter, which is at `c[0][0x20]` on Fermi and `s[0x10]` on Tesla.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
}

/// The first contents of a constant bank. The rest of it is zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantBank {
    /// The `n` of `c[n][…]`, below 32.
    pub number: u8,
    /// The contents from address 0.
    pub data: Data,
}

/// A variable that the host can name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The symbol.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Where it lives.
    pub storage: Storage,
}

/// Where a variable lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In global memory, at an address that the runtime chooses.
    Global {
        /// A power of two.
        align: u32,
        /// Its first contents, no longer than the variable. The rest is zero.
        init: Data,
    },
    /// Wholly within one of [`Module::banks`].
    Constant {
        /// The bank's number.
        bank: u8,
        /// The address in the bank.
        offset: u32,
    },
}

/// Words in the module's constant bank 14 that describe the image bound to a reference. Fermi's compiler reads
/// them for size queries, and to address 3D and layered surfaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The symbol of the texture or surface.
    pub name: String,
    /// Where the words start, in bytes.
    pub offset: u16,
    /// How many there is room for.
    pub words: u32,
}

/// A texture or surface reference as one kernel numbers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The number in the instruction.
    pub slot: u32,
    /// The reference's name.
    pub name: String,
}

/// A device function within a kernel's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The symbol.
    pub name: String,
    /// Its first instruction.
    pub address: u32,
}

/// The source of the instructions from `address` to the next entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The first instruction.
    pub address: u32,
    /// The file, as the compiler named it.
    pub file: std::sync::Arc<str>,
    /// The line, from 1.
    pub line: u32,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Module {
    /// A module with nothing in it.
    pub fn new(arch: Arch, pointer_width: Option<PointerWidth>) -> Self {
        Self {
            arch,
            pointer_width,
            kernels: Vec::new(),
            unlinked: Vec::new(),
            banks: Vec::new(),
            variables: Vec::new(),
            textures: Vec::new(),
            surfaces: Vec::new(),
        }
    }

    /// The index of the kernel whose symbol or demangled name is `name`.
    pub fn find_kernel(&self, name: &str) -> Result<usize, Error> {
        names::find("kernel", name, self.kernels.iter().map(|kernel| kernel.name.as_str()))
    }

    /// The index of the variable whose symbol or demangled name is `name`.
    pub fn find_variable(&self, name: &str) -> Result<usize, Error> {
        names::find("symbol", name, self.variables.iter().map(|variable| variable.name.as_str()))
    }

    /// The index of the texture reference whose symbol or demangled name is `name`.
    pub fn find_texture(&self, name: &str) -> Result<usize, Error> {
        names::find("texture", name, self.textures.iter().map(String::as_str))
    }

    /// The index of the surface reference whose symbol or demangled name is `name`.
    pub fn find_surface(&self, name: &str) -> Result<usize, Error> {
        names::find("surface", name, self.surfaces.iter().map(String::as_str))
    }

    /// The module as an ELF cubin.
    pub fn to_cubin(&self) -> Result<Vec<u8>, Error> {
        self.validate()?;
        crate::elf::write(self)
    }

    /// Checks what the fields' descriptions promise, whatever the module was read from.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        validate_banks(&self.banks)?;
        for kernel in self.kernels.iter().chain(&self.unlinked) {
            limits::check(
                format_args!("the code of `{}`", kernel.name),
                kernel.code.bytes.len() as u64,
                limits::CODE_BYTES,
            )?;
            validate_banks(&kernel.banks)?;
        }
        for Variable { name, size, storage } in &self.variables {
            limits::check(format_args!("the variable `{name}`"), *size, limits::VARIABLE_BYTES)?;
            if let Storage::Constant { bank, offset } = *storage {
                let room = self.banks.iter().find(|found| found.number == bank).map(|found| found.data.bytes.len());
                if room.is_none_or(|room| u64::from(offset) + size > room as u64) {
                    return Err(malformed!("the variable `{name}` lies outside constant bank {bank}"));
                }
            }
        }
        Ok(())
    }
}

fn validate_banks(banks: &[ConstantBank]) -> Result<(), Error> {
    for (index, ConstantBank { number, data }) in banks.iter().enumerate() {
        limits::check(format_args!("constant bank {number}"), data.bytes.len() as u64, limits::BANK_BYTES)?;
        if *number >= BANKS {
            return Err(malformed!("there is no constant bank {number}: the last is {}", BANKS - 1));
        }
        if banks[..index].iter().any(|earlier| earlier.number == *number) {
            return Err(malformed!("constant bank {number} is defined twice"));
        }
    }
    Ok(())
}

/// The contents of bank `number`, which is added to `banks` if it isn't there, and grown to `length` bytes.
pub(crate) fn grow_bank(banks: &mut Vec<ConstantBank>, number: u64, length: u64) -> Result<&mut Data, Error> {
    let number = u8::try_from(number).ok().filter(|&number| number < BANKS);
    let number = number.ok_or_else(|| malformed!("constant banks are numbered from 0 to {}", BANKS - 1))?;
    limits::check(format_args!("constant bank {number}"), length, limits::BANK_BYTES)?;
    let index = banks.binary_search_by_key(&number, |bank| bank.number).unwrap_or_else(|index| {
        banks.insert(index, ConstantBank { number, data: Data::default() });
        index
    });
    let data = &mut banks[index].data;
    data.bytes.resize(data.bytes.len().max(length as usize), 0);
    Ok(data)
}

impl Kernel {
    /// The name as the source has it, without parameters.
    pub fn display_name(&self) -> String {
        names::short_name(&self.name)
    }

    /// The bytes that the parameters take, if they are described.
    pub fn param_bytes(&self) -> Option<u32> {
        let ends = self.params.as_ref()?.iter().map(|param| param.offset.saturating_add(param.size));
        Some(ends.max().unwrap_or(0))
    }

    /// The source line of the instruction at `address`.
    pub fn line_at(&self, address: u32) -> Option<&SourceLine> {
        self.lines[..self.lines.partition_point(|line| line.address <= address)].last()
    }

    /// The address of each instruction that names one of the driver's functions, with that function.
    pub fn external_calls(&self) -> impl Iterator<Item = (u32, &str)> {
        self.code.relocations.iter().filter_map(|relocation| match &relocation.target {
            Target::Function(name) => Some((relocation.offset, name.as_str())),
            Target::Variable(_) => None,
        })
    }
}
