//! One region, in four phases that keep a wrong guess harmless and the lanes in lock step: scalars and their guards;
//! vectors, a strip of lanes at a time; their guards; and only then stores and scalar results.

use super::clif::{Activity, Clif};
use super::effects::Effects;
use super::homes::Location;
use super::schedule::Schedule;
use super::vector::Vector;
use crate::ir::Pc;
use crate::jit::mir::{Access, Area, Class, Guard, Home, Id, Op, Region, Spot, Test};
use crate::jit::request::Guess;
use crate::state::Row;
use ahash::AHashMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

/// A loop that reaches more stretches of memory than this keeps the host's loads busy without help.
const FEW_STRETCHES: usize = 4;

/// An empty block that a failing guard jumps to.
pub(super) struct Deopt {
    pub block: Block,
    pub guess: Guess,
    /// The instructions that relied on the guess.
    pub insts: Vec<Pc>,
    /// The rows that have been overwritten by then.
    pub undo: Option<Undo>,
}

#[derive(Clone)]
pub(super) struct Undo {
    /// Where each row is in the warp, and where its old contents are in the stack.
    pub rows: Vec<(usize, i32)>,
    /// If idle strips were skipped, the chunks in each.
    pub strip: Option<usize>,
}

/// The condition of a region's last branch.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    /// Where it holds, whether active or not.
    pub lanes: Value,
    /// Something to branch on, if it is uniform.
    pub truth: Option<Value>,
}

/// What the code after a region needs of it.
#[derive(Default)]
pub(super) struct Lowered {
    /// The active lanes that take each side exit.
    pub exits: Vec<Value>,
    pub condition: Option<Condition>,
    pub deopts: Vec<Deopt>,
}

pub(super) struct Lowering<'s, 'a> {
    pub e: &'s mut Clif<'a>,
    pub region: &'s Region,
    pub effects: &'s Effects,
    /// Whether the vectors of strips with no active lane may be left undone.
    pub skips_idle: bool,
    pub warp: Value,
    pub stack: Value,
    /// Words of uniform values, and masks. Only code that always runs adds to these, so that they dominate the rest.
    pub scalars: AHashMap<(Id, u8), Value>,
    /// The vectors in which uniform floats were worked out, for those that follow from them.
    pub spread: AHashMap<Id, Vector>,
    /// The host address of each root.
    windows: AHashMap<(Area, Id), Value>,
    /// For each row output, where its old contents are saved in case of a wrong guess.
    pub saved_rows: Vec<Option<i32>>,
    /// Where the rows that lanes shuffle have been copied to.
    pub shuffled: AHashMap<Home, i32>,
    deopts: Vec<Deopt>,
}

pub(super) fn lower(e: &mut Clif, region: &Region, skips_idle: bool) -> Lowered {
    if !region.has_effects() {
        return Lowered::default();
    }
    e.free_scratch();
    let effects = &Effects::of(region);
    let deopts_late = !effects.vector_guards.is_empty();
    let saved_rows =
        effects.rows.iter().map(|row| (row.in_use && deopts_late).then(|| e.take_scratch(size_of::<Row>()))).collect();
    let (warp, stack) = (e.warp(), e.b.ins().stack_addr(I64, e.scratch, 0));
    let (scalars, spread, windows, shuffled, deopts) = Default::default();
    Lowering { e, region, effects, skips_idle, warp, stack, scalars, spread, windows, saved_rows, shuffled, deopts }
        .run()
}

/// A region without guards, for waiting lanes as well as active ones: all of them hold the values that it moves.
pub(super) fn lower_for_every_lane(e: &mut Clif, region: &Region) -> Lowered {
    let own = std::mem::replace(&mut e.activity, Activity::Full);
    let lowered = lower(e, region, false);
    e.activity = own;
    lowered
}

