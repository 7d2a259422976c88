//! Embeds the shared library in a crate that depends on it.
//!
//! `cargo install` delivers only executables, so `warplift` must carry the library. Artifact dependencies need nightly,
//! and a nested build would compile Cranelift twice. But Cargo builds an ordinary dependency's `cdylib` beside its
//! `rlib`, and names the `rlib` on the compiler's command line, which a procedural macro can read.

use std::path::PathBuf;

use proc_macro::TokenStream;

/// The library's file, as a `&'static [u8]`. It is empty under `cargo check`, `clippy` and `doc`, which don't build it.
#[proc_macro]
pub fn library(_: TokenStream) -> TokenStream {
    let code = match dependency() {
        Some(path) if path.extension().is_some_and(|extension| extension == "rlib") => {
            format!("::core::include_bytes!({:?})", path.with_extension("so"))
        }
        _ => "&[]".to_owned(),
    };
    code.parse().expect("both forms are expressions")
}

/// The path in `--extern warplift_library=PATH`.
fn dependency() -> Option<PathBuf> {
    let words = std::env::args_os().filter_map(|word| word.into_string().ok());
    // Cargo moves a command line that is too long into a file, one argument a line.
    let mut words = words.flat_map(|word| match word.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
        _ => vec![word],
    });
    words.find_map(|word| std::path::absolute(word.strip_prefix("warplift_library=")?).ok())
}
