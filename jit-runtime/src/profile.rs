//! The cards that can be emulated, and their limits.

use warplift_decoder::Generation;
use warplift_decoder::specs::Abi;

/// One model of card. Figures are for each of its GPUs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// What `--device` calls it.
    pub name: &'static str,
    /// What NVIDIA's driver calls it.
    pub title: &'static str,
    /// GPUs on the card.
    pub gpus: u32,
    /// The compute capability, as in `sm_13`.
    pub sm: u32,
    /// Multiprocessors.
    pub multiprocessors: u32,
    /// Scalar cores in a multiprocessor.
    pub cores_per_multiprocessor: u32,
    /// Bytes of device memory.
    pub memory: u64,
    /// The cores' clock.
    pub clock_khz: u32,
    /// The memory's clock.
    pub memory_clock_khz: u32,
    /// The width of the memory bus.
    pub bus_bits: u32,
    /// Bytes of second-level cache.
    pub l2_cache: u32,
    /// Bytes of constant cache in a multiprocessor.
    pub constant_cache: u32,
    /// Bytes of texture cache in a multiprocessor.
    pub texture_cache: u32,
    /// Bytes of constant memory.
    pub constant_memory: u32,
    /// Bytes of shared memory in a multiprocessor, and so the most for a block.
    pub shared_memory: u32,
    /// The most bytes of local memory for a thread.
    pub local_memory: u32,
    /// The most bytes of kernel parameters.
    pub parameter_bytes: u32,
    /// Registers in a multiprocessor, and so the most for a block.
    pub registers: u32,
    /// The most threads in a block.
    pub threads_per_block: u32,
    /// The most threads resident on a multiprocessor.
    pub threads_per_multiprocessor: u32,
    /// The most blocks resident on a multiprocessor.
    pub blocks_per_multiprocessor: u32,
    /// The longest sides of a block.
    pub block: [u32; 3],
    /// The longest sides of a grid.
    pub grid: [u32; 3],
    /// The largest pitch of a copy, in bytes.
    pub pitch: u32,
    /// The alignment of textures, and of every allocation.
    pub texture_alignment: u32,
}

const MIB: u64 = 1 << 20;

const G80: Profile = Profile {
    name: "8800gtx",
    title: "GeForce 8800 GTX",
    gpus: 1,
    sm: 10,
    multiprocessors: 16,
    cores_per_multiprocessor: 8,
    memory: 768 * MIB,
    clock_khz: 1_350_000,
    memory_clock_khz: 900_000,
    bus_bits: 384,
    l2_cache: 0,
    constant_cache: 8192,
    texture_cache: 8192,
    constant_memory: 65_536,
    shared_memory: 16_384,
    local_memory: 16_384,
    parameter_bytes: 256,
    registers: 8192,
    threads_per_block: 512,
    threads_per_multiprocessor: 768,
    blocks_per_multiprocessor: 8,
    block: [512, 512, 64],
    grid: [65_535, 65_535, 1],
    pitch: 2_147_483_647,
    texture_alignment: 256,
};

const GT200: Profile = Profile {
    name: "gtx280",
    title: "GeForce GTX 280",
    sm: 13,
    multiprocessors: 30,
    memory: 1024 * MIB,
    clock_khz: 1_296_000,
    memory_clock_khz: 1_107_000,
    bus_bits: 512,
    registers: 16_384,
    threads_per_multiprocessor: 1024,
    ..G80
};

const C1060: Profile =
    Profile { name: "c1060", title: "Tesla C1060", memory: 4_294_770_688, memory_clock_khz: 800_000, ..GT200 };

const GF100: Profile = Profile {
    name: "gtx480",
    title: "GeForce GTX 480",
    sm: 20,
    multiprocessors: 15,
    cores_per_multiprocessor: 32,
    memory: 1536 * MIB,
    clock_khz: 1_401_000,
    memory_clock_khz: 1_848_000,
    bus_bits: 384,
    l2_cache: 786_432,
    texture_cache: 12_288,
    shared_memory: 49_152,
    local_memory: 524_288,
    parameter_bytes: 4096,
    registers: 32_768,
    threads_per_block: 1024,
    threads_per_multiprocessor: 1536,
    block: [1024, 1024, 64],
    grid: [65_535; 3],
    texture_alignment: 512,
    ..G80
};