impl Lowering<'_, '_> {
    fn run(mut self) -> Lowered {
        let (effects, region) = (self.effects, self.region);
        for (guard, insts) in &effects.scalar_guards {
            let wrong = self.fails(guard);
            self.deoptimise_if(wrong, guard.guess, insts.clone(), None);
        }
        self.open_windows();
        // Memory and the warp's words are about to change.
        let outputs = effects.words.iter().flat_map(|word| [word.value].into_iter().chain(word.old));
        for id in outputs.chain(effects.masks.iter().copied()).filter(|&id| region[id].class != Class::Vector) {
            self.scalar(id);
        }
        let truth = effects.branch.filter(|&id| region[id].class == Class::Uniform).map(|id| self.truth(id));

        let staged = self.vectors();

        for (store, staged) in effects.stores.iter().zip(staged) {
            let is_for_all = region.is_all(store.access.lanes) && self.e.activity == Activity::Full;
            let lanes = (!is_for_all).then(|| self.active_lanes(store.access.lanes));
            self.commit(store, staged, lanes);
        }
        self.write_words();
        let exits = effects.exits.iter().map(|&lanes| self.active_lanes(lanes)).collect();
        let condition = effects.branch.map(|id| Condition { lanes: self.scalar(id), truth });
        Lowered { exits, condition, deopts: self.deopts }
    }

    /// The active lanes in which a boolean holds.
    fn active_lanes(&mut self, id: Id) -> Value {
        if self.region.is_all(id) {
            return self.e.mask();
        }
        let lanes = self.scalar(id);
        self.e.active_of(lanes)
    }

    /// Something to branch on if a guard of scalars fails.
    fn fails(&mut self, guard: &Guard) -> Value {
        match guard.test {
            Test::AtMost(limit) => self.exceeds(guard.value, limit),
            Test::Within(area, bytes) => {
                let length = self.e.area_length(area);
                let end = match self.region.constant(guard.value) {
                    Some(offset) => self.e.b.ins().iconst(I64, i64::from(offset) + i64::from(bytes)),
                    None => {
                        let offset = self.scalar(guard.value);
                        let offset = self.e.b.ins().uextend(I64, offset);
                        self.e.add(offset, bytes.into())
                    }
                };
                let length = self.e.b.ins().uextend(I64, length);
                self.e.b.ins().icmp(IntCC::UnsignedGreaterThan, end, length)
            }
            _ if let Some(holds) = self.ramp_holds_anywhere(guard.value) => holds,
            _ if self.region[guard.value].class == Class::Mask => self.active_lanes(guard.value),
            _ => self.truth(guard.value),
        }
    }

    fn write_words(&mut self) {
        for word in &self.effects.words {
            let mut value = self.scalar(word.value);
            if let Some(old) = word.old {
                let (old, mask) = (self.scalar(old), self.e.mask());
                value = self.e.b.ins().bitselect(mask, value, old);
            }
            self.e.set_home_word(word.home, value);
        }
        if self.effects.burns.is_empty() {
            return;
        }
        let (certain, others): (Vec<(Id, u32)>, Vec<_>) =
            self.effects.burns.iter().partition(|burn| self.region.is_all(burn.0));
        let fuel = self.e.home_word(Home::Fuel);
        let mut fuel = self.e.add(fuel, -certain.iter().map(|&(_, amount)| i64::from(amount)).sum::<i64>());
        for (id, amount) in others {
            let (lanes, burnt) = (self.active_lanes(id), self.e.add(fuel, -i64::from(amount)));
            fuel = self.e.b.ins().select(lanes, burnt, fuel);
        }
        self.e.set_home_word(Home::Fuel, fuel);
    }

    /// Works out every scalar that the vectors will need.
    pub fn prepare(&mut self, schedule: &Schedule) {
        for &id in &schedule.invariants {
            if !self.is_reloadable(id) {
                self.prepare_scalar(id);
            }
        }
    }

    fn prepare_scalar(&mut self, id: Id) {
        match self.region[id].op {
            Op::Pack(low, high) => [low, high].into_iter().for_each(|half| self.prepare_scalar(half)),
            _ => (0..self.region[id].words).for_each(|word| _ = self.scalar_word(id, word)),
        }
    }

    /// Whether fetching a uniform word again is safe, and as cheap as keeping it.
    pub fn is_reloadable(&self, id: Id) -> bool {
        match self.region[id].op {
            Op::Const(_) => true,
            Op::Pack(low, high) => [low, high].iter().all(|&half| self.region.constant(half).is_some()),
            Op::Scalar(home, _) => !matches!(Location::of(home), Location::Frame(_)),
            // Another host thread can change global memory, and every lane must see the same value.
            Op::Load(Access { spot: Spot::Fixed { area, .. }, width, .. }) => {
                area != Area::Global && width.bytes() >= 4
            }
            Op::Word(whole, _) => matches!(self.region[whole].op, Op::Load(_)) && self.is_reloadable(whole),
            _ => false,
        }
    }

