//! The memory check: every access lies within something that the program owns.

use super::findings::{Clue, Details, Reporter, Who};
use super::{Group, verb};
use crate::FaultKind;
use crate::lanes::each_lane;
use crate::memory::{Purpose, relation};
use crate::observe::{Executed, HostRead};
use crate::state::{Context, describe_access};
use std::ops::Range;
use std::sync::PoisonError;
use warplift_loader::Storage;
use warplift_translator::ir::{Op, Pc, Space};
use warplift_translator::state::Warp;

pub(super) struct Bounds<'a> {
    context: &'a Context<'a>,
    /// The allocation that each instruction last touched. Only the heap's change during a launch, and those aren't kept.
    last: Vec<Range<u64>>,
}

impl<'a> Bounds<'a> {
    pub fn new(context: &'a Context<'a>) -> Bounds<'a> {
        Bounds { context, last: vec![0..0; context.prepared.program.insts.len()] }
    }

    /// Reports the lanes that stray, and says whether there were any.
    #[inline(always)]
    pub fn check(&mut self, executed: &Executed, op: &Op, group: &Group, reporter: &mut Reporter) -> bool {
        if executed.view.drops_low_bits && group.bytes > 1 {
            check_alignment(executed, op, group, reporter);
        }
        let span = group.span();
        let fine = match group.space {
            Space::Shared => span.end <= self.context.shape.shared_bytes.into(),
            Space::Global => covers(&self.last[executed.pc as usize], &span),
            // A fence ends with a load from local address 0, into no register.
            Space::Local => matches!(executed.inst.ops.last(), Some(Op::Load(_))) && group.highest == 0,
            _ => false,
        };
        !fine && self.check_lanes(executed.warp, executed.pc, verb(op), group, reporter)
    }

    pub fn check_host(&mut self, read: &HostRead, group: &Group, reporter: &mut Reporter) -> bool {
        self.check_lanes(read.warp, read.warp.pc, "read", group, reporter)
    }

    #[inline(never)]
    fn check_lanes(&mut self, warp: &Warp, pc: Pc, verb: &str, group: &Group, reporter: &mut Reporter) -> bool {
        let bank = if let Space::Constant(bank) = group.space { self.bank_size(bank) } else { 0 };
        let mut stray = 0;
        for lane in each_lane(group.lanes) {
            let bytes = group.address(lane)..group.address(lane) + u64::from(group.bytes);
            let fine = match group.space {
                Space::Shared => bytes.end <= self.context.shape.shared_bytes.into(),
                Space::Constant(_) => bytes.end <= bank,
                Space::Local => self.local_ranges(warp, lane).iter().any(|range| covers(range, &bytes)),
                _ => covers(&self.last[pc as usize], &bytes) || self.is_allocated(pc, &bytes),
            };
            stray |= u32::from(!fine) << lane;
        }
        if let Some(lane) = each_lane(stray).next() {
            let (who, space, address) = (Who::first(pc, warp.index, stray), group.space, group.address(lane));
            reporter.report(FaultKind::OutOfBounds, who, 0, stray.count_ones(), |reporter| {
                let access = describe_access(verb, space, address, group.bytes);
                let subject = reporter.subject(space, address);
                let is_far = subject.buffer.is_none_or(|start| start <= address);
                let mut clues = vec![
                    reporter.line(pc, space),
                    Clue::Stray { block: reporter.block, thread: who.thread, space, is_far },
                ];
                clues.extend(
                    (subject.buffer.is_some() || space == Space::Shared)
                        .then(|| Clue::End { subject: subject.clone(), is_far }),
                );
                let last = subject
                    .name
                    .as_ref()
                    .filter(|_| space == Space::Shared)
                    .map(|it| format!(", which ends with `{it}`"));
                let message = format!("{access}, {}{}", self.whereabouts(warp, group, lane), last.unwrap_or_default());
                Details { message, subject, clues, ..Details::default() }
            });
        }
        stray != 0
    }

    fn is_allocated(&mut self, pc: Pc, bytes: &Range<u64>) -> bool {
        let (memory, length) = (self.context.memory, bytes.end - bytes.start);
        match (memory.arena.find(bytes.start), self.context.heap) {
            (Some(block), Some(heap)) if block.tag.purpose == Purpose::Heap => {
                let heap = heap.lock().unwrap_or_else(PoisonError::into_inner);
                heap.arena.find(bytes.start).is_some_and(|block| covers(&block.range(), bytes))
            }
            (Some(block), _) => {
                self.last[pc as usize] = block.range();
                covers(&block.range(), bytes)
            }
            (None, _) => memory.foreign.iter().any(|range| range.extent.locate(bytes.start, length).is_some()),
        }
    }

    /// A thread's static local memory, and the part of its stack that is in use.
    fn local_ranges(&self, warp: &Warp, lane: usize) -> [Range<u64>; 2] {
        let (shape, info) = (self.context.shape, self.context.kernel.info());
        let pointer =
            Some(warp.regs[1].0[lane]).filter(|pointer| (shape.stack_limit..=shape.local_bytes).contains(pointer));
        [0..info.local_bytes.into(), pointer.unwrap_or(shape.stack_limit).into()..shape.local_bytes.into()]
    }

    /// How much of a constant bank the module declares.
    fn bank_size(&self, number: u8) -> u64 {
        let (kernel, module) = (self.context.kernel.info(), self.context.kernel.module().module());
        match (self.context.profile.abi().driver_bank, number) {
            (Some(layout), 0) => return self.context.driver_bank_bytes(layout.params),
            (Some(_), 1) => return 1 << 16,
            _ => {}
        }
        let bank = kernel.banks.iter().chain(&module.banks).find(|bank| bank.number == number);
        let ends = module.variables.iter().filter_map(|variable| match variable.storage {
            Storage::Constant { bank, offset } if bank == number => Some(u64::from(offset) + variable.size),
            _ => None,
        });
        ends.chain(bank.map(|bank| bank.data.bytes.len() as u64)).max().unwrap_or(0)
    }

    fn whereabouts(&self, warp: &Warp, group: &Group, lane: usize) -> String {
        let (context, address, bytes) = (self.context, group.address(lane), group.bytes);
        let within = |range: &Range<u64>, owner: &str| {
            relation(address.wrapping_sub(range.start) as i64, bytes, range.end - range.start, owner)
        };
        let precise = match group.space {
            Space::Constant(bank) => within(&(0..self.bank_size(bank)), "the constants in that bank"),
            Space::Local => match self.local_ranges(warp, lane) {
                [data, stack] if stack.is_empty() || address.abs_diff(data.end) < address.abs_diff(stack.start) => {
                    within(&data, "the thread's local variables")
                }
                [_, stack] => within(&stack, "the thread's stack frames"),
            },
            Space::Global if context.memory.arena.find(address).is_some_and(|it| it.tag.purpose == Purpose::Heap) => {
                context.heap.map(|heap| heap.lock().unwrap_or_else(PoisonError::into_inner).whereabouts(address, bytes))
            }
            _ => None,
        };
        precise.unwrap_or_else(|| context.whereabouts(group.space, address, bytes))
    }
}

/// Tesla doesn't fault at a misaligned address, so only this check shows one.
fn check_alignment(executed: &Executed, op: &Op, group: &Group, reporter: &mut Reporter) {
    let Some(access) = op.access() else { return };
    let asked = |lane| executed.asked_address(access, lane);
    let misaligned = each_lane(group.lanes).filter(|&lane| asked(lane) & u64::from(group.bytes - 1) != 0);
    let lanes: u32 = misaligned.fold(0, |lanes, lane| lanes | 1 << lane);
    if let Some(lane) = each_lane(lanes).next() {
        let who = Who::first(executed.pc, executed.warp.index, lanes);
        reporter.report(FaultKind::Misaligned, who, 0, lanes.count_ones(), |reporter| {
            let (access, used) =
                (describe_access(verb(op), group.space, asked(lane), group.bytes), group.address(lane));
            let message = format!("{access}, which is not a multiple of its size, so the card uses {used:#x}");
            let (subject, clues) = (reporter.subject(group.space, used), vec![reporter.line(who.pc, group.space)]);
            Details { message, subject, clues, ..Details::default() }
        });
    }
}

#[inline(always)]
fn covers(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
