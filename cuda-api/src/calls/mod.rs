//! The exported functions, by subject. Those that the two interfaces have in common are generic over [`Api`].

/// Defines a function whose last argument is a stream, and under the first name the same with the default stream.
macro_rules! with_blocking_form {
    ($blocking:ident: fn $name:ident $(<$word:ident>)? ($($arg:ident: $type:ty),*; $stream:ident) $body:block) => {
        pub(crate) extern "C" fn $name $(<$word: Word>)? ($($arg: $type,)* $stream: Handle) -> Status $body

        pub(crate) extern "C" fn $blocking $(<$word: Word>)? ($($arg: $type),*) -> Status {
            $name $(::<$word>)? ($($arg,)* Handle::NULL)
        }
    };
}

pub(crate) mod array;
pub(crate) mod compile;
pub(crate) mod context;
pub(crate) mod copy;
pub(crate) mod device;
pub(crate) mod driver_copy;
pub(crate) mod driver_launch;
pub(crate) mod driver_texture;
pub(crate) mod errors;
pub(crate) mod event;
pub(crate) mod launch;
pub(crate) mod managed;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod object;
pub(crate) mod pinned;
pub(crate) mod pointer;
pub(crate) mod properties;
pub(crate) mod register;
pub(crate) mod stream;
pub(crate) mod texture;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result, Status, require};
use crate::model::context::Context;
use crate::model::thread;
use crate::{process, version};

/// One of CUDA's two interfaces.
pub(crate) trait Api {
    /// Fails if the interface can't be used yet.
    fn ready() -> Result<()>;

    /// The context that calls work in.
    fn context() -> Result<Arc<Context>>;

    fn code(error: Error) -> Status;

    /// Notes that a call failed.
    fn record(_error: Error) {}

    /// Runs the body of a function. A panic must not unwind into C, so it becomes an unknown error.
    fn call(body: impl FnOnce() -> Result<()>) -> Status {
        Self::call_any_time(|| {
            if process::is_forked() {
                say_once!("a process that was forked after CUDA had started can't use it; fork first, or use exec");
                return Err(Error::NotInitialized);
            }
            Self::ready().and_then(|()| body())
        })
    }

    /// For the few functions that work before `cuInit`.
    fn call_any_time(body: impl FnOnce() -> Result<()>) -> Status {
        process::session();
        let result =
            warplift_jit_runtime::with_stack(|| catch_unwind(AssertUnwindSafe(body))).unwrap_or(Err(Error::Unknown));
        result.inspect_err(|&error| Self::record(error)).map_or_else(Self::code, |()| 0)
    }

    /// Runs the body of a function that needs the context.
    fn in_context(body: impl FnOnce(&Arc<Context>) -> Result<()>) -> Status {
        Self::call(|| body(&Self::context()?))
    }
}

/// The functions that start with `cuda`.
pub(crate) struct Runtime;

impl Api for Runtime {
    fn ready() -> Result<()> {
        DRIVER_READY.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn context() -> Result<Arc<Context>> {
        thread::runtime_context().inspect(|context| context.serves_runtime.store(true, Ordering::Relaxed))
    }

    fn code(error: Error) -> Status {
        error.runtime_code_for(version::runtime())
    }

    fn record(error: Error) {
        thread::with(|thread| thread.last_error = Some(error));
    }
}

/// The functions that start with `cu`.
pub(crate) struct Driver;

/// Set by `cuInit`, or by any use of the runtime, which would have called it.
static DRIVER_READY: AtomicBool = AtomicBool::new(false);

impl Api for Driver {
    fn ready() -> Result<()> {
        require(DRIVER_READY.load(Ordering::Relaxed), Error::NotInitialized)
    }

    fn context() -> Result<Arc<Context>> {
        thread::current()
    }

    fn code(error: Error) -> Status {
        error.driver_code()
    }
}
