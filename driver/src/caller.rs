//! Finds the place in a program that has called us, so that reports can name it.

use warplift_jit_runtime::{CallSite, Device};

/// If any check is on, notes where the program is making a buffer with `call`.
pub fn note_maker(device: &mut Device, address: u64, call: &str) {
    if let Some((source, text)) = device.options().checks.any().then(platform::caller).flatten() {
        device.set_maker(address, CallSite::new(call.to_owned(), source, text));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod platform {
    pub(super) fn caller() -> Option<(String, Option<String>)> {
        None
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod platform {
    use std::collections::BTreeMap;
    use std::ffi::{CStr, OsStr, c_void};
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};
    use std::sync::Mutex;

    use warplift_jit_runtime::source_line;
    use warplift_loader::HostFile;

    use crate::{lock, process};

    const MOST_FRAMES: usize = 32;

    /// The file that an address of code was loaded from, and where that was put.
    fn library_of(address: *const c_void) -> Option<(usize, PathBuf)> {
        // SAFETY: the struct is plain pointers, and on success its name is a C string that outlives this call.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut found) != 0 && !found.dli_fname.is_null()).then_some(())?;
            Some((found.dli_fbase.addr(), OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into()))
        }
    }

    /// The first call in the program's own code, past ours and past wrappers such as the template for `cudaMalloc`.
    /// Gives its place and its text.
    pub(super) fn caller() -> Option<(String, Option<String>)> {
        /// Each is read once, and kept while the program runs.
        static FILES: Mutex<BTreeMap<usize, Option<HostFile<'static>>>> = Mutex::new(BTreeMap::new());
        let mut returns = [std::ptr::null_mut(); MOST_FRAMES];
        // SAFETY: there is room for that many.
        let count = unsafe { libc::backtrace(returns.as_mut_ptr(), MOST_FRAMES as i32) } as usize;
        // SAFETY: it has no requirements.
        let program = library_of(unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void)?.0;
        let (ours, mut files) = (library_of(caller as *const c_void)?.0, lock(&FILES));
        returns[..count].iter().find_map(|&address| {
            let (base, path) = library_of(address).filter(|(base, _)| *base != ours)?;
            let path = if base == program { std::env::current_exe().ok()? } else { path };
            // The call is the instruction before the one that it returns to.
            let offset = (address.addr() - base - 1) as u64;
            let calls = files
                .entry(base)
                .or_insert_with(|| HostFile::parse(std::fs::read(&path).ok()?.leak()))
                .as_mut()
                .map(|it| it.calls_at(offset));
            match calls.filter(|calls| !calls.is_empty()) {
                Some(calls) => calls.into_iter().find(|call| !is_wrapper(&call.function)).map(|call| match call.line {
                    Some((file, line)) => {
                        (format!("{}:{line}", shortened(&file)), source_line(&process::source_folders(), &file, line))
                    }
                    None => (format!("{}()", call.function), None),
                }),
                None => Some((format!("{}+{offset:#x}", path.file_name()?.display()), None)),
            }
        })
    }

    fn is_wrapper(function: &str) -> bool {
        ["cudaMalloc", "cudaHostAlloc", "cuMemAlloc", "cl::Buffer"].iter().any(|name| function.starts_with(name))
    }

    /// A file under the working directory, as the user would write it.
    fn shortened(file: &str) -> String {
        let (file, here) = (Path::new(file), std::env::current_dir().unwrap_or_default());
        file.strip_prefix(here).or_else(|_| file.strip_prefix(".")).unwrap_or(file).display().to_string()
    }
}
