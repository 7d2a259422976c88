//! Generates `docs/cuda-functions.md` from the lists of exports.

use std::fmt::Write;

use super::{Group, driver, runtime};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/cuda-functions.md");

const HEAD: &str = "\
# CUDA functions

These are the functions that [`warplift exec`](exec.md) gives a program. One that isn't supported still links. Its first
call prints its name and the reason, and every call returns `cudaErrorNotSupported` or `CUDA_ERROR_NOT_SUPPORTED`
(`cudaErrorUnknown` before CUDA 5.0). Forms that end in `_v2`, `_v3`, `_ptds` or `_ptsz` are exported wherever CUDA 10.2
has them, and aren't listed.

<!-- Generated from cuda-api/src/exports. To refresh it: WARPLIFT_BLESS=1 cargo test -p warplift-cuda-api -->
";

fn table(page: &mut String, heading: &str, groups: &[Group]) {
    writeln!(page, "\n| {heading} | Functions |\n|---|---|").unwrap();
    for group in groups {
        let is_form = |name: &str| ["_v2", "_v3", "_v4", "_ptds", "_ptsz"].iter().any(|suffix| name.ends_with(suffix));
        let names = group.functions.iter().filter(|(name, _)| !is_form(name)).map(|(name, _)| format!("`{name}`"));
        writeln!(page, "| {} | {} |", group.title, names.collect::<Vec<_>>().join(", ")).unwrap();
    }
}

#[test]
fn the_page_is_current() {
    let mut page = HEAD.to_owned();
    for (title, implemented, lacking) in [
        ("The runtime, `libcudart`", runtime::IMPLEMENTED, runtime::LACKING),
        ("The driver, `libcuda`", driver::IMPLEMENTED, driver::LACKING),
    ] {
        writeln!(page, "\n## {title}").unwrap();
        table(&mut page, "Supported", implemented);
        table(&mut page, "Not supported, because", lacking);
    }
    if std::env::var_os("WARPLIFT_BLESS").is_some() {
        std::fs::write(PATH, &page).unwrap();
    }
    let written = std::fs::read_to_string(PATH).unwrap_or_default();
    assert!(written == page, "{PATH} is out of date; run this test with WARPLIFT_BLESS=1");
}
