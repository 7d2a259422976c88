//! What people need to see inside generated code: listings, and names for `perf`.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use warplift_translator::ir::Program;
use warplift_translator::jit::{CompileError, Compiled, Request};

/// Writes a kernel's warp IR, and what was made of it, to the next numbered file in a folder.
pub(super) fn dump(
    folder: &Path,
    kernel: &str,
    program: &Program,
    request: &Request,
    compiled: &Result<Compiled, CompileError>,
) {
    static DUMPED: AtomicU32 = AtomicU32::new(0);
    let name: String = kernel.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(80).collect();
    let path = folder.join(format!("{:03}-{name}.txt", DUMPED.fetch_add(1, Ordering::Relaxed)));
    let mut text = format!("; {kernel}\n; {request:?}\n\n{program}\n");
    let _ = match compiled {
        Ok(compiled) => write!(text, "{}", compiled.listing.as_ref().map(ToString::to_string).unwrap_or_default()),
        Err(error) => writeln!(text, "; left to the interpreter: {error}"),
    };
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut file = warplift_storage::draft_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let Ok(compiled) = compiled {
            let mut code = warplift_storage::draft_in(folder)?;
            code.write_all(&compiled.code)?;
            code.persist(path.with_extension("bin"))?;
        }
        Ok(file.persist(&path).map(drop)?)
    };
    if let Err(error) = write() {
        eprintln!("warning: {}: {error}", path.display());
    }
}

/// Adds a line to the file in which `perf` looks up generated code.
pub(super) fn tell_perf(name: &str, code: &[u8]) {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {:x} kernel {}\n", code.as_ptr().addr(), code.len(), name.replace('\n', " "));
    let file = std::fs::OpenOptions::new().create(true).append(true).open(&path);
    if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
        eprintln!("warning: {path}: {error}");
    }
}
