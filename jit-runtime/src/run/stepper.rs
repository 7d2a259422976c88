//! A launch that its caller drives an instruction at a time, for a debugger.

use super::block::{Block, Storage};
use super::job::Job;
use super::pass;
use super::report::{self, Stop};
use super::scheduler::lock;
use super::stores::StoreLog;
pub use super::stores::{Space, Store};
use crate::interp::{self, Turn};
use crate::observe::Observers;
use crate::state::Context;
use crate::view::Thread;
use crate::{Error, Fault, Kernel, Result};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use warplift_translator::ir::{self, Flow, LANES, Pc, Pred};
use warplift_translator::lift::{predicate_name, register_name};
use warplift_translator::state::{Status, Warp};

/// Turns that a block's warps may spend looping before another block runs, in case they wait for that one.
const PATIENCE: u32 = 1024;

/// A launch, paused before an instruction of its current warp. See [`crate::Device::step_through`].
pub struct Stepper<'a> {
    job: &'a Job<'a>,
    context: &'a Context<'a>,
    observers: &'a Observers<'a>,
    /// Those that have started and not finished, the current one first. The last block stays after it finishes.
    blocks: VecDeque<Block<'a>>,
    /// Every block below this number has started, and so have those in `early`.
    next: u64,
    early: BTreeSet<u64>,
    warp: usize,
    spins: u32,
    ending: Option<Result<()>>,
    findings: Vec<Fault>,
    log: Arc<StoreLog>,
    stores: Vec<Store>,
}

