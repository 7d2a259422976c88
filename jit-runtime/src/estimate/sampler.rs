//! The observer that measures the sampled blocks.

use super::caches::{Caches, Route, Visit, WHOLE_LINE};
use super::card::{Card, LEAST_TRANSACTION, LINE, PARTITION_BYTES, SECTOR, WRITE_COST};
use super::launch::Survey;
use super::steps::Unit;
use super::texture_cache::TextureCache;
use super::timeline::{self, WarpClock};
use super::work::{Sample, Stream, Work};
use crate::MemoryAccess::{self, *};
use crate::lanes::each_lane;
use crate::observe::{Executed, Observer, Release};
use crate::state::Context;
use crate::stats::{Request, each_request};
use crate::view::View;
use warplift_translator::ir::{Flow, Guard, LANES, Op, TextureOp};

/// The plan hears of a long block's instructions this many at a time.
const REPORT_EVERY: u64 = 1 << 12;
/// The lines that a block is taken to find in the first cache, when it comes to how long a warp waits.
const RECENT_LINES: usize = 128;

/// What an access adds to its instruction's time.
#[derive(Clone, Copy, Default)]
struct Delay {
    /// Passes after the first.
    replays: u64,
    latency: u64,
}

pub(crate) struct Sampler<'a> {
    context: &'a Context<'a>,
    survey: &'a Survey<'a>,
    card: Card,
    /// `None` while the block is not one of those sampled.
    sample: Option<Sample>,
    work: Vec<Work>,
    clocks: Vec<WarpClock>,
    caches: Caches,
    texture_cache: TextureCache,
    recent: [u64; RECENT_LINES],
    stream: Stream,
}

