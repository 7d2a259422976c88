//! Moves work out of a region to where it is done less often: before a loop, or once for the whole block.
//!
//! The results wait in the function's temporaries, on the host's stack.

use super::dead_code;
use crate::analyze::VarSet;
use crate::ir::Func;
use crate::jit::mir::{Builder, Class, Context, Home, Id, Op, Output, Region, rewrite};
use crate::state::Row;
use ahash::AHashMap;

/// The first bytes of the temporaries, which are for block-uniform words. A loop's follow them.
pub(in crate::jit) const BLOCK_BYTES: u32 = 256;

/// The most bytes of temporaries.
pub(in crate::jit) const TEMPORARY_BYTES: u32 = 4096;

/// A region that fills temporaries for others.
pub(in crate::jit) struct Hoisted {
    pub region: Region,
    homes: AHashMap<Id, Home>,
    /// The temporaries that are still free.
    free: std::ops::Range<u32>,
}

impl Hoisted {
    /// For the work that a block's warps would all repeat.
    pub fn for_block() -> Hoisted {
        Hoisted { region: Region::default(), homes: AHashMap::new(), free: 0..BLOCK_BYTES }
    }

    /// Takes a region's block-uniform words. Its guards stay, as only a warp can deoptimise.
    pub fn take_block_uniform(&mut self, region: &mut Region, cx: &mut Context) {
        let invariant: Vec<bool> = region.ids().map(|id| region[id].block_uniform).collect();
        self.take(region, cx, &invariant);
    }

    /// Takes the values and guards that are the same each time round, from a region that loops back to itself.
    pub fn out_of_loop(region: &mut Region, cx: &mut Context, changed: VarSet) -> Region {
        let mut invariant = Vec::with_capacity(region.len());
        for id in region.ids() {
            let is_invariant = match region[id].op {
                Op::Scalar(home, _) | Op::Pred(home, _) | Op::Row(home) => match home {
                    Home::Var(var) | Home::Base(var, _) => !changed.contains(var),
                    _ => !matches!(home, Home::Mask | Home::Fuel),
                },
                // Another warp may be what the loop is waiting for.
                Op::Load(_) => region[id].block_uniform,
                Op::Shuffle(..) => false,
                op @ Op::Guard(_) => op.operands().iter().all(|operand| invariant[operand.index()]),
                op => !op.is_effect() && op.operands().iter().all(|operand| invariant[operand.index()]),
            };
            invariant.push(is_invariant);
        }
        let mut preheader = Hoisted { free: BLOCK_BYTES..TEMPORARY_BYTES, ..Hoisted::for_block() };
        preheader.region.blame = region.blame.clone();
        preheader.take(region, cx, &invariant);
        dead_code::run(&mut preheader.region, cx);
        preheader.region
    }

    fn take(&mut self, region: &mut Region, cx: &mut Context, invariant: &[bool]) {
        let moved = frontier(region, invariant);
        if !moved.contains(&true) {
            return;
        }
        let (needed, mut copies) = (region.reachable_from(|id| moved[id.index()]), AHashMap::new());
        let mut b = Builder::resume(cx, std::mem::take(&mut self.region));
        let mut homes = AHashMap::new();
        for id in region.ids().filter(|id| needed[id.index()]) {
            let mut op = region[id].op;
            op.visit_operands(|operand| *operand = copies[operand]);
            b.site = region[id].site;
            let copy = b.add(op);
            copies.insert(id, copy);
            if moved[id.index()] && !op.is_effect() {
                homes.extend(self.home_for(&mut b, copy).map(|home| (id, (home, region[id]))));
            }
        }
        self.region = b.region;
        rewrite(region, cx, |b, op, old| match homes.get(&old) {
            Some(&(home, value)) => Some(b.add(match value.class {
                Class::Vector => Op::Row(home),
                class if value.boolean => Op::Pred(home, class == Class::Uniform),
                _ => Op::Scalar(home, value.bits),
            })),
            None if moved[old.index()] && op.is_effect() => Some(b.add(Op::Nothing)),
            None => Some(b.add(op)),
        });
        dead_code::run(region, cx);
    }

    /// The temporary that holds a value, unless there is no room for it.
    fn home_for(&mut self, b: &mut Builder, value: Id) -> Option<Home> {
        if let Some(&home) = self.homes.get(&value) {
            return Some(home);
        }
        let is_row = b[value].class == Class::Vector;
        let size = if is_row { size_of::<Row>() } else { size_of::<u32>() } as u32;
        let start = Some(self.free.start.next_multiple_of(size)).filter(|start| start + size <= self.free.end)?;
        let output = Output { home: Home::Temporary(start), value, old: None, in_use: false };
        b.add(if is_row { Op::SetRow(output) } else { Op::SetWord(output) });
        self.free.start = start + size;
        self.homes.insert(value, output.home);
        Some(output.home)
    }
}

/// What to move: invariant guards, and the invariant results that the rest of the region reads.
fn frontier(region: &Region, invariant: &[bool]) -> Vec<bool> {
    let (mut moved, mut read) = (vec![false; region.len()], vec![false; region.len()]);
    for id in region.ids().rev() {
        let value = region[id];
        let is_work = match value.op {
            // Its readers absorb it.
            Op::Pure(Func::FNeg, _) if value.class == Class::Vector => false,
            Op::Pure(..) | Op::Canonical(_) | Op::Truncate(_) | Op::Ramp(_) | Op::Room(..) => true,
            Op::Word(whole, _) => matches!(region[whole].op, Op::Pure(..)),
            op => op.is_effect(),
        };
        let fits = value.words == 1 && !(value.boolean && value.class == Class::Vector) || value.op.is_effect();
        if read[id.index()] || value.op.is_effect() {
            moved[id.index()] = invariant[id.index()] && is_work && fits;
            if !moved[id.index()] {
                value.op.operands().iter().for_each(|operand| read[operand.index()] = true);
            }
        }
    }
    moved
}
