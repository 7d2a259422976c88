//! The headers that source is compiled with.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

/// The name and the text of each file under `include/`.
pub(crate) const HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// One of our headers, and the toolkit's headers whose declarations it has.
const ALIASES: [(&str, &str); 9] = [
    (
        "cuda_runtime.h",
        "builtin_types.h channel_descriptor.h common_functions.h cuda_device_runtime_api.h cuda_occupancy.h \
         cuda_profiler_api.h cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h \
         device_double_functions.h device_functions.h device_launch_parameters.h device_types.h driver_functions.h \
         host_config.h math_functions.h sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h \
         sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h \
         sm_60_atomic_functions.h surface_functions.h surface_indirect_functions.h surface_types.h \
         texture_fetch_functions.h texture_indirect_functions.h texture_types.h",
    ),
    ("vector_types.h", "vector_functions.h"),
    ("host_defines.h", "crt/host_defines.h"),
    ("cuda.h", "cudaProfiler.h"),
    ("nvToolsExt.h", "nvToolsExtCuda.h nvToolsExtCudaRt.h nvtx3/nvToolsExt.h nvtx3/nvToolsExtCudaRt.h"),
    ("cublas.h", "cublas_api.h cublas_v2.h"),
    ("cusparse.h", "cusparse_v2.h"),
    ("curand_kernel.h", "curand_normal.h curand_uniform.h"),
    ("cooperative_groups/reduce.h", "cooperative_groups/scan.h"),
];

/// Why these headers can't be used, which including one says.
const REFUSED: [(&str, &str); 12] = [
    ("tensor cores need sm_70, and Warplift's newest card is sm_30", "mma.h"),
    ("bfloat16 needs sm_80, and Warplift's newest card is sm_30", "cuda_bf16.h"),
    ("8-bit floats need sm_89, and Warplift's newest card is sm_30", "cuda_fp8.h"),
    (
        "asynchronous copies need sm_70, and Warplift's newest card is sm_30",
        "cuda_pipeline.h cooperative_groups/memcpy_async.h",
    ),
    ("Warplift doesn't provide cuBLAS", "cublasLt.h cublasXt.h"),
    ("Warplift doesn't provide cuFFT", "cufftXt.h cufftw.h"),
    ("Warplift doesn't provide NVML", "nvml.h"),
    ("Warplift doesn't provide cuSOLVER", "cusolverDn.h cusolverSp.h cusolverRf.h"),
    ("Warplift doesn't provide NPP", "npp.h nppi.h npps.h"),
    ("Warplift doesn't provide NVRTC", "nvrtc.h"),
    ("Warplift doesn't provide nvGRAPH", "nvgraph.h"),
    ("Warplift doesn't provide cuDNN", "cudnn.h"),
];

/// The name and the text of every header.
pub(crate) fn all() -> impl Iterator<Item = (&'static str, Cow<'static, str>)> {
    let each = |names: &'static str, text: String| names.split(' ').map(move |name| (name, text.clone().into()));
    let aliases = ALIASES.into_iter().flat_map(move |(ours, names)| each(names, format!("#include <{ours}>\n")));
    let refused = REFUSED.into_iter().flat_map(move |(why, names)| each(names, format!("#error \"{why}\"\n")));
    HEADERS.iter().map(|&(name, text)| (name, text.into())).chain(aliases).chain(refused)
}

/// What stands for all the headers in a cache's key.
pub(crate) fn digest() -> [u8; 8] {
    static DIGEST: LazyLock<u64> =
        LazyLock::new(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(all().collect::<Vec<_>>()));
    DIGEST.to_le_bytes()
}

/// Writes every header under a new, private folder.
pub(crate) fn write(folder: &Path) -> io::Result<()> {
    all().try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &*text)
    })
}
