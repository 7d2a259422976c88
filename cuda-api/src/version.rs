//! Which CUDA runtime the program was built for. That decides the layout of its structures and a few meanings.
//!
//! Versions are numbered as `CUDART_VERSION` numbers them: 4020 is CUDA 4.2.

use std::sync::OnceLock;

use warplift_loader::ImageKind;
use warplift_toolchain::Binary;

use crate::{process, registry};

/// What a program that names no version gets: the last whose toolkit built for Fermi.
pub(crate) const DEFAULT: u32 = 8000;

/// The last whose toolkit built for the GTX 680.
const LAST: u32 = 10020;

/// The first runtime that could be linked statically. Later layouts only add to its.
pub(crate) const FIRST_STATIC: u32 = 5050;

static LINKED: OnceLock<u32> = OnceLock::new();

/// Records the version of a runtime that the program links. The first counts.
pub(crate) fn note_linked(version: u32) {
    LINKED.get_or_init(|| version);
}

/// The version that a library's name implies. Before 5.0 names had only the major number, and the last release is meant.
pub(crate) fn of_library(name: &str) -> Option<u32> {
    let suffix = name.rsplit('/').next()?.strip_prefix("libcudart.so.")?;
    let mut numbers = suffix.split('.').map(str::parse::<u32>);
    match (numbers.next()?.ok()?, numbers.next().transpose().ok()?) {
        (major @ 1..100, Some(minor @ 0..10)) => Some(major * 1000 + minor * 10),
        (2, None) => Some(2030),
        (3, None) => Some(3020),
        (4, None) => Some(4020),
        _ => None,
    }
}

/// The runtime's version.
pub(crate) fn runtime() -> u32 {
    static VERSION: OnceLock<u32> = OnceLock::new();
    *VERSION.get_or_init(|| {
        process::session().cudart.unwrap_or_else(|| match LINKED.get() {
            Some(4020) if registry::binaries().iter().any(|binary| built_by_4_0(binary)) => 4000,
            Some(&version) => version,
            None => DEFAULT,
        })
    })
}

/// The driver that we stand for: the last for the card, and never older than the runtime.
pub(crate) fn driver() -> u32 {
    if process::card().sm >= process::KEPLER.0 { LAST } else { DEFAULT }.max(runtime())
}

/// `libcudart.so.4` names two layouts. CUDA 4.0's compiler signs its PTX, and was the only one to write version 2.3.
fn built_by_4_0(binary: &Binary) -> bool {
    let ptx = binary.images().iter().filter(|image| image.kind == ImageKind::Ptx);
    ptx.filter_map(|image| image.contents().ok()).any(|text| {
        let head = String::from_utf8_lossy(&text[..text.len().min(1024)]);
        head.contains(".version 2.3") || head.contains("nvopencc 4.0")
    })
}

#[cfg(test)]
mod tests {
    use super::of_library;

    #[test]
    fn library_names_give_versions() {
        assert_eq!(of_library("libcudart.so.3"), Some(3020));
        assert_eq!(of_library("/opt/cuda/libcudart.so.4.0.17"), Some(4000));
        assert_eq!(of_library("libcudart.so.6.5"), Some(6050));
        assert_eq!(of_library("libcudart.so"), None);
        assert_eq!(of_library("libcuda.so.1"), None);
    }
}
