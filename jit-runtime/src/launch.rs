//! A launch as it is asked for, and its check against the kernel and the card.

use crate::{Error, Kernel, Limit, Profile, Result};

/// Where parameters start in Tesla's shared memory.
pub(crate) const TESLA_PARAMS: u32 = 0x10;

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arg {
    /// A device address, passed at the module's pointer width.
    Pointer(u64),
    /// A scalar or a struct, little-endian.
    Bytes {
        /// Its contents.
        bytes: Vec<u8>,
        /// Its alignment, used only where the module doesn't describe its parameters.
        align: u32,
    },
    /// An OpenCL local argument: the address of this many more bytes of shared memory.
    Local(u32),
}

macro_rules! scalar_args {
    ($($scalar:ty)*) => {$(
        impl From<$scalar> for Arg {
            fn from(value: $scalar) -> Arg {
                Arg::Bytes { bytes: value.to_le_bytes().into(), align: size_of::<$scalar>() as u32 }
            }
        }
    )*};
}
scalar_args!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);

/// A launch's sizes and arguments.
#[derive(Clone, Debug)]
pub struct Launch {
    grid: [u32; 3],
    block: [u32; 3],
    shared: u32,
    args: Vec<Arg>,
    packed: Option<Vec<u8>>,
}

impl Launch {
    /// A launch with no arguments and no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch { grid, block, shared: 0, args: Vec::new(), packed: None }
    }

    /// Sets the bytes of dynamic shared memory.
    pub fn shared(mut self, bytes: u32) -> Launch {
        self.shared = bytes;
        self
    }

    /// Adds an argument. Its size is checked where the module describes the kernel's parameters.
    pub fn arg(mut self, arg: impl Into<Arg>) -> Launch {
        self.args.push(arg.into());
        self
    }

    /// Adds a device address as an argument.
    pub fn pointer(self, address: u64) -> Launch {
        self.arg(Arg::Pointer(address))
    }

    /// Gives all the arguments at once, laid out as the kernel reads them, as CUDA's launch calls do.
    pub fn packed(mut self, bytes: impl Into<Vec<u8>>) -> Launch {
        self.packed = Some(bytes.into());
        self
    }
}

/// A launch that suits its kernel and its card.
#[derive(Debug)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub params: Vec<u8>,
    /// Static and dynamic shared memory.
    pub shared_bytes: u32,
    /// Each thread's local memory, whose top is its first stack pointer.
    pub local_bytes: u32,
    /// The lowest address of the stack.
    pub stack_limit: u32,
    /// How many blocks the card holds at once.
    pub resident: u64,
}

impl Shape {
    /// `stack_size` is the least stack that each thread gets.
    pub fn new(card: &'static Profile, stack_size: u32, kernel: &Kernel, launch: &Launch) -> Result<Shape> {
        let info = kernel.info();
        let mut shared_bytes = info.shared_bytes.saturating_add(launch.shared);
        let params = match &launch.packed {
            Some(bytes) => bytes.clone(),
            None => pack(kernel, &launch.args, &mut shared_bytes)?,
        };
        if card.abi().driver_bank.is_none() {
            shared_bytes = shared_bytes.max(TESLA_PARAMS.saturating_add(params.len() as u32));
        }
        // Tesla has no stack in local memory. On Fermi, address 0 is read after a fence, and so always exists.
        let stack = if card.abi().has_stack { info.stack_bytes.unwrap_or(0).max(stack_size) } else { 0 };
        let stack_limit = round_up(info.local_bytes.max(if card.abi().has_stack { 16 } else { 0 }));
        let local_bytes = stack_limit.saturating_add(round_up(stack));
        let (grid, block) = (launch.grid, launch.block);
        let mut shape = Shape { grid, block, params, shared_bytes, local_bytes, stack_limit, resident: 0 };
        shape.check_kernel(kernel)?;
        if let Some((limit, message)) = shape.excess(card, info.registers) {
            let alternative = card.alternative(|other| shape.excess(other, info.registers).is_none());
            return Err(Error::limit(limit, message, alternative));
        }
        let each = card.resident_blocks(shape.threads(), info.registers, shared_bytes).max(1);
        shape.resident = u64::from(each * card.multiprocessors);
        Ok(shape)
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().fold(1, |product, &side| side.saturating_mul(product))
    }

    pub fn blocks(&self) -> u64 {
        self.grid.iter().copied().map(u64::from).product()
    }

    /// A card sets aside local memory for all of its resident threads, out of its own memory.
    pub fn check_local_memory(&self, card: &Profile) -> Result<()> {
        let (threads, each) = (self.blocks().min(self.resident) * u64::from(self.threads()), self.local_bytes);
        let (total, name, memory) = (threads * u64::from(each), card.name, card.memory);
        if total <= memory {
            return Ok(());
        }
        let message = format!(
            "the launch needs {total} bytes of local memory, {each} for each of {threads} resident threads, past the \
             {name}'s memory of {memory} bytes"
        );
        Err(Error::limit(Limit::Memory, message, card.alternative(|other| self.holds_local_memory(other))))
    }

