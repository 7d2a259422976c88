//! NVIDIA's numerical libraries, which we lack. A program that links one starts, and is told when it uses it.

use warplift_driver::missing::LIBRARIES;

use crate::abi::Text;
use crate::process;

fn refuse(name: &str) -> i32 {
    process::session();
    let Some(library) = LIBRARIES.iter().find(|library| name.starts_with(library.prefix)) else { return 1 };
    say_once!("{name} is not supported: Warplift doesn't provide {}", library.title);
    library.status
}

/// Each function of the stand-in that `exec` writes for those libraries comes here with its name.
#[unsafe(no_mangle)]
extern "C" fn __warpliftMissingFunction(name: Text) -> i32 {
    refuse(&name.get().unwrap_or_default())
}

/// The first calls of each library, for programs that run without `exec`.
macro_rules! stand_ins {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> i32 {
            refuse(stringify!($name))
        }
    )*};
}

stand_ins! {
    cublasInit cublasShutdown cublasGetError cublasAlloc cublasFree cublasCreate_v2 cublasDestroy_v2
    cufftPlan1d cufftPlan2d cufftPlan3d cufftPlanMany cufftCreate cufftDestroy
    curandCreateGenerator curandCreateGeneratorHost curandDestroyGenerator cusparseCreate cusparseDestroy
    cusolverDnCreate cusolverSpCreate cusolverRfCreate nvrtcCreateProgram
}
