//! `cudaDeviceProp`, whose fields moved from version to version, and the driver's `CUdevprop`.

use std::ops::Range;

use super::device::ordinal;
use super::{Api, Driver, Runtime};
use crate::abi::{Out, Pointer};
use crate::error::Status;
use crate::model::attribute;
use crate::{process, version};

enum Fields {
    /// An `int` for each of these attributes.
    Ints(&'static [i32]),
    /// A `size_t` for this one.
    Size(i32),
}
use Fields::{Ints, Size};

const ALWAYS: Range<u32> = since(0);

const fn since(version: u32) -> Range<u32> {
    version..u32::MAX
}

/// What follows `name` and `totalGlobalMem`, and the versions that have it.
#[rustfmt::skip]
const LAYOUT: &[(Range<u32>, Fields)] = &[
    (ALWAYS,      Size(8)),                          // sharedMemPerBlock
    (ALWAYS,      Ints(&[12, 10])),                  // regsPerBlock, warpSize
    (ALWAYS,      Size(11)),                         // memPitch
    (ALWAYS,      Ints(&[1, 2, 3, 4, 5, 6, 7, 13])), // maxThreadsPerBlock to clockRate
    (ALWAYS,      Size(9)),                          // totalConstMem
    (ALWAYS,      Ints(&[75, 76])),                  // major, minor
    (ALWAYS,      Size(14)),                         // textureAlignment
    (since(4010), Size(51)),                         // texturePitchAlignment
    (ALWAYS,      Ints(&[15, 16, 17, 18, 19, 20])),  // deviceOverlap to computeMode
    (since(3000), Ints(&[21])),                      // maxTexture1D
    (since(5000), Ints(&[77])),                      // maxTexture1DMipmap
    (since(4010), Ints(&[69])),                      // maxTexture1DLinear
    (since(3000), Ints(&[22, 23])),                  // maxTexture2D
    (since(5000), Ints(&[73, 74])),                  // maxTexture2DMipmap
    (since(4010), Ints(&[70, 71, 72, 45, 46])),      // maxTexture2DLinear, maxTexture2DGather
    (since(3000), Ints(&[24, 25, 26])),              // maxTexture3D
    (since(5050), Ints(&[47, 48, 49])),              // maxTexture3DAlt
    (since(4010), Ints(&[52])),                      // maxTextureCubemap
    (since(4000), Ints(&[42, 43])),                  // maxTexture1DLayered
    (since(3000), Ints(&[27, 28, 29])),              // maxTexture2DLayered
    (3000..4000,  Ints(&[31])),                      // concurrentKernels in 3.0, padding in 3.1 and 3.2
    (since(4010), Ints(&[53, 54])),                  // maxTextureCubemapLayered
    (since(4010), Ints(&[55, 56, 57, 58, 59, 60])),  // maxSurface1D to maxSurface3D
    (since(4010), Ints(&[61, 62, 63, 64, 65])),      // layered surfaces
    (since(4010), Ints(&[66, 67, 68])),              // cubemap surfaces
    (since(3010), Size(30)),                         // surfaceAlignment
    (since(3010), Ints(&[31, 32, 33, 34])),          // concurrentKernels to pciDeviceID
    (since(4000), Ints(&[50])),                      // pciDomainID
    (since(3020), Ints(&[35])),                      // tccDriver
    (since(4000), Ints(&[40, 41, 36, 37, 38, 39])),  // asyncEngineCount to maxThreadsPerMultiProcessor
    (since(5050), Ints(&[78])),                      // streamPrioritiesSupported
    (since(6000), Ints(&[79, 80])),                  // globalL1CacheSupported, localL1CacheSupported
    (since(6000), Size(81)),                         // sharedMemPerMultiprocessor
    (since(6000), Ints(&[82, 83, 84, 85])),          // regsPerMultiprocessor to multiGpuBoardGroupID
    (since(8000), Ints(&[86, 87, 88, 89])),          // hostNativeAtomicSupported to concurrentManagedAccess
    (since(9000), Ints(&[90, 91, 95, 96])),          // computePreemptionSupported to cooperativeMultiDeviceLaunch
    (since(9000), Size(97)),                         // sharedMemPerBlockOptin
    (since(9020), Ints(&[100, 101])),                // pageableMemoryAccessUsesHostPageTables and the last
];

fn encode(version: u32, name: &str, uuid: [u8; 16], memory: u64, attribute: impl Fn(i32) -> u32) -> Vec<u8> {
    let mut bytes = name.as_bytes().to_vec();
    bytes.resize(256, 0);
    if version >= 10000 {
        // Zeros follow for `luid` and its mask, which are Windows's.
        bytes.extend(uuid.into_iter().chain([0; 16]));
    }
    bytes.extend(memory.to_le_bytes());
    for (_, fields) in LAYOUT.iter().filter(|(versions, _)| versions.contains(&version)) {
        match fields {
            Ints(attributes) => bytes.extend(attributes.iter().flat_map(|&it| attribute(it).to_le_bytes())),
            Size(it) => {
                bytes.resize(bytes.len().next_multiple_of(8), 0);
                bytes.extend(u64::from(attribute(*it)).to_le_bytes());
            }
        }
    }
    // Reserved words brought the early structures to at least this size.
    bytes.resize(if version < 4000 { 512 } else { bytes.len().next_multiple_of(8) }, 0);
    bytes
}

pub(crate) extern "C" fn runtime(mut out: Pointer, device: i32) -> Status {
    Runtime::call(|| {
        let (ordinal, card) = (ordinal(device)?, process::card());
        let value = |it| attribute::get(it, ordinal).unwrap_or(0);
        let bytes = encode(version::runtime(), card.title, attribute::uuid(ordinal), card.memory, value);
        out.bytes_mut(bytes.len() as u64)?.copy_from_slice(&bytes);
        Ok(())
    })
}

pub(crate) extern "C" fn driver(out: Out<[u32; 14]>, device: i32) -> Status {
    Driver::call(|| {
        let ordinal = ordinal(device)?;
        out.set([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14].map(|it| attribute::get(it, ordinal).unwrap_or(0)))
    })
}

/// A card's GPUs are all alike, so the first matches as well as any.
pub(crate) extern "C" fn choose(out: Out<u32>, wanted: Pointer) -> Status {
    Runtime::call(|| wanted.bytes(1).and_then(|_| out.set(ordinal(0)?)))
}

#[cfg(test)]
mod tests {
    use super::encode;

    /// The offsets of multiProcessorCount, maxTexture2D, maxTexture3D and pciBusID in NVIDIA's headers and programs.
    #[test]
    fn each_version_has_its_own_layout() {
        let known = [
            (3020, 512, [348, 372, 380, 424]),
            (4000, 472, [348, 372, 380, 432]),
            (4020, 568, [356, 384, 412, 528]),
            (5000, 584, [356, 388, 424, 544]),
            (5050, 600, [356, 388, 424, 552]),
            (7000, 632, [356, 388, 424, 552]),
            (8000, 648, [356, 388, 424, 552]),
            (9000, 672, [356, 388, 424, 552]),
            (9020, 680, [356, 388, 424, 552]),
            (10020, 712, [388, 420, 456, 584]),
        ];
        for (version, size, offsets) in known {
            let bytes = encode(version, "card", [0; 16], 1, |attribute| attribute as u32);
            assert_eq!(bytes.len(), size, "{version}");
            assert_eq!(offsets.map(|offset| bytes[offset]), [16, 22, 24, 33], "{version}");
            let major = if version < 10000 { 328 } else { 360 };
            assert_eq!([bytes[major], bytes[major + 4]], [75, 76], "{version}");
        }
    }
}
