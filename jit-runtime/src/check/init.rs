//! The init check: follows values that were never written, and reports when one decides something.

use super::Group;
use super::findings::{self, Details, Reporter, Who};
use super::marks::Marks;
use super::taint::{self, Cause, Origin, Taint};
use crate::fault::Subject;
use crate::lanes::each_lane;
use crate::memory::shadow::{GlobalShadow, Handling, NEVER, PADDING_LIMIT, Trail, WRITTEN};
use crate::observe::{Executed, HostRead};
use crate::state::Context;
use crate::{FaultKind, Site};
use ahash::AHashMap;
use warplift_translator::ir::{AtomicOp, Flow, Guard, HostCall, LANES, Op, Pc, Pred, Reg, Sign, Space, Value, Width};
use warplift_translator::state::Row;

/// The tainted lanes of a register or a predicate. It has no cause if nothing has written or read it.
#[derive(Clone, Copy, Default)]
struct Stain {
    lanes: u32,
    cause: Option<Cause>,
}

#[derive(Clone)]
struct WarpTaint {
    /// How many registers and predicates have tainted lanes.
    count: u32,
    /// The registers, then the predicates.
    stains: [Stain; Reg::COUNT + Pred::COUNT],
    /// Each register's tainted bits, in its tainted lanes.
    bits: Vec<Row>,
    /// The last store of proper values to global memory: its instruction, lanes and addresses.
    last_store: (Pc, u32, Row),
}

impl WarpTaint {
    /// Gives `lanes` of a register or a predicate new contents, tainted in `tainted`.
    fn write(&mut self, index: usize, lanes: u32, tainted: u32, cause: Cause) {
        let stain = &mut self.stains[index];
        self.count -= u32::from(stain.lanes != 0);
        stain.lanes = stain.lanes & !lanes | tainted;
        stain.cause = if tainted != 0 { Some(cause) } else { stain.cause };
        self.count += u32::from(stain.lanes != 0);
    }
}

pub(super) struct Init<'a> {
    context: &'a Context<'a>,
    shadow: &'a GlobalShadow,
    marks: Marks<'a>,
    warps: Vec<WarpTaint>,
    /// For each op of the instruction at hand.
    values: Vec<Taint>,
    /// Whether any of those may be tainted. If not, none has been worked out.
    live: bool,
    /// The lanes whose guard is tainted, and why.
    guard: Option<(u32, Cause)>,
    block: [u32; 3],
    /// The marks of trails, by the instruction or mark that they start from, and the instruction that stores.
    known_trails: AHashMap<(u32, Option<Pc>, Handling), u8>,
}

