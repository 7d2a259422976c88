//! Runs a block's passes in generated code, handing warps to the interpreter and back as needed.

use super::executable::Executable;
use super::tier::{Functions, Variant};
use crate::Engine;
use crate::interp::{self, Code, Turn};
use crate::state::{BlockState, Failure, Outcome, reset_warp};
use crate::view::View;
use std::sync::Arc;
use std::time::{Duration, Instant};
use warplift_translator::ir::{LANES, Pc};
use warplift_translator::jit::{self, Extent, Frame, Place, Root, Tables};
use warplift_translator::state::{Status, Warp};

/// Warp instructions between looks at whether to compile.
const HEAT_STEP: u64 = 256;

/// How often warps must pass a place that no code reaches before it is compiled, under `jit` and at least under `auto`.
const EAGER_MISSES: u64 = 32;
const LAZY_MISSES: u64 = 2048;

/// Values of [`Frame::last_pass`].
const OUT_OF_FUEL: u32 = 1;
const OTHER_BARRIERS: u32 = 2;

/// About what a wrong guess costs where it isn't timed, with the interpreting that follows it.
const TYPICAL_WRONG_GUESS: Duration = Duration::from_micros(2);

/// How a warp came to the interpreter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    /// It was in the interpreter's form already, so code may take it before it has moved.
    Fresh,
    /// The code doesn't do its next instruction.
    Left,
    /// A guess was wrong. Wiser code is the cure for that, so the places that it then passes need no code of their own.
    Deoptimised,
}

/// A frame, with what [`interpret`] needs behind it.
#[repr(C)]
struct Caller<'a> {
    frame: Frame,
    /// The kernel as the interpreter runs it.
    steps: &'a Code,
    /// A [`BlockState`].
    state: *mut (),
    failure: Option<Box<Failure>>,
}

// SAFETY: its pointers lead only to the block that owns it, and to the launch's shared, unchanging data.
unsafe impl Send for Caller<'_> {}

macro_rules! define_interpret {
    ($abi:literal) => {
        unsafe extern $abi fn interpret(frame: *mut Frame, warp: *mut Warp, pc: Pc, lanes: u32) -> bool {
            // SAFETY: generated code passes on the frame and the warp that `Caller::call` gave it, and waits meanwhile.
            let (caller, warp) = unsafe { (&mut *frame.cast::<Caller>(), &mut *warp) };
            // SAFETY: `Caller::call` lends the state for as long as the code runs.
            let state = unsafe { &mut *caller.state.cast::<BlockState>() };
            let outcome = interp::run_ops(state, caller.steps, warp, pc, lanes);
            outcome.map_err(|failure| caller.failure = Some(failure)).is_ok()
        }
    };
}

// In the convention of `jit::Interpret`.
#[cfg(target_arch = "x86_64")]
define_interpret!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
define_interpret!("C");

pub(crate) struct Runner<'a> {
    variant: &'a Arc<Variant>,
    functions: Arc<Functions>,
    version: u32,
    caller: Caller<'a>,
    /// How much of the block's interpreting has been counted as heat, and over how many blocks.
    counted: u64,
    blocks: u64,
    /// For each instruction, how often a warp came by that no code could take.
    misses: Vec<u64>,
    /// A bit for each warp that the kernel's own function hasn't taken back since a wrong guess, and the last such guess.
    strays: u64,
    strayed_at: usize,
}

