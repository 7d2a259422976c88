//! From a survey to a time. Each part of the card sets a least time, and the slowest parts decide.

use super::card::LAUNCH;
use super::launch::{Findings, Survey};
use super::report::Bottleneck;
use super::steps::Unit;
use super::traffic;
use super::work::Work;

/// The multiprocessors, the memory and a warp's waits overlap, but not perfectly. Their times are combined as a norm
/// of this order: the longest alone if it stands out, and a fifth more if two are equal.
const OVERLAP: f64 = 4.0;
/// The instructions of one more turn at a lock in shared memory, two of which are accesses.
const TURN: f64 = 4.0;

/// The shader clocks that a step's work takes of a unit.
type Clocks<'a> = &'a dyn Fn(&Work) -> f64;

/// The least time that one part of the card needs.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub cause: Bottleneck,
    pub seconds: f64,
    /// Each step's part in it, in any unit.
    pub shares: Vec<f64>,
}

/// One launch's estimate.
#[derive(Clone, Debug)]
pub(super) struct Verdict {
    pub seconds: f64,
    /// The longest first.
    pub bounds: Vec<Bound>,
}

pub(super) fn judge(survey: &Survey, found: &Findings) -> Verdict {
    let model = Model { survey, found };
    let groups = [model.multiprocessor_bounds(), model.memory_bounds(), vec![model.latency_bound()]];
    let longest = |bounds: &Vec<Bound>| bounds.iter().map(|bound| bound.seconds).fold(0.0, f64::max);
    let seconds = groups.iter().map(|bounds| longest(bounds).powf(OVERLAP)).sum::<f64>().powf(1.0 / OVERLAP);
    let mut bounds = groups.concat();
    bounds.push(Bound { cause: Bottleneck::Launching, seconds: LAUNCH, shares: Vec::new() });
    bounds.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    Verdict { seconds: LAUNCH + seconds, bounds }
}

struct Model<'m> {
    survey: &'m Survey<'m>,
    found: &'m Findings,
}

impl Model<'_> {
    fn shares(&self, of: impl Fn(&Work, Unit) -> f64) -> Vec<f64> {
        self.found.work.iter().zip(&self.survey.steps.0).map(|(work, step)| of(work, step.unit)).collect()
    }

    /// The bound of one unit of the busiest multiprocessor, from the shader clocks that the samples took of it.
    fn unit(&self, cause: Bottleneck, clocks: impl Fn(&Work, Unit) -> f64) -> Bound {
        let (grid, samples, shares) = (self.survey.grid, &self.found.samples, self.shares(clocks));
        let lengths = || samples.iter().map(|sample| sample.instructions as f64);
        // The longest block's multiprocessor can't be done before that block is.
        let longest = lengths().fold(0.0, f64::max) / lengths().sum::<f64>().max(1.0);
        let part = longest.max(grid.busiest() as f64 / samples.len() as f64);
        let cause = if 2 * grid.blocks <= grid.multiprocessors { Bottleneck::TooFewBlocks } else { cause };
        Bound { cause, seconds: shares.iter().sum::<f64>() * part / self.survey.card.shader_hertz(), shares }
    }

    /// The bound of a unit that every instruction or access passes through, and that some must pass again.
    fn replaying_unit(&self, once: impl Fn(&Work, Unit) -> f64, replay: f64, turn: f64) -> Bound {
        let causes: [(Bottleneck, Clocks); 3] = [
            (Bottleneck::BankConflicts, &|work| work.conflicts as f64 * replay),
            (Bottleneck::Memory, &|work| work.scattered as f64 * replay),
            (Bottleneck::Atomics, &|work| work.retries as f64 * turn),
        ];
        let again = |work: &Work| causes.iter().map(|(_, clocks)| clocks(work)).sum::<f64>();
        let all = self.unit(Bottleneck::Issue, |work, unit| once(work, unit) + again(work));
        let parts = causes.map(|(cause, clocks)| self.unit(cause, |work, _| clocks(work)));
        // What could be avoided is named once it is a third of the whole.
        let chief = parts.into_iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds));
        chief
            .filter(|chief| 3.0 * chief.seconds > all.seconds)
            .map_or(all.clone(), |it| Bound { seconds: all.seconds, ..it })
    }

    fn multiprocessor_bounds(&self) -> Vec<Bound> {
        let (card, intervals) = (&self.survey.card, self.survey.card.intervals);
        let on = |wanted, clocks: f64| {
            move |work: &Work, unit| if unit == wanted { work.warps as f64 * clocks } else { 0.0 }
        };
        let issue = |work: &Work, unit| match unit {
            Unit::None => 0.0,
            // While one of Fermi's schedulers issues a double, the other issues nothing.
            Unit::Double if card.caches_global_loads() => work.warps as f64 * 2.0,
            _ => work.warps as f64 * intervals.issue,
        };
        // Tesla stops for a bank conflict. Later cards issue the instruction again.
        let replay = if card.has_caches() { intervals.issue } else { intervals.pass };
        let mut issue = self.replaying_unit(issue, replay, TURN * intervals.issue);
        let doubles = self.unit(Bottleneck::Doubles, on(Unit::Double, intervals.double));
        if issue.cause == Bottleneck::Issue && 3.0 * doubles.seconds > 2.0 * issue.seconds {
            issue.cause = doubles.cause;
        }
        vec![
            issue,
            doubles,
            self.replaying_unit(|work, _| work.passes as f64 * intervals.pass, intervals.pass, 2.0 * intervals.pass),
            self.unit(Bottleneck::Issue, on(Unit::Narrow, intervals.narrow)),
            self.unit(Bottleneck::SpecialFunctions, on(Unit::Special, intervals.special)),
            self.unit(Bottleneck::Textures, |work, _| work.textures as f64 * intervals.texture),
        ]
    }

    fn memory_bounds(&self) -> Vec<Bound> {
        let (Survey { card, grid, .. }, samples) = (self.survey, &self.found.samples);
        let sectors = self.shares(|work, _| work.sectors as f64);
        let all_sectors = sectors.iter().sum::<f64>() * grid.blocks as f64 / samples.len() as f64;
        let contended = traffic::contended_updates(samples, *grid) * card.contended_atomic * card.clock_ratio;
        vec![
            Bound {
                cause: Bottleneck::Memory,
                seconds: traffic::dram_bytes(self.survey, self.found) / card.dram_rate(),
                shares: self.shares(|work, _| (work.dram_bytes + work.fetched_bytes) as f64),
            },
            Bound { cause: Bottleneck::Memory, seconds: all_sectors / card.l2_rate(), shares: sectors },
            Bound {
                cause: Bottleneck::Atomics,
                seconds: contended / card.shader_hertz(),
                shares: self.shares(|work, _| work.contended as f64),
            },
        ]
    }

    /// Each multiprocessor runs its blocks a roomful at a time, and each takes at least as long as its slowest warp.
    fn latency_bound(&self) -> Bound {
        let (grid, samples) = (self.survey.grid, &self.found.samples);
        let latencies = || samples.iter().map(|sample| sample.latency as f64);
        let mean = latencies().sum::<f64>() / samples.len() as f64;
        let clocks = latencies().fold(mean * grid.busiest().div_ceil(grid.room) as f64, f64::max);
        let is_half_empty = 2 * grid.blocks <= grid.room * grid.multiprocessors;
        Bound {
            cause: if is_half_empty { Bottleneck::TooFewBlocks } else { Bottleneck::Latency },
            seconds: clocks / self.survey.card.shader_hertz(),
            shares: self.shares(|work, _| work.waits as f64),
        }
    }
}
