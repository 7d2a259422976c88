//! Managed memory. It never moves, so advice and prefetching change nothing.

use super::{Api, Driver, Runtime, stream};
use crate::abi::{Handle, Out};
use crate::error::{Error, Result, Status, require};
use crate::model::managed;
use crate::process;

/// `cudaMemAttachGlobal` and `cudaMemAttachHost`.
fn check_flags(flags: u32) -> Result<()> {
    require(matches!(flags, 1 | 2), Error::InvalidValue)
}

/// The runtime gives a null pointer for no bytes.
pub(crate) extern "C" fn malloc(out: Out<u64>, bytes: u64, flags: u32) -> Status {
    process::prefer_kepler();
    Runtime::in_context(|context| {
        managed::require_card().and(out.check()).and(check_flags(flags))?;
        out.set(managed::allocate(context, bytes)?)
    })
}

pub(crate) extern "C" fn driver_alloc(out: Out<u64>, bytes: u64, flags: u32) -> Status {
    Driver::in_context(|context| {
        managed::require_card().and(out.check()).and(check_flags(flags))?;
        require(bytes > 0, Error::InvalidValue)?;
        out.set(managed::allocate(context, bytes)?)
    })
}

fn check_range(address: u64, bytes: u64) -> Result<()> {
    managed::require_card()?;
    let last = address.saturating_add(bytes.saturating_sub(1));
    require(managed::holds(address) && managed::holds(last), Error::InvalidValue)
}

/// Also `…MemAdvise`.
pub(crate) extern "C" fn prefetch<A: Api>(address: u64, bytes: u64) -> Status {
    A::in_context(|_| check_range(address, bytes))
}

pub(crate) extern "C" fn attach<A: Api>(stream: Handle, address: u64, bytes: u64) -> Status {
    A::in_context(|_| check_range(address, bytes).and(stream::check(stream)).map(drop))
}