/// What a warp is doing.
#[derive(Clone, Debug)]
pub struct WarpState {
    /// The instruction that it runs next, or `None` once it has finished.
    pub address: Option<u32>,
    /// Its active lanes.
    pub active: u32,
    /// The lanes that hold threads.
    pub threads: u32,
    /// The barrier that it waits at.
    pub barrier: Option<u32>,
    /// Its reconvergence stack, innermost first: each entry's kind, its address, and the lanes that wait there.
    pub stack: Vec<(String, u32, u32)>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(job: &'a Job<'a>, observers: &'a Observers<'a>) -> Result<Stepper<'a>> {
        let (blocks, early, findings, log, stores) = Default::default();
        let mut stepper = Stepper {
            job,
            context: &job.context,
            observers,
            blocks,
            next: 0,
            early,
            warp: 0,
            spins: 0,
            ending: None,
            findings,
            log,
            stores,
        };
        stepper.start(0)?;
        Ok(stepper)
    }

    pub(crate) fn end(self) -> Result<()> {
        self.ending.unwrap_or(Ok(()))
    }

    fn start(&mut self, number: u64) -> Result<()> {
        let mut observers = (self.observers)();
        observers.push(Box::new(self.log.clone()));
        let mut block = Block::new(self.job, Storage::default(), observers)?;
        block.position(number);
        pass::start(&mut block);
        self.blocks.push_front(block);
        self.early.insert(number);
        while self.early.remove(&self.next) {
            self.next += 1;
        }
        self.warp = 0;
        Ok(())
    }

    fn current(&self) -> &Warp {
        &self.blocks[0].warps[self.warp]
    }

    fn address_of(&self, pc: Pc) -> u32 {
        self.context.prepared.program.insts[pc as usize].address
    }

    /// How the launch ended, if it has. After a fault, the current warp is as it was then.
    pub fn ending(&self) -> Option<&Result<()>> {
        self.ending.as_ref()
    }

    /// What checks have found since the last call: only the first of each finding in each block.
    pub fn take_findings(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.findings)
    }

    /// The launch's kernel.
    pub fn kernel(&self) -> &Kernel {
        self.context.kernel
    }

    /// The current block's index, the current warp's number, and the address of its next instruction.
    pub fn place(&self) -> ([u32; 3], u32, u32) {
        (self.blocks[0].state.view.block_index, self.warp as u32, self.address_of(self.current().pc))
    }

    /// The current warp runs one machine instruction. If it then can't go on, or has looped for long, another warp
    /// becomes current. A check's finding, or a store that is watched, keeps the warp current, so that it can be looked at.
    pub fn step(&mut self) {
        if self.ending.is_none() {
            let stepped = if self.current().status == Status::Ready { self.execute() } else { Ok(true) };
            self.stores = std::mem::take(&mut lock(&self.log.stores));
            let stays = !self.findings.is_empty() || !self.stores.is_empty();
            let moved = stepped.and_then(|yields| if yields && !stays { self.move_on() } else { Ok(()) });
            if let Err(stop) = moved {
                self.ending = Some(Err(report::explain(self.context, stop, &[&self.blocks[0]], 0)));
            }
        }
    }

    /// Says whether the warp's turn is over.
    fn execute(&mut self) -> std::result::Result<bool, Stop> {
        let Block { warps, state, .. } = &mut self.blocks[0];
        let (warp, insts, mut looped) = (&mut warps[self.warp], &self.context.prepared.program.insts, false);
        loop {
            let turn = interp::run_observed(state, self.job.code, warp, true);
            match turn.map_err(|failure| Stop::Failed(state.view.block_number, failure.in_warp(warp.index)))? {
                Turn::OutOfFuel => (looped, self.spins) = (true, self.spins + 1),
                Turn::Stopped if !insts[warp.pc as usize].first => {}
                turn => {
                    state.observers.iter_mut().for_each(|observer| self.findings.extend_from_slice(observer.news()));
                    return Ok(looped || turn == Turn::Ended);
                }
            }
        }
    }

    /// Makes the next ready warp current, opening barriers and changing blocks as needed.
    fn move_on(&mut self) -> std::result::Result<(), Stop> {
        let Block { warps, state, .. } = &mut self.blocks[0];
        if let Some(later) = warps[self.warp + 1..].iter().find(|warp| warp.status == Status::Ready) {
            self.warp = later.index as usize;
            return Ok(());
        }
        let (number, waiting) = (state.view.block_number, self.next < self.context.shape.blocks());
        let released = state.barriers.release(warps, &mut state.observers);
        state.observers.iter_mut().for_each(|observer| self.findings.extend_from_slice(observer.news()));
        match released {
            (_, 0) => {
                self.context.printer.finish_block(number);
                if self.blocks.len() == 1 && !waiting {
                    self.ending = Some(Ok(()));
                    return Ok(());
                }
                self.blocks.pop_front();
            }
            (0, _) => return Err(Stop::Deadlock(number)),
            _ if self.spins < PATIENCE => {}
            _ => {
                self.spins = 0;
                self.blocks.rotate_left(1);
                if waiting && (self.blocks.len() as u64) < self.context.shape.resident {
                    self.start(self.next).map_err(Stop::Host)?;
                }
            }
        }
        if self.blocks.is_empty() {
            self.start(self.next).map_err(Stop::Host)?;
        }
        self.warp = self.blocks[0].warps.iter().position(|warp| warp.status == Status::Ready).unwrap_or(0);
        Ok(())
    }

    /// Makes a block current, and starts it if need be: a card may run blocks in any order.
    pub fn choose_block(&mut self, index: [u32; 3]) -> Result<()> {
        let ([x, y, z], [width, height, depth]) = (index.map(u64::from), self.context.shape.grid.map(u64::from));
        if x >= width || y >= height || z >= depth {
            return Err(Error::Invalid(format!("the grid is only {width}×{height}×{depth}")));
        }
        let number = (z * height + y) * width + x;
        match self.blocks.iter().position(|block| block.state.view.block_number == number) {
            Some(0) => {}
            Some(place) => {
                self.blocks.rotate_left(place);
                self.warp = 0;
            }
            None if number < self.next || self.early.contains(&number) => {
                return Err(Error::Invalid("that block has finished".to_owned()));
            }
            None => self.start(number)?,
        }
        Ok(())
    }

    /// Makes a warp of the current block current.
    pub fn choose_warp(&mut self, warp: u32) -> Result<()> {
        let count = self.blocks[0].warps.len();
        if warp as usize >= count {
            return Err(Error::Invalid(format!("the block's warps are 0 to {}", count - 1)));
        }
        self.warp = warp as usize;
        Ok(())
    }

    /// Whether a warp of the current block can run: `None` if it has finished, and false if it waits at a barrier.
    pub fn is_ready(&self, warp: u32) -> Option<bool> {
        let status = self.blocks[0].warps.get(warp as usize)?.status;
        (status != Status::Finished).then_some(status == Status::Ready)
    }

    /// Each warp of the current block.
    pub fn warps(&self) -> Vec<WarpState> {
        let Block { warps, state, .. } = &self.blocks[0];
        let describe = |warp: &Warp| {
            let kind = |join: Option<ir::Join>| join.map_or("branch".to_owned(), |it| format!("{it:?}").to_lowercase());
            WarpState {
                address: (warp.status != Status::Finished).then(|| self.address_of(warp.pc)),
                active: warp.mask,
                threads: warp.threads,
                barrier: state.barriers.awaited_by(warp),
                stack: warp
                    .stack
                    .iter()
                    .rev()
                    .map(|it| (kind(it.join), self.address_of(it.target), it.lanes))
                    .collect(),
            }
        };
        warps.iter().map(describe).collect()
    }

    /// The current warp's registers that the kernel uses, by name, with each lane's value.
    pub fn registers(&self) -> Vec<(String, [u32; LANES])> {
        let prepared = self.context.prepared;
        let ops = prepared.program.insts.iter().flat_map(|inst| &inst.ops);
        let used =
            ops.filter_map(|op| if let ir::Op::Reg(reg) | ir::Op::SetReg(reg, _) = op { Some(*reg) } else { None });
        let named = |reg: ir::Reg| (register_name(prepared.generation, reg), self.current().regs[usize::from(reg.0)].0);
        used.collect::<BTreeSet<_>>().into_iter().map(named).collect()
    }

    /// The current warp's predicates and flags, by name, as masks of lanes.
    pub fn predicates(&self) -> Vec<(String, u32)> {
        let name = |number| predicate_name(self.context.prepared.generation, Pred(number));
        (0..).zip(self.current().preds).filter_map(|(number, lanes)| Some((name(number)?, lanes))).collect()
    }

    /// A byte as a lane of the current warp would read it, or `None` if that would fault.
    pub fn read(&self, space: Space, lane: usize, address: u64) -> Option<u8> {
        self.blocks[0].state.peek(Thread { warp: self.warp as u32, lane: lane % LANES }, space.into(), address)
    }

    /// The address of each instruction, and whether control can come to it other than from the one before.
    pub fn addresses(&self) -> Vec<(u32, bool)> {
        let insts = &self.context.prepared.program.insts;
        let targets = insts.iter().filter_map(|inst| match inst.flow {
            Flow::Branch(pc) | Flow::BranchIfAll(pc) | Flow::Push(_, pc) | Flow::Call(pc) => Some(self.address_of(pc)),
            _ => None,
        });
        let targets: BTreeSet<u32> = targets.collect();
        let real =
            insts.iter().filter(|inst| inst.first && (inst.address as usize) < self.context.prepared.bytes.len());
        real.map(|inst| (inst.address, targets.contains(&inst.address))).collect()
    }

    /// The lane that runs a thread.
    pub fn lane_of(&self, [x, y, z]: [u32; 3]) -> usize {
        let [width, height, _] = self.context.shape.block;
        ((z * height + y) * width + x) as usize % LANES
    }

    /// Makes a thread's warp current, and gives its lane.
    pub fn choose_thread(&mut self, thread @ [x, y, z]: [u32; 3]) -> Result<usize> {
        let [width, height, depth] = self.context.shape.block;
        if x >= width || y >= height || z >= depth {
            return Err(Error::Invalid(format!("a block is only {width}×{height}×{depth}")));
        }
        self.choose_warp(((z * height + y) * width + x) / LANES as u32).map(|()| self.lane_of(thread))
    }

    /// The `threadIdx` of a lane of the current warp.
    pub fn thread_index(&self, lane: usize) -> [u32; 3] {
        self.current().thread_index.map(|row| row.0[lane % LANES])
    }

    /// The lanes of the current warp that run its next instruction.
    pub fn active_lanes(&self) -> u32 {
        if self.current().status == Status::Finished { 0 } else { self.current().mask }
    }

    /// The sides of the grid, and of a block.
    pub fn sizes(&self) -> [[u32; 3]; 2] {
        [self.context.shape.grid, self.context.shape.block]
    }

    /// A block's shared memory, static and dynamic.
    pub fn shared_bytes(&self) -> u32 {
        self.context.shape.shared_bytes
    }

    /// The stack pointer that threads start with.
    pub fn stack_top(&self) -> u32 {
        self.context.shape.local_bytes
    }

    /// The instruction that a lane of the current warp runs next, then each call that it is in. Empty once it has exited.
    pub fn call_stack(&self, lane: usize) -> Vec<u32> {
        let (warp, holds) = (self.current(), |lanes: u32| lanes >> (lane % LANES) & 1 == 1);
        let (pc, outer) = match warp.stack.iter().rposition(|entry| holds(entry.lanes)) {
            _ if holds(self.active_lanes()) => (warp.pc, &warp.stack[..]),
            Some(depth) => (warp.stack[depth].target, &warp.stack[..depth]),
            None => return Vec::new(),
        };
        let calls = outer.iter().rev().filter(|entry| entry.join == Some(ir::Join::Return));
        [pc].into_iter()
            .chain(calls.map(|entry| entry.target.saturating_sub(1)))
            .map(|pc| self.address_of(pc))
            .collect()
    }

    /// The space that a generic address is really in, and the address there.
    pub fn resolve(&self, space: Space, address: u64) -> (Space, u64) {
        let (space, address) = crate::view::resolve_generic(space.into(), address);
        (space.into(), address)
    }

    /// Turns [`Stepper::stores`] on or off.
    pub fn watch_stores(&mut self, is_on: bool) {
        self.log.is_on.store(is_on, Relaxed);
    }

    /// What the last step wrote. Its warp is then still current.
    pub fn stores(&self) -> &[Store] {
        &self.stores
    }

    /// The lines of a source file, if it can be found.
    pub fn source(&self, file: &str) -> Option<Vec<String>> {
        crate::sources::source_lines(&self.context.options.sources, file)
    }

    /// Whether a global address takes a pair of registers.
    pub fn has_wide_addresses(&self) -> bool {
        self.context.profile.abi().generic_addresses && self.kernel().module().pointer_bytes() == 8
    }

    /// The text of the instruction at an address.
    pub fn text_at(&self, address: u32) -> String {
        self.context.prepared.text_at(address)
    }
}