const GK104: Profile = Profile {
    name: "gtx680",
    title: "GeForce GTX 680",
    sm: 30,
    multiprocessors: 8,
    cores_per_multiprocessor: 192,
    memory: 2048 * MIB,
    clock_khz: 1_058_500,
    memory_clock_khz: 3_004_000,
    bus_bits: 256,
    l2_cache: 524_288,
    texture_cache: 49_152,
    registers: 65_536,
    threads_per_multiprocessor: 2048,
    blocks_per_multiprocessor: 16,
    grid: [2_147_483_647, 65_535, 65_535],
    ..GF100
};

#[rustfmt::skip]
static PROFILES: [Profile; 13] = [
    G80,
    Profile { name: "9600gso", title: "GeForce 9600 GSO", sm: 11, multiprocessors: 12, memory: 384 * MIB,
        clock_khz: 1_375_000, memory_clock_khz: 800_000, bus_bits: 192, ..G80 },
    GT200,
    Profile { name: "gtx295", title: "GeForce GTX 295", gpus: 2, memory: 938_803_200, clock_khz: 1_242_000,
        memory_clock_khz: 999_000, bus_bits: 448, ..GT200 },
    C1060,
    Profile { name: "s1070", gpus: 4, ..C1060 },
    Profile { name: "gtx460", title: "GeForce GTX 460", sm: 21, multiprocessors: 7, cores_per_multiprocessor: 48,
        memory: 1024 * MIB, clock_khz: 1_350_000, memory_clock_khz: 1_800_000, bus_bits: 256, l2_cache: 524_288,
        ..GF100 },
    Profile { name: "gtx470", title: "GeForce GTX 470", multiprocessors: 14, memory: 1280 * MIB,
        clock_khz: 1_215_000, memory_clock_khz: 1_674_000, bus_bits: 320, l2_cache: 655_360, ..GF100 },
    GF100,
    Profile { name: "gtx580", title: "GeForce GTX 580", multiprocessors: 16, clock_khz: 1_544_000,
        memory_clock_khz: 2_004_000, ..GF100 },
    Profile { name: "gtx590", title: "GeForce GTX 590", gpus: 2, multiprocessors: 16, clock_khz: 1_215_000,
        memory_clock_khz: 1_707_000, ..GF100 },
    Profile { name: "c2050", title: "Tesla C2050", multiprocessors: 14, memory: 3072 * MIB, clock_khz: 1_147_000,
        memory_clock_khz: 1_500_000, ..GF100 },
    GK104,
];

