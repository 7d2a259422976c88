//! Page-locked host memory.

use super::Api;
use crate::abi::{Out, Word};
use crate::error::{Error, Status, require};
use crate::model::{managed, pinned};

pub(crate) extern "C" fn alloc<A: Api, W: Word>(out: Out<u64>, bytes: W) -> Status {
    alloc_with_flags::<A>(out, bytes.into(), 0)
}

pub(crate) extern "C" fn alloc_with_flags<A: Api>(out: Out<u64>, bytes: u64, flags: u32) -> Status {
    A::in_context(|context| {
        out.check().and_then(|()| out.set(pinned::allocate(context, bytes, flags, "cudaHostAlloc")?))
    })
}

pub(crate) extern "C" fn free<A: Api>(host: u64) -> Status {
    A::call(|| match host {
        0 => Ok(()),
        host => require(!managed::holds(host), Error::InvalidValue).and_then(|()| pinned::free(host)),
    })
}

pub(crate) extern "C" fn register<A: Api>(host: u64, bytes: u64, flags: u32) -> Status {
    A::in_context(|context| pinned::register(context, host, bytes, flags))
}

pub(crate) extern "C" fn unregister<A: Api>(host: u64) -> Status {
    A::call(|| pinned::unregister(host))
}

pub(crate) extern "C" fn device_pointer<A: Api, W: Word>(out: Out<W>, host: u64, flags: u32) -> Status {
    A::in_context(|context| {
        require(flags == 0, Error::InvalidValue)?;
        out.set(W::from_u64(pinned::device_address(context, host)?))
    })
}

pub(crate) extern "C" fn flags<A: Api>(out: Out<u32>, host: u64) -> Status {
    A::call(|| out.set(pinned::find(host).ok_or(Error::InvalidValue)?.flags))
}
