//! The headers that source is compiled with.

macro_rules! headers {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../include/", $name)))),*] };
}
pub(crate) const HEADERS: [(&str, &str); 6] = headers![
    "warplift_cuda.h",
    "warplift_math.h",
    "warplift_series.h",
    "warplift_texture.h",
    "warplift_host.h",
    "warplift_opencl.h"
];
/// Toolkit headers that source includes out of habit. Ours has what they would declare.
pub(crate) const EMPTY_HEADERS: [&str; 7] = [
    "cuda.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "device_launch_parameters.h",
    "device_functions.h",
    "math_functions.h",
    "vector_types.h",
];