impl<'a> Sampler<'a> {
    pub fn new(context: &'a Context<'a>, survey: &'a Survey<'a>) -> Sampler<'a> {
        let caches = Caches::new(&survey.card, survey.grid.neighbours(), survey.grid.resident());
        let (card, work, clocks) = (survey.card, Vec::new(), Vec::new());
        let (texture_cache, stream) = (TextureCache::new(), Stream::LOCAL);
        Sampler { context, survey, card, sample: None, work, clocks, caches, texture_cache, recent: [0; _], stream }
    }

    fn finish_block(&mut self) {
        if let Some(mut sample) = self.sample.take() {
            self.caches.flush(&mut self.work, &mut sample);
            sample.latency = timeline::end(&self.clocks);
            self.survey.plan.spend(sample.instructions % REPORT_EVERY);
            self.survey.add_sample(sample);
        }
    }

    fn access(&mut self, executed: &Executed, op: &Op, request: &Request) -> Delay {
        let (work, latencies) = (&mut self.work[executed.pc as usize], self.card.latencies);
        match request.access {
            SharedLoad | SharedStore | SharedAtomic | ConstantLoad => {
                let conflicts = request.cost(self.card.profile.sm).conflicts;
                // An update that has been made one operation here is a loop on the card, with a turn for each lane.
                let retries =
                    if matches!(op, Op::Atomic(..)) { most_on_one_word(request, request.lanes) - 1 } else { 0 };
                work.passes += request.bytes.div_ceil(4);
                work.conflicts += conflicts;
                work.retries += retries;
                let turn = u64::from(latencies.shared + 2 * latencies.arithmetic);
                Delay { replays: conflicts, latency: u64::from(latencies.shared) + retries * turn }
            }
            _ if self.card.has_caches() => self.access_cached(executed, request),
            _ => self.access_uncached(executed, request),
        }
    }

    /// Tesla: every transaction goes to one of the memory's partitions.
    fn access_uncached(&mut self, executed: &Executed, request: &Request) -> Delay {
        let (traffic, lanes) = (request.cost(self.card.profile.sm), u64::from(request.lanes.count_ones()));
        let moved = traffic.bytes_moved.max(traffic.transactions * LEAST_TRANSACTION);
        let bytes = match request.access {
            GlobalAtomic => 2 * lanes * LEAST_TRANSACTION,
            GlobalStore | LocalStore => (moved as f64 * WRITE_COST) as u64,
            _ => moved,
        };
        self.work[executed.pc as usize].dram_bytes += bytes;
        if let Some(sample) = self.sample.as_mut().filter(|_| !is_local(request.access)) {
            for lane in each_lane(request.lanes) {
                let partition = request.addresses[lane] / PARTITION_BYTES % self.card.partitions();
                sample.partitions[partition as usize % 8] += bytes * LANES as u64 / lanes;
            }
        }
        if request.access == GlobalAtomic {
            each_line(request, 0, |line, _, lanes| self.contend(executed, line, most_on_one_word(request, lanes)));
        }
        Delay { replays: 0, latency: self.card.latencies.dram.into() }
    }

    fn access_cached(&mut self, executed: &Executed, request: &Request) -> Delay {
        let (pc, warp, latencies) = (executed.pc, executed.warp.index, self.card.latencies);
        let route = match request.access {
            LocalLoad => Route::CachedLoad,
            GlobalLoad if self.card.caches_global_loads() && !self.survey.steps.0[pc as usize].is_uncached => {
                Route::CachedLoad
            }
            GlobalLoad => Route::Load,
            LocalStore => Route::LocalStore,
            _ => Route::Store,
        };
        let first = request.addresses[request.lanes.trailing_zeros() as usize % LANES];
        let stream = if is_local(request.access) { Stream::LOCAL } else { self.stream_at(first) };
        let far = if stream.size <= self.card.profile.l2_cache.into() { latencies.l2 } else { latencies.dram };
        let near = if route == Route::CachedLoad { latencies.l1 } else { latencies.l2 };
        let (mut lines, mut latency) = (0, near);
        each_line(request, warp, |line, sectors, lanes| {
            if std::mem::replace(&mut self.recent[(line ^ line >> 7) as usize % RECENT_LINES], line) != line {
                latency = far;
            }
            let sectors = if route == Route::CachedLoad { WHOLE_LINE } else { sectors };
            let visit = Visit { round: self.clocks[warp as usize].round, warp, pc, route, stream, line, sectors };
            self.sample.iter_mut().for_each(|sample| self.caches.visit(visit, &mut self.work, sample));
            if request.access == GlobalAtomic {
                self.contend(executed, line, most_on_one_word(request, lanes));
            }
            lines += 1;
        });
        let least = request.bytes.div_ceil(4).min(lines);
        self.work[pc as usize].passes += least;
        self.work[pc as usize].scattered += lines - least;
        Delay { replays: lines.saturating_sub(1), latency: latency.into() }
    }

    fn fetch(&mut self, executed: &Executed, op: &TextureOp) {
        let (work, first) = (&mut self.work[executed.pc as usize], executed.lanes.trailing_zeros() as usize);
        let footprint = self.context.textures.footprint(op, first, |value| executed.word(value, 0));
        work.textures += footprint.as_ref().map_or(1, |it| u64::from(it.image.texel_bytes().div_ceil(4)));
        let (Some(footprint), Some(sample)) = (footprint, &mut self.sample) else { return };
        let misses = self.texture_cache.fetch(&footprint, executed.lanes);
        let image = Stream { address: footprint.image.address, size: footprint.image.bytes(), is_written: false };
        let (fetched, bytes) = (sample.images.entry(image).or_default(), misses.sectors * SECTOR);
        work.sectors += misses.sectors;
        work.fetched_bytes += bytes;
        fetched.all += bytes;
        fetched.scattered += if misses.are_scattered { bytes } else { 0 };
    }

    fn contend(&mut self, executed: &Executed, line: u64, updates: u64) {
        self.work[executed.pc as usize].contended += updates;
        self.sample.iter_mut().for_each(|sample| *sample.contended.entry(line).or_default() += updates);
    }

    fn stream_at(&mut self, address: u64) -> Stream {
        if address.wrapping_sub(self.stream.address) >= self.stream.size {
            let found = self.context.memory.arena.find(address).map(|block| (block.start, block.size));
            // Mapped host memory, which is taken for one large buffer.
            let (address, size) = found.unwrap_or((address >> 32 << 32, u32::MAX.into()));
            let stream = Stream { address, size, is_written: false };
            self.stream = if found.is_some() { stream } else { return stream };
        }
        self.stream
    }

    fn memory_delay(&mut self, executed: &Executed) -> Delay {
        let mut delay = Delay::default();
        for (index, op) in executed.inst.ops.iter().enumerate() {
            if let Op::Texture(texture) = op {
                self.fetch(executed, texture);
                // Most fetches hit the texture cache, which is hardly quicker than the second-level one.
                delay.latency = u64::from(self.card.latencies.dram / 2);
            } else if op.access().is_some() && !executed.is_uniform(index) {
                each_request(executed, op, |request| {
                    let more = self.access(executed, op, &request);
                    delay = Delay { replays: delay.replays + more.replays, latency: delay.latency.max(more.latency) };
                });
            }
        }
        delay
    }
}

