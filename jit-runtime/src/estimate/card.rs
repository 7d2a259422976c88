//! The cards' published rates and delays. `docs/estimates.md` names the source of each.

use crate::Profile;

/// What one launch costs before any block runs, in seconds.
pub(super) const LAUNCH: f64 = 5e-6;
/// Bytes a second between the host and a card.
pub(super) const HOST_LINK: f64 = 5e9;

pub(super) const LINE: u64 = 128;
pub(super) const SECTOR: u64 = 32;
/// Tesla's partitions take turns at this many bytes.
pub(super) const PARTITION_BYTES: u64 = 256;
/// On Tesla a transaction takes at least as long as this many bytes of a stream.
pub(super) const LEAST_TRANSACTION: u64 = 44;
/// On Tesla, how many times as long a write takes as a read.
pub(super) const WRITE_COST: f64 = 77.8 / 69.4;
/// The first-level cache of a multiprocessor.
pub(super) const L1_BYTES: u64 = 16 << 10;
pub(super) const TEXTURE_CACHE_BYTES: u64 = 8 << 10;
/// A store of part of a line takes a partition as long as this many sectors.
pub(super) const PARTIAL_STORE_SECTORS: u64 = 5;

/// Shader clocks for which one warp's instruction takes a multiprocessor's unit.
#[derive(Clone, Copy)]
pub(super) struct Intervals {
    pub issue: f64,
    /// Integer multiplications, shifts and conversions, where only some cores do them.
    pub narrow: f64,
    pub special: f64,
    pub double: f64,
    /// One pass over shared memory, or one line of the first-level cache.
    pub pass: f64,
    pub texture: f64,
}

/// Shader clocks until a result can be used.
#[derive(Clone, Copy)]
pub(super) struct Latencies {
    /// From one instruction of a warp to the next.
    pub issue: u32,
    pub arithmetic: u32,
    pub special: u32,
    pub double: u32,
    pub shared: u32,
    pub l1: u32,
    pub l2: u32,
    pub dram: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Card {
    pub profile: &'static Profile,
    pub intervals: Intervals,
    pub latencies: Latencies,
    /// The share of the pins' rate that a stream reaches.
    streaming: f64,
    /// Shader clocks in a core clock.
    pub clock_ratio: f64,
    /// Core clocks for each atomic update of one address.
    pub contended_atomic: f64,
}

impl Card {
    pub fn of(profile: &'static Profile) -> Card {
        let is_professional = profile.title.starts_with("Tesla");
        match profile.sm {
            ..20 => tesla(profile, is_professional),
            20..30 => fermi(profile, is_professional),
            30.. => kepler(profile),
        }
    }

    pub fn has_caches(&self) -> bool {
        self.profile.l2_cache != 0
    }

    /// Kepler keeps only local memory in its first-level cache.
    pub fn caches_global_loads(&self) -> bool {
        (20..30).contains(&self.profile.sm)
    }

    pub fn shader_hertz(&self) -> f64 {
        f64::from(self.profile.clock_khz) * 1e3
    }

    pub fn partitions(&self) -> u64 {
        (self.profile.bus_bits / 64).into()
    }

    /// Sectors that one partition of the second-level cache moves in a core clock. No request takes less.
    /// On Tesla only textures pass through it.
    pub fn l2_width(&self) -> u64 {
        match self.profile.sm {
            ..20 => 1,
            20..30 => 2,
            30.. => 4,
        }
    }

    /// Sectors a second.
    pub fn l2_rate(&self) -> f64 {
        (self.l2_width() * self.partitions()) as f64 * self.shader_hertz() / self.clock_ratio
    }

    /// Bytes a second.
    pub fn dram_rate(&self) -> f64 {
        2e3 * f64::from(self.profile.memory_clock_khz) * f64::from(self.profile.bus_bits / 8) * self.streaming
    }
}

fn tesla(profile: &'static Profile, is_professional: bool) -> Card {
    let (clock_ratio, texels) = if profile.sm < 12 { (1350.0 / 575.0, 2.0) } else { (1296.0 / 602.0, 8.0 / 3.0) };
    let texture = 32.0 / texels * clock_ratio;
    Card {
        profile,
        intervals: Intervals { issue: 4.0, narrow: 0.0, special: 16.0, double: 32.0, pass: 2.0, texture },
        latencies: Latencies { issue: 4, arithmetic: 24, special: 28, double: 48, shared: 24, l1: 0, l2: 0, dram: 600 },
        streaming: if is_professional { 0.76 } else { 0.85 },
        clock_ratio,
        contended_atomic: 20.0 * 9.0,
    }
}

fn fermi(profile: &'static Profile, is_professional: bool) -> Card {
    let double = if is_professional { 2.0 } else { 8.0 };
    let intervals = match profile.sm {
        20 => Intervals { issue: 1.0, narrow: 2.0, special: 8.0, double, pass: 2.0, texture: 16.0 },
        _ => Intervals { issue: 32.0 / 48.0, narrow: 2.0, special: 4.0, double, pass: 2.0, texture: 8.0 },
    };
    Card {
        profile,
        intervals,
        latencies: Latencies {
            issue: 2,
            arithmetic: 22,
            special: 28,
            double: 44,
            shared: 52,
            l1: 70,
            l2: 240,
            dram: 600,
        },
        streaming: 0.87,
        clock_ratio: 2.0,
        contended_atomic: 9.0,
    }
}

/// Its cores run at the core clock, so Fermi's delays take half as many.
fn kepler(profile: &'static Profile) -> Card {
    Card {
        profile,
        intervals: Intervals { issue: 32.0 / 168.0, narrow: 1.0, special: 1.0, double: 4.0, pass: 1.0, texture: 2.0 },
        latencies: Latencies {
            issue: 1,
            arithmetic: 11,
            special: 14,
            double: 22,
            shared: 26,
            l1: 35,
            l2: 120,
            dram: 300,
        },
        streaming: 0.79,
        clock_ratio: 1.0,
        contended_atomic: 1.0,
    }
}