impl<'a> Init<'a> {
    pub fn new(context: &'a Context<'a>, shadow: &'a GlobalShadow) -> Init<'a> {
        let stains = [Stain::default(); Reg::COUNT + Pred::COUNT];
        let clean = WarpTaint { count: 0, stains, bits: Vec::new(), last_store: (0, 0, Row::default()) };
        Init {
            context,
            shadow,
            marks: Marks::new(context, shadow),
            warps: vec![clean; context.shape.threads().div_ceil(LANES as u32) as usize],
            values: Vec::new(),
            live: false,
            guard: None,
            block: [0; 3],
            known_trails: AHashMap::new(),
        }
    }

    pub fn start_block(&mut self, block: [u32; 3]) {
        self.block = block;
        self.marks.start_block();
        let (unset, threads) = (&self.context.prepared.unset_registers, self.context.shape.threads());
        for (index, warp) in self.warps.iter_mut().enumerate() {
            if warp.count != 0 {
                warp.stains.fill(Stain::default());
            }
            (warp.count, warp.last_store.1) = (unset.len() as u32, 0);
            let lanes = u32::MAX >> (32 - (threads - (index * LANES) as u32).min(32));
            for reg in unset.iter().map(|reg| usize::from(reg.0)) {
                warp.stains[reg] = Stain { lanes, cause: None };
                *row_of(&mut warp.bits, reg) = Row([u32::MAX; LANES]);
            }
        }
    }

    #[inline]
    pub fn is_tainted(&self, warp: u32) -> bool {
        self.warps[warp as usize].count != 0
    }

    /// Starts on an instruction, with its guard.
    #[inline(always)]
    pub fn begin(&mut self, executed: &Executed, reporter: &mut Reporter) {
        (self.live, self.guard) = (false, None);
        if self.is_tainted(executed.warp.index) {
            self.begin_tainted(executed, reporter);
        }
    }

    fn begin_tainted(&mut self, executed: &Executed, reporter: &mut Reporter) {
        let (inst, stains) = (executed.inst, &self.warps[executed.warp.index as usize].stains);
        if inst.guard != Guard::ALWAYS {
            let inputs = inst.guard.inputs().map(|pred| stains[Reg::COUNT + usize::from(pred.0)]);
            let inputs = inputs.filter_map(|stain| Some((stain.lanes & executed.warp.mask, stain.cause?)));
            self.guard =
                inputs.filter(|(lanes, _)| *lanes != 0).reduce(|(lanes, cause), (more, _)| (lanes | more, cause));
        }
        if inst.ops.iter().filter_map(read_by).any(|index| stains[index].lanes & executed.lanes != 0) {
            self.enliven(executed);
        }
        // Compilers turn short branches into guards. One that guards only arithmetic is judged by what comes of it.
        let acts =
            inst.flow != Flow::Next || inst.ops.iter().any(|op| op.access().is_some() && !matches!(op, Op::Load(_)));
        if let Some((lanes, cause)) = self.guard.take_if(|_| acts) {
            self.report("a branch", Who::first(executed.pc, executed.warp.index, lanes), lanes, cause, reporter);
        }
    }

    /// Starts working out the instruction's taints, of which those so far are clean.
    fn enliven(&mut self, executed: &Executed) {
        if !std::mem::replace(&mut self.live, true) {
            let count = executed.inst.ops.len();
            self.values.resize(count.max(self.values.len()), Taint::CLEAN);
            self.values[..count].iter_mut().for_each(|taint| taint.lanes = 0);
        }
    }

    /// Works out one op's taint, short of what it reads from memory.
    #[inline(always)]
    pub fn follow(&mut self, executed: &Executed, index: usize, reporter: &mut Reporter) {
        if self.live {
            self.follow_live(executed, index, reporter);
        }
    }

    fn follow_live(&mut self, executed: &Executed, index: usize, reporter: &mut Reporter) {
        let (warp, op) = (&self.warps[executed.warp.index as usize], &executed.inst.ops[index]);
        let (earlier, [out, ..]) = self.values.split_at_mut(index) else { return };
        let of = |value: &Value| &earlier[usize::from(value.0)];
        match op {
            Op::Reg(_) | Op::Pred(_) => {
                let slot = read_by(op).unwrap_or(0);
                out.lanes = warp.stains[slot].lanes & executed.lanes;
                if out.lanes != 0 {
                    let origin =
                        Origin::Register(Who::first(executed.pc, executed.warp.index, out.lanes), Reg(slot as u8));
                    out.cause = warp.stains[slot].cause.unwrap_or(Cause { origin, computed: false });
                    out.bits[0] = warp.bits.get(slot).copied().unwrap_or_default();
                }
            }
            Op::Pack(low, high) => {
                let halves = [of(low), of(high)];
                let cause = halves[usize::from(halves[0].lanes == 0)].cause;
                out.set(halves[0].lanes | halves[1].lanes, 2, cause, |word, lane| halves[word].word(0, lane));
            }
            Op::Word(whole, word) => {
                out.set(of(whole).lanes, 1, of(whole).cause, |_, lane| of(whole).word((*word).into(), lane))
            }
            Op::Pure(func, operands) => taint::apply(executed, *func, *operands, earlier, out),
            Op::Ballot(vote) if of(vote).lanes != 0 => out.spoil(executed.lanes, of(vote).cause),
            Op::Shuffle { lane, .. } if of(lane).lanes != 0 => out.spoil(of(lane).lanes, of(lane).cause),
            Op::Shuffle { value, lane } => {
                let source = |reader: usize| executed.word(*lane, 0).0[reader] as usize % 32;
                out.set(executed.lanes, 1, of(value).cause, |_, reader| of(value).word(0, source(reader)));
            }
            Op::Texture(_) => {
                // A texture clamps its coordinates, so a bad one spoils only the result.
                if let Some(taint) = op.operands().iter().map(of).find(|taint| taint.lanes != 0) {
                    out.spoil(taint.lanes, taint.cause);
                }
            }
            _ => op.access().into_iter().for_each(|access| self.decides("an address", executed, access.base, reporter)),
        }
    }

    /// Reads and writes the marks for some lanes of an access.
    #[inline(always)]
    pub fn access(&mut self, executed: &Executed, index: usize, group: &Group) {
        let (op, warp) = (&executed.inst.ops[index], executed.warp.index);
        if !matches!(op, Op::Store(..) | Op::StoreUnlock(..)) && !self.marks.all_written(warp, group) {
            self.load(executed, index, group);
        }
        match op {
            Op::Load(_) | Op::LoadLock(_) => {}
            _ if self.live => self.store(executed, index, group),
            _ => self.store_clean(executed, group, group.lanes),
        }
    }

    #[inline(always)]
    fn store_clean(&mut self, executed: &Executed, group: &Group, lanes: u32) {
        self.marks.mark_written(executed.warp.index, group);
        if group.space == Space::Global && lanes != 0 {
            self.warps[executed.warp.index as usize].last_store = (executed.pc, lanes, group.low);
        }
    }

    #[inline(never)]
    fn load(&mut self, executed: &Executed, index: usize, group: &Group) {
        self.enliven(executed);
        let (op, warp) = (&executed.inst.ops[index], executed.warp.index);
        let signed =
            op.access().is_some_and(|it| matches!(it.width, Width::Byte(Sign::Signed) | Width::Half(Sign::Signed)));
        for lane in each_lane(group.lanes) {
            let marks = self.marks.get(warp, group, lane);
            let Some(&mark) = marks.iter().find(|&&mark| mark != WRITTEN) else { continue };
            if self.values[index].lanes == 0 {
                self.values[index].cause = self.cause_of(mark, Who::first(executed.pc, warp, 1 << lane), group, lane);
            }
            let out = &mut self.values[index];
            out.lanes |= 1 << lane;
            for (row, marks) in out.bits.iter_mut().zip(marks.as_chunks::<4>().0) {
                let bits = u32::from_le_bytes(marks.map(|mark| if mark == WRITTEN { 0 } else { 0xff }));
                let spare = if signed { 32 - 8 * group.bytes } else { 0 };
                row.0[lane] = ((bits << spare) as i32 >> spare) as u32;
            }
        }
    }

    fn cause_of(&self, mark: u8, who: Who, group: &Group, lane: usize) -> Cause {
        match mark {
            NEVER => Cause { origin: Origin::Memory(who, group.space, group.address(lane)), computed: false },
            _ => Cause { origin: Origin::Stored(mark), computed: self.shadow.handling(mark) == Handling::Computed },
        }
    }

    #[inline(never)]
    fn store(&mut self, executed: &Executed, index: usize, group: &Group) {
        let op = &executed.inst.ops[index];
        let (sources, spoils): ([Value; 4], _) = match *op {
            Op::Store(_, values) | Op::StoreUnlock(_, values) => (values, false),
            Op::Atomic(_, AtomicOp::Exchange, operand) => ([operand; 4], true),
            Op::Atomic(_, AtomicOp::CompareExchange(new), operand) => ([Value(index as u16), operand, new, new], true),
            Op::Atomic(_, _, operand) => ([Value(index as u16), operand, operand, operand], true),
            _ => return,
        };
        let mut bad = [0; LANES];
        let mut cause = None;
        for (word, taint) in sources.iter().map(|value| &self.values[usize::from(value.0)]).enumerate() {
            for lane in each_lane(taint.lanes & group.lanes) {
                let bytes =
                    taint.bits[0].0[lane].to_le_bytes().iter().rfold(0, |mask, &byte| mask << 1 | u32::from(byte != 0));
                bad[lane] |= if spoils { u32::MAX } else { bytes << (4 * word) } & ((1 << group.bytes) - 1);
                cause = cause
                    .or((bad[lane] != 0).then_some(Cause { computed: taint.cause.computed | spoils, ..taint.cause }));
            }
        }
        let (last_store, warp) = (self.warps[executed.warp.index as usize].last_store, executed.warp.index);
        let tainted = each_lane(group.lanes).fold(0, |lanes, lane| lanes | u32::from(bad[lane] != 0) << lane);
        self.store_clean(executed, group, group.lanes & !tainted);
        let Some(cause) = cause else { return };
        for lane in each_lane(tainted) {
            // A struct is copied in wide pieces, or a member at a time by different instructions.
            let with_values = group.bytes > 4 && bad[lane] & 1 == 0;
            let near = group.low.0[lane].wrapping_sub(last_store.2.0[lane]) < PADDING_LIMIT as u32;
            let after_values = near && last_store.1 >> lane & 1 == 1 && last_store.0 != executed.pc;
            let handling = match cause.computed {
                true => Handling::Computed,
                false if with_values || after_values => Handling::Padding,
                false => Handling::Copied,
            };
            let store = (group.space == Space::Global).then(|| Who::first(executed.pc, warp, 1 << lane));
            let mark = self.mark_for(cause.origin, handling, store);
            self.marks.mark_bytes(warp, group, lane, bad[lane], mark);
        }
    }

    fn mark_for(&mut self, origin: Origin, handling: Handling, store: Option<Who>) -> u8 {
        let start = match origin {
            Origin::Memory(who, ..) | Origin::Register(who, _) => who.pc,
            Origin::Stored(mark) => !u32::from(mark),
        };
        let key = (start, store.map(|who| who.pc), handling);
        self.known_trails.get(&key).copied().unwrap_or_else(|| {
            let store = store.map(|who| (self.context.prepared.name.clone(), self.site(who)));
            let (read, subject) = self.describe(origin);
            let mark = self.shadow.intern(Trail { read, subject, handling, store });
            self.known_trails.insert(key, mark);
            mark
        })
    }

    /// Ends an instruction, with its flow and its writes.
    #[inline(always)]
    pub fn finish(&mut self, executed: &Executed, reporter: &mut Reporter) {
        if self.live || self.is_tainted(executed.warp.index) {
            self.finish_tainted(executed, reporter);
        }
    }

    fn finish_tainted(&mut self, executed: &Executed, reporter: &mut Reporter) {
        match executed.inst.flow {
            Flow::Indirect(address) => self.decides("a branch", executed, address, reporter),
            Flow::Barrier(barrier) => {
                let operands = [barrier.id, barrier.threads].into_iter().chain(barrier.vote);
                operands.for_each(|value| self.decides("a barrier", executed, value, reporter));
            }
            Flow::Host(call) => self.host_call(executed, call, reporter),
            _ => {}
        }
        let warp = &mut self.warps[executed.warp.index as usize];
        for op in &executed.inst.ops {
            let (index, value) = match *op {
                Op::SetReg(reg, value) => (usize::from(reg.0), value),
                Op::SetPred(pred, value) => (Reg::COUNT + usize::from(pred.0), value),
                _ => continue,
            };
            let taint = if self.live { &self.values[usize::from(value.0)] } else { &Taint::CLEAN };
            warp.write(index, executed.lanes, taint.lanes, taint.cause);
            let (unsure, cause) = self.guard.unwrap_or((0, taint.cause));
            warp.write(index, 0, unsure, Cause { computed: true, ..cause });
            for lane in each_lane(if index < Reg::COUNT { taint.lanes | unsure } else { 0 }) {
                row_of(&mut warp.bits, index).0[lane] =
                    if unsure >> lane & 1 == 1 { u32::MAX } else { taint.bits[0].0[lane] };
            }
        }
    }

    /// Judges a call's first argument, whose registers then hold its result.
    fn host_call(&mut self, executed: &Executed, call: HostCall, reporter: &mut Reporter) {
        let (first, index) = (crate::state::CALL_ARGUMENTS.start, executed.warp.index);
        let Stain { lanes, cause } = self.warps[index as usize].stains[first];
        if let (lanes @ 1.., Some(cause)) = (lanes & executed.lanes, cause) {
            let what = if call == HostCall::Malloc { "the size of an allocation" } else { "an address" };
            self.report(what, Who::first(executed.pc, index, lanes), lanes, cause, reporter);
        }
        (first..first + 2).for_each(|reg| self.warps[index as usize].write(reg, executed.lanes, 0, Taint::CLEAN.cause));
    }

    pub fn host_read(&mut self, read: &HostRead, group: &Group, reporter: &mut Reporter) {
        let (mark, who) = (
            self.marks.get(read.warp.index, group, read.lane)[0],
            Who::first(read.warp.pc, read.warp.index, group.lanes),
        );
        if mark != WRITTEN {
            self.report("printed text", who, group.lanes, self.cause_of(mark, who, group, read.lane), reporter);
        }
    }

    fn decides(&self, what: &str, executed: &Executed, value: Value, reporter: &mut Reporter) {
        if let Some(taint) = self.values.get(usize::from(value.0)).filter(|taint| self.live && taint.lanes != 0) {
            self.report(
                what,
                Who::first(executed.pc, executed.warp.index, taint.lanes),
                taint.lanes,
                taint.cause,
                reporter,
            );
        }
    }

    fn report(&self, what: &str, who: Who, lanes: u32, cause: Cause, reporter: &mut Reporter) {
        reporter.report(FaultKind::Uninitialized, who, 0, lanes.count_ones(), |_| {
            let (read, subject) = self.describe(cause.origin);
            let (message, clues) = (
                format!("{what} depends on a value that was never written"),
                findings::unwritten_clues(&read.1, &subject),
            );
            Details { message, related: Some(read), subject, clues, block: None }
        });
    }

    /// Who read the value and how, and what from.
    fn describe(&self, origin: Origin) -> ((String, Site), Subject) {
        match origin {
            Origin::Stored(mark) => {
                let Trail { read, subject, .. } = self.shadow.trail(mark);
                (read, subject)
            }
            Origin::Register(who, reg) => {
                ((format!("it was read from register R{}", reg.0), self.site(who)), Subject::default())
            }
            Origin::Memory(who, space, address) => {
                let how = format!("it was read at {}", findings::describe(self.context, space, address));
                ((how, self.site(who)), findings::subject(self.context, space, address))
            }
        }
    }

    fn site(&self, who: Who) -> Site {
        self.context.site(self.block, who.thread, who.pc)
    }
}

/// The index in [`WarpTaint::stains`] of what an op reads.
fn read_by(op: &Op) -> Option<usize> {
    match op {
        Op::Reg(reg) => Some(reg.0.into()),
        Op::Pred(pred) => Some(Reg::COUNT + usize::from(pred.0)),
        _ => None,
    }
}

fn row_of(rows: &mut Vec<Row>, index: usize) -> &mut Row {
    rows.resize(rows.len().max(index + 1), Row::default());
    &mut rows[index]
}
