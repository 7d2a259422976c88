//! Decides how many chunks of lanes go through a region together, and which of their vectors leave the registers.
//!
//! One chunk at a time leaves the host waiting on each result, and many don't fit in its registers. So each choice is
//! tried on a rough model of the host. Cranelift's allocator doesn't know which value is needed last, and puts its
//! spills on the critical path, so the vectors that it is given always fit.

use super::schedule::{Schedule, Step, negated, vector_operands};
use crate::ir::{Func, Sfu, Width};
use crate::jit::mir::{Access, Class, Id, Op, Region, Spot};

/// The host starts this many instructions a cycle, and looks this many ahead of the oldest that is waiting.
const WIDTH: u32 = 4;
const WINDOW: usize = 48;
const LOAD_CYCLES: u32 = 8;

/// One chunk of a value.
pub(super) type Part = (Id, usize);

pub(super) struct Allocation {
    pub together: usize,
    /// What leaves the registers before each step and chunk, in order.
    pub evictions: Vec<((usize, usize), Part)>,
    /// Registers that are never needed.
    pub spare: usize,
    /// For a whole warp.
    pub time: u32,
}

/// Whether a vector can be made again as cheaply as it could be saved.
pub(super) fn can_be_remade(region: &Region, id: Id) -> bool {
    region[id].class == Class::Mask || matches!(region[id].op, Op::Row(_) | Op::Affine(..))
}

/// About how many instructions make one chunk of a value, and how many cycles they take.
fn cost(region: &Region, id: Id) -> (u32, u32) {
    use Func::*;
    let (instructions, cycles) = match region[id].op {
        _ if region[id].class == Class::Mask => (3, LOAD_CYCLES),
        Op::Load(Access { width: Width::Quad, .. }) => (5, 2 * LOAD_CYCLES),
        Op::Load(Access { spot: Spot::Scattered { .. }, .. }) => (13, 3 * LOAD_CYCLES),
        Op::Row(_) | Op::Load(..) => (1, LOAD_CYCLES),
        Op::Canonical(_) => (2, 2),
        Op::Truncate(_) | Op::Pure(Mul | FAdd(_) | FMul(_) | DAdd(_) | DMul(_) | IntToFloat(..) | FRound(_), _) => {
            (1, 3)
        }
        Op::Pure(FFma(_) | DFma(_), _) => (1, 4),
        Op::Pure(FMadTruncated, _) => (8, 18),
        Op::Pure(Sfu(self::Sfu::ReciprocalRoot), _) => (4, 26),
        Op::Pure(Sfu(self::Sfu::Reciprocal64High | self::Sfu::ReciprocalRoot64High), _) => (7, 30),
        Op::Shuffle(..) => (12, 12),
        Op::Pure(Sfu(_), _) => (5, 15),
        Op::Pure(Flush | Carry | FMin | FMax, _) => (4, 4),
        Op::Pure(MulHigh(_) | FloatToInt(..), _) => (7, 8),
        _ => (1, 1),
    };
    (instructions * u32::from(region[id].words), cycles)
}

/// The registers that a step needs besides its operands and its result.
fn temporaries(region: &Region, step: &Step) -> usize {
    let own = match cost(region, step.value).0 {
        1 => 0,
        2..=4 => 2,
        _ => 4,
    };
    own + step.splats.len() + usize::from(!step.sinks.is_empty())
}

impl Allocation {
    /// A warp has so many `chunks`, and their vectors so many `registers`.
    pub fn new(schedule: &Schedule, region: &Region, together: usize, chunks: usize, registers: usize) -> Allocation {
        let mut host =
            Host { schedule, region, together, now: 0, started: [0; WINDOW], count: 0, resident: Vec::new() };
        let (mut evictions, mut spare) = (Vec::new(), registers);
        host.round(registers, &mut evictions, &mut spare);
        let first = host.now;
        if together < chunks {
            host.round(registers, &mut Vec::new(), &mut spare);
        }
        let time = first + (host.now - first) * (chunks / together - 1) as u32;
        Allocation { together, evictions, spare, time }
    }
}

