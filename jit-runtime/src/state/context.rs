//! What all the blocks of a launch share.

use super::bank::Bank;
use super::clock::Clock;
use super::failure::{Failure, describe_access};
use super::prepared::Prepared;
use super::printer::Printer;
use crate::launch::{Shape, TESLA_PARAMS};
use crate::memory::{Heap, LOCAL_WINDOW, Memory, SHARED_WINDOW, relation};
use crate::module::BANK_BYTES;
use crate::sources::source_line;
use crate::texture::Textures;
use crate::view::{View, resolve_generic};
use crate::{FaultKind, Kernel, Options, Profile, Result, Site};
use ahash::AHashSet;
use std::sync::{Arc, LazyLock, Mutex};
use warplift_decoder::Generation;
use warplift_translator::eval::Host;
use warplift_translator::ir::{Pc, Space};
use warplift_translator::state::Row;

/// In bank 1: the generic address of `__constant__` variables, the size of dynamic shared memory, and the
/// first stack pointer.
const CONSTANTS: usize = 0x80;
const DYNAMIC_SHARED: usize = 0xe4;
const STACK_TOP: usize = 0x100;
/// How far past the end of shared or local memory an access is forgiven.
const SLACK: u32 = 256;

/// What a launch is made from.
pub(crate) struct Setup<'a> {
    pub kernel: &'a Kernel,
    pub prepared: &'a Arc<Prepared>,
    pub shape: &'a Shape,
    pub profile: &'static Profile,
    pub options: &'a Options,
    pub memory: &'a Memory,
    pub heap: Option<&'a Mutex<Heap>>,
    pub textures: Textures,
    /// From [`fill_driver_banks`].
    pub driver_banks: &'a [Bank],
    /// The number of the launch.
    pub grid: u32,
    pub clock: Clock<'a>,
}

/// One launch.
pub(crate) struct Context<'a> {
    pub kernel: &'a Kernel,
    pub prepared: &'a Arc<Prepared>,
    pub shape: &'a Shape,
    pub profile: &'static Profile,
    pub options: &'a Options,
    pub host: Host,
    pub memory: &'a Memory,
    pub heap: Option<&'a Mutex<Heap>>,
    pub textures: Textures,
    /// Every block's view, less its position and its own memory.
    pub view: View,
    /// The interpreter's rows that stay the same throughout.
    pub uniforms: Vec<Row>,
    /// What Tesla's shared memory starts with, but for the block's index. Empty on Fermi.
    pub shared_prefix: Vec<u8>,
    pub printer: Printer,
    /// The global addresses whose locks are held.
    pub locks: Mutex<AHashSet<u64>>,
    pub clock: Clock<'a>,
}

