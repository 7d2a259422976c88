//! From what the sampled blocks moved, each alone, to what a launch asks of memory.

use super::launch::{Findings, Grid, Survey};
use super::work::{Fetched, Sample, Stream};
use ahash::AHashMap;
use std::collections::BTreeMap;

/// With fewer neighbouring blocks than this, and not all that run together, crowding of a partition can't be told.
const CROWD: u64 = 24;

/// Bytes to and from memory, as if all had gone at the rate of a stream.
pub(super) fn dram_bytes(survey: &Survey, found: &Findings) -> f64 {
    let scale = survey.grid.blocks as f64 / found.samples.len() as f64;
    let textures = texels(survey, &found.samples, scale);
    if survey.card.has_caches() {
        return textures + past_the_caches(survey, &found.samples, scale);
    }
    let bytes = found.work.iter().map(|work| work.dram_bytes).sum::<u64>() as f64 * scale;
    textures + bytes * crowding(&found.samples, survey.grid, survey.card.partitions())
}

/// Each part of an image moves once, since neighbours find it in the second-level cache. Scattered fetches find it there
/// only in proportion to the image's size.
fn texels(survey: &Survey, samples: &[Sample], scale: f64) -> f64 {
    let mut totals: BTreeMap<Stream, Fetched> = BTreeMap::new();
    for (image, fetched) in samples.iter().flat_map(|sample| &sample.images) {
        let total = totals.entry(*image).or_default();
        total.all += fetched.all;
        total.scattered += fetched.scattered;
    }
    let bytes = |(image, total): (&Stream, &Fetched)| {
        let size = image.size as f64;
        let missing = (1.0 - f64::from(survey.card.profile.l2_cache) / size).max(0.0);
        (total.all as f64 * scale).min(size) + (total.scattered as f64 * scale - size).max(0.0) * missing
    };
    totals.iter().map(bytes).sum()
}

#[derive(Default)]
struct Total {
    first: f64,
    again: f64,
    /// Pairs of neighbouring blocks, and those that touched the same lines.
    pairs: u32,
    sharing: u32,
}

/// Blocks that want more bytes of a buffer than it has must share them. Neighbours run together, so what they share
/// is still in the cache. Anything else is there in proportion to the buffer's size.
fn past_the_caches(survey: &Survey, samples: &[Sample], scale: f64) -> f64 {
    let mut totals: BTreeMap<Stream, Total> = BTreeMap::new();
    for (index, sample) in samples.iter().enumerate() {
        let neighbour = samples[..index].last().filter(|before| before.number + 1 == sample.number);
        for (stream, moved) in &sample.streams {
            let total = totals.entry(*stream).or_default();
            total.first += moved.first as f64 * scale;
            total.again += moved.again as f64 * scale;
            if let Some(before) = neighbour.and_then(|before| before.streams.get(stream)) {
                let shared = moved.lines.iter().filter(|line| before.lines.contains(line)).count();
                total.pairs += 1;
                total.sharing += u32::from(8 * shared >= moved.lines.len());
            }
        }
    }
    let bytes = |(stream, total): (&Stream, &Total)| {
        let resident_share = survey.grid.resident() as f64 / survey.grid.blocks as f64;
        let size = if stream.size == 0 { total.first * resident_share } else { stream.size as f64 };
        let missing = (1.0 - f64::from(survey.card.profile.l2_cache) / size).max(0.0);
        let is_shared_by_neighbours = stream.size == 0 || 2 * total.sharing > total.pairs;
        let shared = if is_shared_by_neighbours { 0.0 } else { (total.first - size).max(0.0) };
        total.first.min(size) + (shared + total.again) * missing
    };
    totals.iter().map(bytes).sum()
}

/// How many times its share the busiest of Tesla's partitions moves, among blocks that run together.
fn crowding(samples: &[Sample], grid: Grid, partitions: u64) -> f64 {
    let stretches = samples.chunk_by(|a, b| a.number + 1 == b.number);
    let together = stretches.flat_map(|stretch| stretch.chunks(grid.resident() as usize));
    let (mut busiest, mut all) = (0, 0);
    for blocks in together.filter(|blocks| blocks.len() as u64 >= CROWD.min(grid.resident())) {
        let each: [u64; 8] = std::array::from_fn(|index| blocks.iter().map(|block| block.partitions[index]).sum());
        busiest += each.into_iter().fold(0, u64::max);
        all += each.into_iter().sum::<u64>();
    }
    if all == 0 { 1.0 } else { (busiest * partitions) as f64 / all as f64 }
}

/// The most atomic updates of one line that must follow one another. A line that only one of several sampled blocks
/// updates is taken to be that block's own.
pub(super) fn contended_updates(samples: &[Sample], grid: Grid) -> f64 {
    let mut lines: AHashMap<u64, (u64, usize)> = AHashMap::new();
    for (&line, &updates) in samples.iter().flat_map(|sample| &sample.contended) {
        let (sum, blocks) = lines.entry(line).or_default();
        (*sum, *blocks) = (*sum + updates, *blocks + 1);
    }
    let scale = grid.blocks as f64 / samples.len() as f64;
    let is_common = |blocks: usize| blocks > 2 || blocks == samples.len();
    lines.values().map(|&(sum, blocks)| sum as f64 * if is_common(blocks) { scale } else { 1.0 }).fold(0.0, f64::max)
}
