//! Finds the kernel, variable or reference that a program of the runtime's names.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::abi::{self, Pointer};
use crate::error::{Error, Result};
use crate::registry::{self, Entry, Kind};
use crate::version;

static ARE_ALLOWED: AtomicBool = AtomicBool::new(false);

/// Takes strings whatever the program's version.
pub(crate) fn allow() {
    ARE_ALLOWED.store(true, Relaxed);
}

/// What a program means by `symbol`: a host address or, before CUDA 5.0, a string with a name.
pub(crate) fn find(kind: Kind, symbol: Pointer) -> Result<Arc<Entry>> {
    let (missing, ambiguous) = match kind {
        Kind::Kernel => (Error::InvalidDeviceFunction, Error::InvalidDeviceFunction),
        Kind::Variable => (Error::InvalidSymbol, Error::DuplicateVariableName),
        Kind::Texture => (Error::InvalidTexture, Error::DuplicateTextureName),
        Kind::Surface => (Error::InvalidSurface, Error::DuplicateSurfaceName),
    };
    let address = symbol.address();
    if let Some(entry) = registry::at(address) {
        return if entry.kind == kind { Ok(entry) } else { Err(missing) };
    }
    let may_be_name = version::runtime() < 5000 || ARE_ALLOWED.load(Relaxed);
    let text = may_be_name.then(|| read_name(address)).flatten().ok_or(missing)?;
    let found = registry::entries(|entry| entry.kind == kind && [&entry.name, &entry.symbol].contains(&&text));
    let first = found.first().ok_or(missing)?;
    if found.iter().all(|other| other.host == first.host) { Ok(first.clone()) } else { Err(ambiguous) }
}

/// The string at an address that may be a mistake for a variable's.
fn read_name(address: u64) -> Option<String> {
    let to_page_end = (abi::page_size() - address % abi::page_size()) as usize;
    let bytes =
        abi::peek(address, to_page_end + abi::page_size() as usize).or_else(|| abi::peek(address, to_page_end))?;
    Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?.to_owned())
}