impl<'a> Context<'a> {
    pub fn new(setup: Setup<'a>) -> Context<'a> {
        let Setup { kernel, prepared, shape, profile, options, memory, heap, textures, driver_banks, grid, clock } =
            setup;
        // Tesla doesn't check shared addresses against the block's share.
        let params_in_shared = profile.abi().driver_bank.is_none();
        let shared = if params_in_shared { profile.shared_memory } else { shape.shared_bytes };
        let view = View {
            global: memory.extent(),
            shared: std::ptr::null_mut(),
            local: std::ptr::null_mut(),
            banks: banks(memory, kernel, prepared, driver_banks),
            shared_length: (shared + SLACK).next_multiple_of(SLACK),
            local_length: if prepared.uses_local { shape.local_bytes + SLACK } else { 0 },
            block_index: [0; 3],
            block_size: shape.block,
            grid_size: shape.grid,
            multiprocessor: 0,
            multiprocessors: profile.multiprocessors,
            grid,
            shared_size: shape.shared_bytes,
            stack_limit: shape.stack_limit,
            block_number: 0,
            drops_low_bits: profile.generation() == Generation::Tesla,
        };
        Context {
            kernel,
            prepared,
            shape,
            profile,
            options,
            host: Host::detect(),
            memory,
            textures,
            heap,
            uniforms: Vec::new(),
            view,
            shared_prefix: if params_in_shared { tesla_prefix(shape, grid) } else { Vec::new() },
            printer: Printer::new(options.print.clone()),
            locks: Mutex::new(AHashSet::with_hasher(ahash::RandomState::with_seeds(0, 0, 0, 0))),
            clock,
        }
    }

    /// Says how an access misses what it should have hit, to follow [`describe_access`] and a comma.
    pub fn whereabouts(&self, space: Space, address: u64, bytes: u32) -> String {
        let (owner, size) = match space {
            Space::Shared => ("the block's shared memory", self.shape.shared_bytes),
            Space::Local => ("the thread's local memory", self.shape.local_bytes),
            Space::Constant(_) => ("the constant bank", 1 << 16),
            Space::Global | Space::Generic => return self.memory.whereabouts(address, bytes),
        };
        // A small negative offset has wrapped around.
        let address = i64::from(address as i32);
        relation(address, bytes, size.into(), owner).unwrap_or_else(|| format!("which {owner} doesn't allow"))
    }

    /// One thread of a block, at an instruction.
    pub fn site(&self, block: [u32; 3], thread: u32, pc: Pc) -> Site {
        let ([x, y, _], address) = (self.shape.block, self.prepared.program.insts[pc as usize].address);
        let line = self.kernel.info().line_at(address);
        Site {
            block,
            thread: [thread % x, thread / x % y, thread / x / y],
            address,
            instruction: self.prepared.text_at(address),
            source: line.map(ToString::to_string),
            text: line.and_then(|line| source_line(&self.options.sources, &line.file, line.line)),
        }
    }

    /// The failure of an access that is outside memory.
    #[cold]
    pub fn stray(&self, lane: usize, verb: &str, space: Space, address: u64, bytes: u32) -> Box<Failure> {
        let (real_space, real_address) = resolve_generic(space, address);
        let whereabouts = self.whereabouts(real_space, real_address, bytes);
        let message = format!("{}, {whereabouts}", describe_access(verb, space, address, bytes));
        Failure::new(FaultKind::OutOfBounds, lane, message)
    }

    /// How much of bank 0 the driver has filled, given where the parameters start.
    pub fn driver_bank_bytes(&self, params: u32) -> u64 {
        let references = self.textures.reference_words(self.kernel.info());
        let ends = references.map(|(word, contents)| 4 * (word + contents.len()));
        ends.fold(params as usize + self.shape.params.len(), usize::max) as u64
    }
}

/// Fills in banks 0 and 1 as the driver does. Tesla has none such.
pub(crate) fn fill_driver_banks<'a>(
    kept: &'a mut Option<([Bank; 2], usize)>,
    kernel: &Kernel,
    prepared: &Prepared,
    shape: &Shape,
    textures: &Textures,
) -> Result<&'a [Bank]> {
    let abi = prepared.generation.abi();
    let Some(layout) = abi.driver_bank else { return Ok(&[]) };
    let (banks, written) = match kept {
        Some(kept) => kept,
        None => kept.insert(([Bank::new(&[])?, Bank::new(&[])?], 0)),
    };
    banks[0].clear(std::mem::take(written));
    let mut write = |address: usize, bytes: &[u8]| {
        banks[0].write(address, bytes);
        *written = BANK_BYTES.min(address + bytes.len()).max(*written);
    };
    write(layout.shared_window as usize, &SHARED_WINDOW.to_le_bytes());
    write(layout.local_window as usize, &LOCAL_WINDOW.to_le_bytes());
    write(layout.block_size as usize, bytemuck::cast_slice(&shape.block));
    write(layout.grid_size as usize, bytemuck::cast_slice(&shape.grid));
    layout.stack_top.inspect(|&address| write(address as usize, &shape.local_bytes.to_le_bytes()));
    write(layout.params as usize, &shape.params);
    for (word, contents) in textures.reference_words(kernel.info()) {
        write(4 * word, bytemuck::cast_slice(&contents));
    }
    let variables = kernel.module.0.banks.iter().find(|(number, _)| *number == abi.variable_bank);
    let constants = variables.map_or(0, |(_, address)| *address);
    banks[1].write(CONSTANTS, &constants.to_le_bytes());
    banks[1].write(DYNAMIC_SHARED, &(shape.shared_bytes - kernel.info().shared_bytes).to_le_bytes());
    banks[1].write(STACK_TOP, &shape.local_bytes.to_le_bytes());
    Ok(banks)
}

fn banks(memory: &Memory, kernel: &Kernel, prepared: &Prepared, driver: &[Bank]) -> [*const u8; 32] {
    static EMPTY: LazyLock<Option<Bank>> = LazyLock::new(|| Bank::new(&[]).ok());
    let empty = EMPTY.as_ref().expect("the host has 200 kB to spare");
    let placed = kernel.module.0.banks.iter();
    let shared = placed.filter_map(|&(number, at)| Some((number, memory.locate(at, BANK_BYTES as u64)?.cast_const())));
    let own = prepared.banks.iter().map(|(number, bank)| (*number, bank.start()));
    let mut banks = [empty.start(); 32];
    for (number, bank) in shared.chain(own).chain((0..).zip(driver.iter().map(|bank| bank.start()))) {
        banks[usize::from(number) % 32] = bank;
    }
    banks
}

fn tesla_prefix(shape: &Shape, grid: u32) -> Vec<u8> {
    let ([x, y, z], [width, height, _]) = (shape.block, shape.grid);
    let header = [grid, x, y, z, width, height, 0, 0].map(|field| (field as u16).to_le_bytes());
    const _: () = assert!(TESLA_PARAMS == 16);
    [header.as_flattened(), &shape.params].concat()
}