/// The model. Times are in instruction slots.
struct Host<'a> {
    schedule: &'a Schedule,
    region: &'a Region,
    together: usize,
    now: u32,
    /// When each of the latest instructions could start.
    started: [u32; WINDOW],
    count: usize,
    resident: Vec<Resident>,
}

#[derive(Clone, Copy)]
struct Resident {
    part: Part,
    ready: u32,
    next_use: usize,
    saved: bool,
}

impl Host<'_> {
    /// Gives the time of the result.
    fn run(&mut self, (instructions, cycles): (u32, u32), operands_ready: u32) -> u32 {
        let mut start = operands_ready;
        for _ in 0..instructions {
            let slot = &mut self.started[self.count % WINDOW];
            self.now = (self.now + 1).max(*slot);
            start = start.max(self.now);
            (*slot, self.count) = (start, self.count + 1);
        }
        start + cycles * WIDTH
    }

    fn find(&self, part: Part) -> Option<usize> {
        self.resident.iter().position(|resident| resident.part == part)
    }

    fn round(&mut self, registers: usize, evictions: &mut Vec<((usize, usize), Part)>, spare: &mut usize) {
        let (schedule, region) = (self.schedule, self.region);
        self.now += 4;
        for (now, step) in schedule.steps.iter().enumerate() {
            self.now += 2 * step.splats.len() as u32;
            let room = registers.saturating_sub(temporaries(region, step));
            for chunk in 0..self.together {
                step.touched.iter().for_each(|&id| self.fetch((id, chunk), now));
                self.now += step.sinks.len() as u32;
                for resident in &mut self.resident {
                    if resident.next_use == now && resident.part.1 == chunk {
                        resident.next_use = schedule.next_use(resident.part.0, now + 1).unwrap_or(usize::MAX);
                        resident.saved &= !step.rescued.contains(&resident.part.0);
                    }
                }
                // A result can take the register of an operand that dies.
                let words = |resident: &Resident| usize::from(region[resident.part.0].words);
                let mut taken = self.resident.iter().map(words).sum::<usize>().saturating_sub(1);
                while taken > room {
                    let Some(victim) = self.victim(step, chunk) else { break };
                    let victim = self.resident.swap_remove(victim);
                    (taken, self.now) = (taken.saturating_sub(words(&victim)), self.now + 2 * u32::from(!victim.saved));
                    evictions.push(((now, chunk), victim.part));
                }
                *spare = room.saturating_sub(taken + 1).min(*spare);
                self.resident.retain(|resident| resident.next_use != usize::MAX);
            }
        }
    }

    fn fetch(&mut self, part @ (id, chunk): Part, now: usize) {
        if self.find(part).is_some() {
            return;
        }
        let first = self.schedule.uses(id)[0] == now;
        let operands = vector_operands(self.region, id)
            .into_iter()
            .filter_map(|operand| self.find((negated(self.region, operand).unwrap_or(operand), chunk)));
        let ready = match operands.map(|at| self.resident[at].ready).max().unwrap_or(0) {
            operands_ready if first => self.run(cost(self.region, id), operands_ready),
            _ => self.run((self.region[id].words.into(), LOAD_CYCLES), 0),
        };
        self.resident.push(Resident { part, ready, next_use: now, saved: !first || can_be_remade(self.region, id) });
    }

    /// The vector that is needed last, of those that this step doesn't need for this chunk.
    fn victim(&self, step: &Step, chunk: usize) -> Option<usize> {
        let idle =
            |(_, resident): &(usize, &Resident)| resident.part.1 != chunk || !step.touched.contains(&resident.part.0);
        let candidates = self.resident.iter().enumerate().filter(idle);
        candidates.max_by_key(|(_, resident)| (resident.next_use, resident.part.1)).map(|(at, _)| at)
    }
}