    fn holds_local_memory(&self, card: &Profile) -> bool {
        let most = u64::from(card.threads_per_multiprocessor * card.multiprocessors);
        let threads = most.min(self.blocks().saturating_mul(self.threads().into()));
        self.local_bytes <= card.local_memory && threads * u64::from(self.local_bytes) <= card.memory
    }

    fn check_kernel(&self, kernel: &Kernel) -> Result<()> {
        let (info, threads) = (kernel.info(), self.threads());
        let refuse = |limit, message| Err(Error::limit(limit, message, None));
        if self.grid.contains(&0) {
            return refuse(Limit::Grid, format!("a grid of {} has no blocks", sides(self.grid)));
        }
        if threads == 0 {
            return refuse(Limit::Block, format!("a block of {} has no threads", sides(self.block)));
        }
        let wanted = match (info.required_block, info.max_threads) {
            (Some(required), _) if required != self.block => format!("blocks of {}", sides(required)),
            (_, Some(most)) if threads > most => format!("blocks of at most {most} threads"),
            _ => return Ok(()),
        };
        refuse(Limit::Block, format!("`{}` was compiled for {wanted}, not {}", info.display_name(), sides(self.block)))
    }

    /// The first of a card's limits that the launch is past.
    fn excess(&self, card: &Profile, registers: u32) -> Option<(Limit, String)> {
        let name = card.name;
        for (limit, what, asked, most) in
            [(Limit::Grid, "grid", self.grid, card.grid), (Limit::Block, "block", self.block, card.block)]
        {
            if (0..3).any(|axis| asked[axis] > most[axis]) {
                let (asked, most) = (sides(asked), sides(most));
                return Some((limit, format!("a {what} of {asked} is past the {name}'s limit of {most}")));
            }
        }
        let threads = self.threads();
        let amounts = [
            (Limit::Block, "threads in a block", u64::from(threads), card.threads_per_block),
            (Limit::Registers, "registers for a block", card.block_registers(threads, registers), card.registers),
            (Limit::Parameters, "bytes of parameters", self.params.len() as u64, card.parameter_bytes),
            (Limit::SharedMemory, "bytes of shared memory", self.shared_bytes.into(), card.shared_memory),
            (Limit::LocalMemory, "bytes of local memory", self.local_bytes.into(), card.local_memory),
        ];
        let (limit, what, asked, most) = amounts.into_iter().find(|&(_, _, asked, most)| asked > most.into())?;
        Some((limit, format!("the launch needs {asked} {what}, past the {name}'s limit of {most}")))
    }
}

fn round_up(bytes: u32) -> u32 {
    bytes.saturating_add(15) & !15
}

fn sides([x, y, z]: [u32; 3]) -> String {
    format!("{x}×{y}×{z}")
}

/// Lays out arguments, and adds what the local ones take to `shared`.
fn pack(kernel: &Kernel, args: &[Arg], shared: &mut u32) -> Result<Vec<u8>> {
    /// Past any card's limit, but small enough to build so that the limit is what gets reported.
    const MOST_BYTES: usize = 1 << 20;
    let (params, pointer) = (kernel.info().params.as_deref(), kernel.module().pointer_bytes());
    let refuse = |why: String| Err(Error::Arguments(format!("`{}` {why}", kernel.info().display_name())));
    if let Some(count) = params.map(<[_]>::len).filter(|&count| count != args.len()) {
        let plural = if count == 1 { "" } else { "s" };
        return refuse(format!("takes {count} argument{plural}, but was given {}", args.len()));
    }
    let mut packed = Vec::new();
    for (index, arg) in args.iter().enumerate() {
        let (param, number) = (params.map(|params| params[index]), index + 1);
        let address;
        let (bytes, align) = match arg {
            Arg::Bytes { bytes, align } => (&bytes[..], *align as usize),
            Arg::Pointer(to) => {
                address = to.to_le_bytes();
                (&address[..pointer], pointer)
            }
            Arg::Local(size) => {
                address = u64::from(round_up(*shared)).to_le_bytes();
                *shared = round_up(*shared).saturating_add(*size);
                // Compilers differ on the width of a pointer to shared memory.
                (&address[..if param.is_some_and(|param| param.size == 4) { 4 } else { pointer }], pointer)
            }
        };
        if let Some(param) = param.filter(|param| param.size as usize != bytes.len()) {
            return refuse(format!("takes {} bytes as argument {number}, but was given {}", param.size, bytes.len()));
        }
        let start = param.map_or(packed.len().next_multiple_of(align.max(1)), |param| param.offset as usize);
        if start + bytes.len() > MOST_BYTES {
            return refuse(format!("has argument {number} past every card's limit on parameters"));
        }
        packed.resize(packed.len().max(start + bytes.len()), 0);
        packed[start..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(packed)
}