impl Observer for Sampler<'_> {
    fn start_block(&mut self, view: &View) {
        self.finish_block();
        if self.survey.plan.watches(view.block_number) {
            self.sample = Some(Sample { number: view.block_number, ..Sample::default() });
            self.work.resize(self.survey.steps.0.len(), Work::default());
            self.clocks.clear();
            self.clocks.resize(self.context.shape.threads().div_ceil(LANES as u32) as usize, WarpClock::default());
            self.caches.clear();
            self.texture_cache = TextureCache::new();
            self.recent.fill(u64::MAX);
        }
    }

    fn watches_block(&self) -> bool {
        self.sample.is_some()
    }

    fn sees_arithmetic(&self, _warp: u32) -> bool {
        self.sample.is_some()
    }

    fn executed(&mut self, executed: &Executed) {
        let Some(sample) = &mut self.sample else { return };
        let (pc, warp, latencies) = (executed.pc, executed.warp.index as usize, self.card.latencies);
        let step = &self.survey.steps.0[pc as usize];
        sample.instructions += 1;
        if sample.instructions.is_multiple_of(REPORT_EVERY) {
            self.survey.plan.spend(REPORT_EVERY);
        }
        self.work[pc as usize].warps += 1;
        self.clocks[warp].start(step, &mut self.work);
        let delay =
            if step.touches_memory && executed.lanes != 0 { self.memory_delay(executed) } else { Delay::default() };
        let own = match step.unit {
            Unit::Special => latencies.special,
            Unit::Double => latencies.double,
            _ => latencies.arithmetic,
        };
        // A warp learns where a jump goes no sooner than it would any other result.
        let falls_through = matches!(executed.inst.flow, Flow::Next | Flow::Push(..) | Flow::Exit)
            || executed.lanes == 0 && executed.inst.guard == Guard::NEVER;
        let issue = match (falls_through, step.unit) {
            (false, _) => latencies.arithmetic,
            (true, Unit::None) => 0,
            (true, _) => latencies.issue,
        };
        let replaying = (delay.replays as f64 * self.card.intervals.pass) as u64;
        self.work[pc as usize].waits += u64::from(issue) + replaying;
        let (latency, is_far) = (delay.latency.max(own.into()) + replaying, delay.latency >= latencies.l2.into());
        self.clocks[warp].finish(step, pc, u64::from(issue) + replaying, latency, is_far);
    }

    fn released(&mut self, release: Release) {
        if self.sample.is_some() {
            timeline::release(&mut self.clocks, release);
        }
    }
}

impl Drop for Sampler<'_> {
    fn drop(&mut self) {
        self.finish_block();
        self.survey.add_work(&self.work);
    }
}

fn is_local(access: MemoryAccess) -> bool {
    matches!(access, LocalLoad | LocalStore)
}

/// Calls `visit` for each line that a request touches, with masks of its sectors and of the lanes that touch it.
fn each_line(request: &Request, warp: u32, mut visit: impl FnMut(u64, u8, u32)) {
    /// Each word of a warp's local memory is a line, far from any that global memory has.
    const LOCAL_LINES: u64 = 1 << 60;
    let (unit, mut left) = (if is_local(request.access) { 4 } else { LINE }, request.lanes);
    while let Some(first) = each_lane(left).next() {
        let (line, mut lanes, mut sectors) = (request.addresses[first] / unit, 0, 0);
        for lane in each_lane(left).filter(|&lane| request.addresses[lane] / unit == line) {
            lanes |= 1 << lane;
            sectors |= 1 << (request.addresses[lane] % LINE / SECTOR);
        }
        left &= !lanes;
        if is_local(request.access) {
            let start = LOCAL_LINES | u64::from(warp) << 32 | line;
            (start..start + request.bytes.div_ceil(4)).for_each(|line| visit(line, WHOLE_LINE, lanes));
        } else {
            visit(line, sectors, lanes);
        }
    }
}

/// The most of some lanes that have the same address.
fn most_on_one_word(request: &Request, lanes: u32) -> u64 {
    let sharing = |lane: usize| each_lane(lanes).filter(|&it| request.addresses[it] == request.addresses[lane]).count();
    each_lane(lanes).map(sharing).max().unwrap_or(1) as u64
}