impl<'a> Runner<'a> {
    pub fn new(variant: &'a Arc<Variant>, steps: &'a Code, state: &BlockState) -> Runner<'a> {
        let (functions, version) = variant.functions(state.context);
        let caller = Caller { frame: frame(&state.view), steps, state: std::ptr::null_mut(), failure: None };
        let (counted, blocks, misses, strays, strayed_at) = Default::default();
        Runner { variant, functions, version, caller, counted, blocks, misses, strays, strayed_at }
    }

    #[inline]
    pub fn position(&mut self, block_index: [u32; 3], multiprocessor: u32) {
        (self.blocks, self.strays) = (self.blocks + 1, 0);
        let place = &mut self.caller.frame.place;
        (place.block_index, place.multiprocessor) = (block_index, multiprocessor);
    }

    /// Puts every warp at the kernel's start.
    #[inline]
    pub fn start(warps: &mut [Warp]) {
        for warp in warps {
            (warp.status, warp.resume, warp.tally) = (Status::Ready, Tables::START, [0; 2]);
            warp.stack.clear();
        }
    }

    /// Puts every warp in the interpreter's form.
    pub fn settle(&self, state: &BlockState, warps: &mut [Warp]) {
        for warp in warps.iter_mut().filter(|warp| warp.status != Status::Finished) {
            match (warp.resume, self.functions.all.first()) {
                (Tables::START, _) => reset_warp(warp, state.context.prepared),
                (1.., Some(code)) => code.tables.recover(warp),
                _ => {}
            }
        }
    }

    /// Gives each ready warp a turn, and perhaps goes on to further passes. Says whether any ran out of fuel.
    #[inline]
    pub fn pass(&mut self, state: &mut BlockState, warps: &mut [Warp]) -> Outcome<bool> {
        if self.version != self.variant.version() {
            self.refresh(state, warps);
        }
        if self.functions.all.is_empty() {
            return self.interpret_pass(state, warps);
        }
        self.compiled_pass(state, warps, 0, false)
    }

    /// The rest of a pass, from warp `first` on.
    #[inline]
    fn compiled_pass(
        &mut self,
        state: &mut BlockState,
        warps: &mut [Warp],
        first: usize,
        out_of_fuel: bool,
    ) -> Outcome<bool> {
        self.caller.frame.last_pass = match out_of_fuel {
            true => OUT_OF_FUEL,
            false if state.barriers.are_plain() => 0,
            false => OTHER_BARRIERS,
        };
        match self.caller.call(&self.functions.all[0], state, warps, first) {
            (jit::Outcome::PassOver, _) => {}
            stopped => self.continue_pass(state, warps, stopped)?,
        }
        Ok(self.caller.frame.last_pass == OUT_OF_FUEL)
    }

    #[cold]
    fn refresh(&mut self, state: &BlockState, warps: &mut [Warp]) {
        let (functions, version) = self.variant.functions(state.context);
        if let Some(old) = self.functions.all.first().filter(|old| !Arc::ptr_eq(old, &functions.all[0])) {
            let suspended =
                warps.iter_mut().filter(|warp| warp.status != Status::Finished && warp.resume > Tables::START);
            suspended.for_each(|warp| old.tables.recover(warp));
            self.strays = 0;
        }
        (self.functions, self.version) = (functions, version);
    }

    fn interpret_pass(&mut self, state: &mut BlockState, warps: &mut [Warp]) -> Outcome<bool> {
        self.settle(state, warps);
        let mut out_of_fuel = false;
        for index in 0..warps.len() {
            if warps[index].status == Status::Ready {
                let turn = self.variant.sample.run(state, self.caller.steps, &mut warps[index]);
                out_of_fuel |= turn.map_err(|failure| failure.in_warp(index as u32))? == Turn::OutOfFuel;
            }
            let is_last = index + 1 == warps.len();
            if state.interpreted >= self.counted + HEAT_STEP
                || is_last && warps.iter().all(|warp| warp.status == Status::Finished)
            {
                self.warm(state, out_of_fuel);
            }
            // A pass can be long, so code takes over as soon as there is some.
            if self.version != self.variant.version() && !is_last {
                self.refresh(state, warps);
                if !self.functions.all.is_empty() {
                    return self.compiled_pass(state, warps, index + 1, out_of_fuel);
                }
            }
        }
        Ok(out_of_fuel)
    }

    fn warm(&mut self, state: &BlockState, unfinished: bool) {
        // Later blocks are taken to be like those so far, and an unfinished one to be half done.
        let later = state.context.shape.blocks() - 1 - state.view.block_number;
        let ahead = (state.interpreted / self.blocks).saturating_mul(later + u64::from(unfinished));
        self.variant.warm(state.context, state.interpreted - self.counted, ahead);
        self.counted = state.interpreted;
    }

    /// Finishes a pass that the kernel's own function couldn't finish alone.
    #[inline(never)]
    fn continue_pass(
        &mut self,
        state: &mut BlockState,
        warps: &mut [Warp],
        mut stopped: (jit::Outcome, usize),
    ) -> Outcome {
        let functions = self.functions.clone();
        while let (outcome @ (jit::Outcome::Left | jit::Outcome::Faulted | jit::Outcome::WrongGuess(_)), index) =
            stopped
        {
            let turn = self.take_over(&functions, state, &mut warps[index], index, outcome);
            let turn = turn.map_err(|failure| failure.in_warp(index as u32))?;
            let last_pass = &mut self.caller.frame.last_pass;
            if turn == Turn::OutOfFuel {
                *last_pass = OUT_OF_FUEL;
            } else if *last_pass == 0 && !state.barriers.are_plain() {
                *last_pass = OTHER_BARRIERS;
            }
            let next = index + usize::from(turn != Turn::Stopped);
            if next == warps.len() {
                break;
            }
            stopped = self.caller.call(&functions.all[0], state, warps, next);
        }
        Ok(())
    }

    /// Carries on with a warp that the kernel's own function has returned.
    fn take_over(
        &mut self,
        functions: &Functions,
        state: &mut BlockState,
        warp: &mut Warp,
        index: usize,
        outcome: jit::Outcome,
    ) -> Outcome<Turn> {
        let fresh = outcome == jit::Outcome::Left && warp.resume == 0;
        self.take_back(&functions.all[0], warp, outcome)?;
        // A wrong guess can leave a warp in a state that the code has no entry for, and then its later turns count too.
        let (site, arrival) = match outcome {
            jit::Outcome::WrongGuess(site) => (site, Arrival::Deoptimised),
            _ if fresh && self.strays >> index & 1 == 1 => (self.strayed_at, Arrival::Fresh),
            _ => return self.go_on(functions, state, warp, if fresh { Arrival::Fresh } else { Arrival::Left }),
        };
        let (started, interpreted) = (Instant::now(), state.interpreted);
        let turn = self.go_on(functions, state, warp, arrival)?;
        self.strays = self.strays & !(1 << index) | u64::from(turn != Turn::Stopped) << index;
        self.strayed_at = site;
        if turn != Turn::Stopped || state.interpreted != interpreted {
            self.count_wrong(&functions.all[0], state, site, started.elapsed());
        }
        Ok(turn)
    }

    fn count_wrong(&self, code: &Executable, state: &BlockState, site: usize, took: Duration) {
        if code.count_wrong(site, took) {
            self.variant.relearn(state.context, code);
        }
    }

    /// Puts a warp that some code has returned into the interpreter's form.
    fn take_back(&mut self, code: &Executable, warp: &mut Warp, outcome: jit::Outcome) -> Outcome {
        if let Some(failure) = self.caller.failure.take() {
            warp.resume = 0;
            return Err(failure);
        }
        if let jit::Outcome::WrongGuess(site) = outcome {
            warp.resume = code.tables.guesses()[site].resume;
        }
        if warp.resume != 0 {
            code.tables.recover(warp);
        }
        Ok(())
    }

    /// Runs a warp until its turn ends, or, which gives [`Turn::Stopped`], the kernel's own function has taken it.
    fn go_on(
        &mut self,
        functions: &Functions,
        state: &mut BlockState,
        warp: &mut Warp,
        arrival: Arrival,
    ) -> Outcome<Turn> {
        let mut fresh = arrival == Arrival::Fresh;
        loop {
            if !std::mem::take(&mut fresh) {
                match interp::run(state, self.caller.steps, warp, &functions.stops)? {
                    Turn::Stopped => {}
                    turn => return Ok(turn),
                }
            }
            while let Some(index) = functions.all.iter().position(|code| code.tables.enter(warp)) {
                if index == 0 {
                    return Ok(Turn::Stopped);
                }
                match self.run_alone(&functions.all[index], state, warp)? {
                    Some(Turn::Stopped) => {}
                    Some(turn) => return Ok(turn),
                    None => break,
                }
            }
            if arrival != Arrival::Deoptimised {
                self.count_miss(functions, state, warp);
            }
        }
    }

    /// Runs one warp in a function other than the kernel's own. Gives `None` if the interpreter must go next, and
    /// [`Turn::Stopped`] if the function has no more lanes but its callers have.
    fn run_alone(&mut self, code: &Executable, state: &mut BlockState, warp: &mut Warp) -> Outcome<Option<Turn>> {
        let last_pass = std::mem::replace(&mut self.caller.frame.last_pass, OTHER_BARRIERS);
        let (outcome, _) = self.caller.call(code, state, std::slice::from_mut(warp), 0);
        self.caller.frame.last_pass = last_pass;
        if warp.status == Status::Finished {
            (warp.status, warp.resume, warp.mask) = (Status::Ready, 0, 0);
            warp.pop();
            return Ok(Some(if warp.status == Status::Ready { Turn::Stopped } else { Turn::Ended }));
        }
        self.take_back(code, warp, outcome)?;
        if let jit::Outcome::WrongGuess(site) = outcome {
            self.count_wrong(code, state, site, TYPICAL_WRONG_GUESS);
        }
        let ended = if warp.status == Status::Ready { Turn::OutOfFuel } else { Turn::Ended };
        Ok((outcome == jit::Outcome::PassOver).then_some(ended))
    }

    fn count_miss(&mut self, functions: &Functions, state: &BlockState, warp: &Warp) {
        let (context, pc) = (state.context, warp.pc as usize);
        let is_covered = || functions.all.iter().any(|code| code.tables.covers(warp));
        if !functions.stops[pc] || is_covered() || !context.prepared.program.is_worth_starting_at(warp.pc) {
            return;
        }
        self.misses.resize(functions.stops.len(), 0);
        self.misses[pc] += 1;
        let enough = if context.options.engine == Engine::Jit { EAGER_MISSES } else { LAZY_MISSES };
        if self.misses[pc] >= enough && self.version == self.variant.version() {
            self.misses.fill(0);
            if let Some(root) = Root::of(warp) {
                self.variant.extend(context, root);
            }
        }
    }
}