impl Profile {
    /// Every card, oldest first.
    pub fn all() -> &'static [Profile] {
        &PROFILES
    }

    /// The card that `--device` calls `name`.
    pub fn named(name: &str) -> Option<&'static Profile> {
        PROFILES.iter().find(|profile| profile.name.eq_ignore_ascii_case(name))
    }

    /// The card that suits code for `sm` when none is asked for.
    pub fn default_for(sm: u32) -> &'static Profile {
        match sm {
            ..20 => &GT200,
            20..30 => &GF100,
            30.. => &GK104,
        }
    }

    /// This card, and then the usual one of each later generation.
    #[doc(hidden)]
    pub fn and_later(&'static self) -> impl Iterator<Item = &'static Profile> {
        std::iter::once(self).chain([&GF100, &GK104].into_iter().filter(|card| card.generation() > self.generation()))
    }

    /// Whether it takes a launch of this shape.
    #[doc(hidden)]
    pub fn admits(&self, grid: [u32; 3], block: [u32; 3]) -> bool {
        let sides_fit = (0..3).all(|axis| grid[axis] <= self.grid[axis] && block[axis] <= self.block[axis]);
        sides_fit && block.iter().product::<u32>() <= self.threads_per_block
    }

    /// Whether it is a Fermi card.
    pub fn is_fermi(&self) -> bool {
        self.generation() == Generation::Fermi
    }

    /// Its instruction set.
    #[doc(hidden)]
    pub fn generation(&self) -> Generation {
        Generation::from_sm(self.sm).expect("every card is of a known generation")
    }

    /// What its code takes for granted.
    #[doc(hidden)]
    pub fn abi(&self) -> &'static Abi {
        self.generation().abi()
    }

    /// Whether it runs machine code for `sm`. Fermi's two versions share their instructions.
    pub fn runs(&self, sm: u32) -> bool {
        sm / 10 == self.sm / 10 && (self.is_fermi() || sm <= self.sm)
    }

    /// The registers that a multiprocessor sets aside for a block.
    pub fn block_registers(&self, threads: u32, registers_per_thread: u32) -> u64 {
        let (warps, per_warp) = (u64::from(threads.div_ceil(32)), u64::from(registers_per_thread) * 32);
        match self.sm {
            ..12 => (warps.next_multiple_of(2) * per_warp).next_multiple_of(256),
            12..20 => (warps.next_multiple_of(2) * per_warp).next_multiple_of(512),
            20..30 if matches!(registers_per_thread, 21 | 22 | 29 | 30 | 37 | 38 | 45 | 46) => {
                warps.next_multiple_of(2) * per_warp.next_multiple_of(128)
            }
            20..30 => warps.next_multiple_of(2) * per_warp.next_multiple_of(64),
            30.. => warps.next_multiple_of(4) * per_warp.next_multiple_of(256),
        }
    }

    /// How many such blocks a multiprocessor holds at once, by the rules of NVIDIA's occupancy calculator.
    pub fn resident_blocks(&self, threads: u32, registers_per_thread: u32, shared_bytes: u32) -> u32 {
        if threads == 0 || threads > self.threads_per_block {
            return 0;
        }
        let warps = threads.div_ceil(32);
        let fitting = |room: u32, each: u64| u64::from(room).checked_div(each).map_or(u32::MAX, |count| count as u32);
        let (by_registers, shared_unit) = match self.generation() {
            Generation::Tesla => (fitting(self.registers, self.block_registers(threads, registers_per_thread)), 512),
            // Each of the two schedulers has half of the register file.
            Generation::Fermi => {
                (fitting(self.registers, self.block_registers(64, registers_per_thread)).saturating_mul(2) / warps, 128)
            }
            // Each of four has a quarter.
            Generation::Kepler => {
                let sets_of_four = fitting(self.registers, self.block_registers(4 * 32, registers_per_thread));
                (sets_of_four.saturating_mul(4) / warps, 256)
            }
        };
        let shared = u64::from(shared_bytes).next_multiple_of(shared_unit);
        let by_warps = self.threads_per_multiprocessor / 32 / warps;
        self.blocks_per_multiprocessor.min(by_warps).min(by_registers).min(fitting(self.shared_memory, shared))
    }

    /// A card for which `fits` holds, of this one's generation if there is such a card.
    pub(crate) fn alternative(&self, fits: impl Fn(&Profile) -> bool) -> Option<&'static Profile> {
        PROFILES.iter().filter(|other| fits(other)).min_by_key(|other| other.generation() != self.generation())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are those of NVIDIA's occupancy calculator.
    #[test]
    fn fermi_sets_registers_aside_for_pairs_of_warps() {
        for (registers, most) in [(40, 768), (44, 704), (48, 640), (52, 576), (58, 512), (37, 768), (45, 640)] {
            let fits = |threads| GF100.block_registers(threads, registers) <= GF100.registers.into();
            assert!(fits(most) && !fits(most + 1), "{registers}");
        }
        assert_eq!([20, 21, 22].map(|registers| GF100.resident_blocks(256, registers, 0)), [6, 5, 5]);
        assert_eq!([28, 29].map(|registers| GF100.resident_blocks(544, registers, 0)), [2, 1]);
    }

    #[test]
    fn registers_and_shared_memory_limit_occupancy() {
        assert_eq!(GT200.resident_blocks(512, 16, 0), 2);
        assert_eq!(GT200.resident_blocks(512, 17, 0), 1);
        assert_eq!(G80.resident_blocks(128, 12, 0), 5);
        assert_eq!(G80.resident_blocks(256, 12, 0), 2);
        assert_eq!(GF100.resident_blocks(512, 32, 0), 2);
        assert_eq!(GF100.resident_blocks(512, 33, 0), 1);
        assert_eq!(GF100.resident_blocks(64, 0, 20_000), 2);
        assert_eq!(GK104.resident_blocks(256, 32, 0), 8);
        assert_eq!(GK104.resident_blocks(256, 33, 0), 6);
        assert_eq!(GK104.resident_blocks(32, 8, 0), 16);
    }
}
