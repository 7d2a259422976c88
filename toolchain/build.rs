//! Lists every file under `include/`, for `headers.rs` to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { files.extend(files_under(&path)?) } else { files.push(path) }
    }
    files.sort();
    Ok(files)
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include");
    let row = |path: &PathBuf| {
        let name = path.strip_prefix("include").unwrap_or(path).to_string_lossy().replace('\\', "/");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/include/\", {name:?}))),\n")
    };
    let rows: String = files_under(Path::new("include"))?.iter().map(row).collect();
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("headers.rs");
    fs::write(output, format!("&[\n{rows}]"))
}
