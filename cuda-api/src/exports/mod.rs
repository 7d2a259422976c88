//! Every C symbol of the library. These lists also say which functions of a static runtime are redirected, and generate
//! the documented table.

use crate::abi::{Out, Text};
use crate::calls::{Api, Driver};
use crate::error::{Error, Status};

struct Group {
    /// The subject, or for functions that we lack the reason.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the documentation needs it"))]
    title: &'static str,
    functions: &'static [(&'static str, *const ())],
}

#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp {}"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b {}"
    };
}

/// Exports each name as a jump to the function after it, which leaves the arguments as the caller set them.
macro_rules! implemented {
    ($($title:literal { $($($name:ident)|+ => $target:path,)* })*) => {
        $($($(
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            extern "C" fn $name() {
                std::arch::naked_asm!(jump!(), sym $target)
            }
        )+)*)*

        pub(super) const IMPLEMENTED: &[super::Group] = &[$(
            super::Group { title: $title, functions: &[$($((stringify!($name), $target as *const ()),)+)*] },
        )*];
    };
}

/// Exports each name as a function that says why it can't work, and fails.
macro_rules! lacking {
    ($api:ty: $($reason:path { $($name:ident)* })*) => {
        $($(
            #[unsafe(no_mangle)]
            extern "C" fn $name() -> crate::error::Status {
                super::refuse::<$api>(stringify!($name), $reason)
            }
        )*)*

        pub(super) const LACKING: &[super::Group] = &[$(
            super::Group { title: $reason, functions: &[$((stringify!($name), $name as *const ()),)*] },
        )*];
    };
}

mod driver;
mod libraries;
#[cfg(test)]
mod page;
mod runtime;

const GRAPHICS: &str = "Warplift has no OpenGL interop, nor any for EGL or VDPAU";
const NEWER: &str = "it needs a newer card than the gtx680";
const GRAPHS: &str = "Warplift has no graphs";
const PROCESSES: &str = "an emulated device belongs to one process";
const EMULATION: &str = "it is for programs built with -deviceemu, which hold no GPU code";
const UNIMPLEMENTED: &str = "it is not implemented";
const PRIVATE: &str = "it is private to NVIDIA's own libraries, such as cuBLAS, cuFFT and a static CUDA runtime that \
                       couldn't be redirected because its symbols were stripped";

fn refuse<A: Api>(name: &str, reason: &str) -> Status {
    A::call_any_time(|| {
        say_once!("{name} is not supported: {reason}");
        Err(Error::NotSupported)
    })
}

/// `cuGetProcAddress`, through which today's bindings find the form that a function has in their version of CUDA.
extern "C" fn find_function(name: Text, out: Out<u64>, version: u32) -> Status {
    Driver::call_any_time(|| {
        let name = name.get()?;
        let forms: &[&str] = match version {
            ..3020 => &[""],
            12050.. if name == "cuCtxCreate" => &["_v4"],
            11040.. if name == "cuCtxCreate" => &["_v3"],
            ..12000 if name == "cuGetProcAddress" => &[""],
            _ => &["_v2", ""],
        };
        let all = || driver::IMPLEMENTED.iter().chain(driver::LACKING).flat_map(|group| group.functions);
        let found = forms.iter().find_map(|form| all().find(|(it, _)| it.strip_prefix(&name) == Some(form)));
        out.set(found.map_or(0, |&(_, address)| address as u64))?;
        found.map(drop).ok_or(Error::InvalidSymbol)
    })
}

/// This form succeeds for a function that we lack, and says so in `result`.
extern "C" fn find_function_v2(name: Text, out: Out<u64>, version: u32, _flags: u64, result: Out<u32>) -> Status {
    let status = find_function(name, out, version);
    result.set_if_wanted((status != 0).into());
    if status == Driver::code(Error::InvalidSymbol) { 0 } else { status }
}

/// The name and the address of each of the runtime's functions.
pub(crate) fn runtime_functions() -> impl Iterator<Item = (&'static str, u64)> {
    let groups = runtime::IMPLEMENTED.iter().chain(runtime::LACKING);
    groups.flat_map(|group| group.functions).map(|&(name, address)| (name, address as u64))
}
