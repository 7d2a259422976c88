//! A device's attributes, numbered as in `cudaDeviceAttr` and `CUdevice_attribute`, which agree.

use super::pinned;
use crate::{process, version};

pub(crate) const PCI_BUS: i32 = 33;

/// `None` for a number that the driver doesn't have.
pub(crate) fn get(attribute: i32, ordinal: u32) -> Option<u32> {
    let card = process::card();
    let by_generation = |values: [u32; 3]| values[card.generation() as usize];
    Some(match attribute {
        1 => card.threads_per_block,
        2..=4 => card.block[attribute as usize - 2],
        5..=7 => card.grid[attribute as usize - 5],
        8 | 81 | 97 => card.shared_memory,
        9 => card.constant_memory,
        10 => 32, // warp size
        11 => pitch(),
        12 | 82 => card.registers,
        13 => card.clock_khz,
        14 | 30 => card.texture_alignment,
        15 => copy_engines().min(1),
        16 => card.multiprocessors,
        19 => pinned::can_map().into(),
        // Concurrent kernels, unified addressing, texture gather, and L1 for local memory.
        31 | 41 | 44 | 80 => by_generation([0, 1, 1]),
        79 => by_generation([0, 1, 0]), // L1 for global memory
        PCI_BUS => process::physical_device(ordinal) + 1,
        36 => card.memory_clock_khz,
        37 => card.bus_bits,
        38 => card.l2_cache,
        39 => card.threads_per_multiprocessor,
        40 => copy_engines(),
        51 => 32, // alignment of a texture's pitch
        75 => card.sm / 10,
        76 => card.sm % 10,
        83 => by_generation([0, 0, 1]), // managed memory
        84 => (card.gpus > 1).into(),
        87 => by_generation([8, 2, 24]), // single against double precision
        // No watchdog, ECC, exclusive mode or priorities, and the first PCI device and domain.
        17 | 18 | 20 | 32 | 34 | 35 | 50 | 78 | 85 | 86 => 0,
        106 => by_generation([8, 8, 16]), // blocks in a multiprocessor
        // What came with later cards, which today's bindings ask about.
        88..=140 => 0,
        _ => by_generation(IMAGE_LIMITS.iter().find(|row| row.0.contains(&attribute))?.1),
    })
}

/// The largest pitch of a copy. Drivers up to 3.0 gave Tesla cards a small one, which programs of that time may print.
pub(crate) fn pitch() -> u32 {
    let card = process::card();
    if card.sm < 20 && version::runtime() <= 3000 { 262_144 } else { card.pitch }
}

/// It is the same on every run, and different for each card and GPU.
pub(crate) fn uuid(ordinal: u32) -> [u8; 16] {
    let mut uuid = *b"warplift        ";
    uuid[8..15].iter_mut().zip(process::card().name.bytes()).for_each(|(to, from)| *to = from);
    uuid[15] = process::physical_device(ordinal) as u8;
    uuid
}

pub(crate) fn has_surfaces() -> bool {
    within(&[(1, 55)])
}

fn copy_engines() -> u32 {
    match process::card() {
        card if card.sm == 10 => 0,
        card if card.is_fermi() && card.title.starts_with("Tesla") => 2,
        _ => 1,
    }
}

/// The limits of textures and surfaces on Tesla, Fermi and Kepler, from the programming guide's table of specifications.
#[rustfmt::skip]
const IMAGE_LIMITS: &[(&[i32], [u32; 3])] = &[
    (&[21],                 [8192, 65_536, 65_536]),   // 1D texture
    (&[22],                 [65_536; 3]),              // 2D width
    (&[23],                 [32_768, 65_535, 65_536]), // 2D height
    (&[24, 25, 26],         [2048, 2048, 4096]),       // 3D
    (&[47, 48],             [0, 0, 2048]),             // alternative 3D shape
    (&[49],                 [0, 0, 16_384]),           // its depth
    (&[27, 28, 42],         [8192, 16_384, 16_384]),   // layered sides
    (&[29, 43],             [512, 2048, 2048]),        // layers
    (&[45, 46, 52, 53],     [0, 16_384, 16_384]),      // gather and cube sides
    (&[54, 68],             [0, 2046, 2046]),          // faces of a layered cube
    (&[69],                 [1 << 27; 3]),             // linear memory
    (&[70, 71],             [65_000; 3]),              // pitched memory
    (&[72],                 [1_048_544; 3]),           // its pitch
    (&[73, 74, 77],         [8192, 16_384, 16_384]),   // mipmapped sides
    (&[55, 56, 58, 61, 63], [0, 65_536, 65_536]),      // surface widths
    (&[57, 59, 64, 66, 67], [0, 32_768, 32_768]),      // surface heights and cube sides
    (&[60, 62, 65],         [0, 2048, 2048]),          // surface depth and layers
];

/// Whether each size is within the limit that the attribute beside it gives.
pub(crate) fn within(sizes: &[(u64, i32)]) -> bool {
    sizes.iter().all(|&(size, attribute)| get(attribute, 0).is_some_and(|most| size <= most.into()))
}