    /// The address of a home in the warp or the stack.
    pub fn place_of(&self, home: Home) -> (Value, i32) {
        let location = Location::of(home);
        (if let Location::Stack(_) = location { self.stack } else { self.warp }, location.offset() as i32)
    }

    /// Deoptimises if a guard of vectors has found something in any lane.
    pub fn test_vectors(&mut self, guess: Guess, found: Value, strip: Option<usize>) {
        let blamed = self.region.blame.iter().filter(|(_, other)| *other == guess).map(|&(pc, _)| pc);
        let own = self
            .region
            .ids()
            .map(|id| self.region[id])
            .filter(|it| matches!(it.op, Op::Guard(guard) if guard.guess == guess));
        let mut insts: Vec<Pc> = blamed.collect();
        if insts.is_empty() {
            insts.extend(own.map(|value| value.site.pc));
        }
        let saved = self.effects.rows.iter().zip(&self.saved_rows);
        let rows: Vec<_> =
            saved.filter_map(|(row, saved)| Some((Location::of(row.home).offset(), (*saved)?))).collect();
        let wrong = self.e.b.ins().vany_true(found);
        self.deoptimise_if(wrong, guess, insts, (!rows.is_empty()).then_some(Undo { rows, strip }));
    }

    fn deoptimise_if(&mut self, wrong: Value, guess: Guess, mut insts: Vec<Pc>, undo: Option<Undo>) {
        insts.sort_unstable();
        insts.dedup();
        let is_same = |old: &&Deopt| (old.guess, &old.insts) == (guess, &insts) && old.undo.is_none() && undo.is_none();
        let block = self.deopts.iter().find(is_same).map(|old| old.block).unwrap_or_else(|| {
            let block = self.e.cold_block();
            self.deopts.push(Deopt { block, guess, insts, undo });
            block
        });
        self.e.branch_if(wrong, block);
    }

    /// Finds every root's host address, and prefetches what follows the stretches of global memory.
    fn open_windows(&mut self) {
        let (mut stretches, patterns) = (Vec::<(Id, Vec<_>)>::new(), self.e.patterns);
        for Access { spot, width, .. } in self.region.ops().filter_map(Op::access) {
            match spot {
                Spot::Fixed { area, roots, distances } => {
                    for (root, lanes) in roots.into_iter().zip(patterns.lanes_of_groups()) {
                        self.window(area, root);
                        let bytes = patterns.extremes(distances, lanes);
                        let bytes = *bytes.start()..bytes.end() + i64::from(width.bytes());
                        match stretches.iter_mut().find(|(known, _)| *known == root) {
                            _ if area != Area::Global => {}
                            Some((_, all)) => all.push(bytes),
                            None => stretches.push((root, vec![bytes])),
                        }
                    }
                }
                Spot::Scattered { area, root, .. } => _ = self.window(area, root),
                Spot::Guest { .. } => unreachable!("the passes have placed every access"),
            }
        }
        if !self.e.thorough {
            return;
        }
        let is_light = stretches.iter().map(|(_, all)| all.len()).sum::<usize>() <= FEW_STRETCHES;
        for (root, all) in stretches {
            let host = self.window(Area::Global, root);
            if self.e.looping && is_light {
                self.e.prefetch_along_stride(host, &all);
            }
            self.e.prefetch_beyond(host, all.into_iter());
        }
    }

    /// The host address of a uniform offset into an area.
    pub fn window(&mut self, area: Area, root: Id) -> Value {
        if let Some(&host) = self.windows.get(&(area, root)) {
            return host;
        }
        let start = self.e.area_start(area);
        let host = match self.region.constant(root) {
            Some(offset) => self.e.add(start, i64::from(offset) * i64::from(area.scale())),
            None => {
                let offset = self.scalar(root);
                self.e.indexed(start, offset, area.scale().ilog2().into())
            }
        };
        self.windows.insert((area, root), host);
        host
    }
}