impl Caller<'_> {
    /// Runs some code from warp `first` on, and gives the index of the warp that the outcome is about.
    #[inline]
    fn call(
        &mut self,
        code: &Executable,
        state: &mut BlockState,
        warps: &mut [Warp],
        first: usize,
    ) -> (jit::Outcome, usize) {
        let (frame, range) = (&mut self.frame, warps.as_mut_ptr_range());
        (frame.warps, frame.warps_end, frame.warp) = (range.start, range.end, range.start.wrapping_add(first));
        (frame.calls, frame.patterns) = (code.calls.as_ptr(), code.patterns.as_ptr());
        self.state = (&raw mut *state).cast();
        // SAFETY: the frame describes this block, whose size the code was compiled for, and there is a warp `first`.
        // The code checks every address against the frame's extents.
        let outcome = unsafe { code.function()((&raw mut *self).cast()) };
        (outcome.into(), (self.frame.warp.addr() - range.start.addr()) / size_of::<Warp>())
    }
}

fn frame(view: &View) -> Frame {
    let own = |host, len| Extent { host, low: 0, high: 0, len };
    let (start, len) = (view.global.start, view.global.length.try_into().unwrap_or(u32::MAX - 15));
    let View { block_index, grid_size, multiprocessor, multiprocessors, grid, shared_size, stack_limit, .. } = *view;
    Frame {
        warps: std::ptr::null_mut(),
        warps_end: std::ptr::null_mut(),
        warp: std::ptr::null_mut(),
        last_pass: 0,
        global: Extent { host: view.global.host, low: start as u32, high: (start >> 32) as u32, len },
        shared: own(view.shared, view.shared_length),
        local: own(view.local, view.local_length),
        local_stride: view.local_length as usize * LANES,
        banks: view.banks,
        place: Place { block_index, grid_size, multiprocessor, multiprocessors, grid, shared_size, stack_limit },
        interpret,
        calls: std::ptr::null(),
        patterns: std::ptr::null(),
        lane_masks: Frame::LANE_MASKS,
    }
}
