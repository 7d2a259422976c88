//! Finding devices and asking about them.

use std::sync::atomic::Ordering;

use super::{Api, DRIVER_READY, Driver, Runtime};
use crate::abi::{Out, Pointer, Text, Word};
use crate::error::{Error, Result, Status, require};
use crate::model::attribute::{self, PCI_BUS};
use crate::{process, version};

/// A device's number, if there is such a device.
pub(super) fn ordinal(device: i32) -> Result<u32> {
    process::require_devices()?;
    u32::try_from(device).ok().filter(|&ordinal| ordinal < process::device_count()).ok_or(Error::InvalidDevice)
}

pub(crate) extern "C" fn init(flags: u32) -> Status {
    Driver::call_any_time(|| {
        require(flags == 0, Error::InvalidValue).and(require(!process::is_forked(), Error::NotInitialized))?;
        process::require_devices().map(|()| DRIVER_READY.store(true, Ordering::Relaxed))
    })
}

pub(crate) extern "C" fn driver_version<A: Api>(out: Out<u32>) -> Status {
    A::call_any_time(|| out.set(version::driver()))
}

pub(crate) extern "C" fn runtime_version(out: Out<u32>) -> Status {
    Runtime::call(|| out.set(version::runtime()))
}

pub(crate) extern "C" fn count<A: Api>(out: Out<u32>) -> Status {
    A::call(|| out.set(process::device_count()).and_then(|()| process::require_devices()))
}

pub(crate) extern "C" fn get(out: Out<u32>, device: i32) -> Status {
    Driver::call(|| out.set(ordinal(device)?))
}

pub(crate) extern "C" fn name(out: Pointer, capacity: i32, device: i32) -> Status {
    Driver::call(|| ordinal(device).and_then(|_| out.write_text(capacity.max(0) as u64, process::card().title)))
}

pub(crate) extern "C" fn uuid(out: Out<[u8; 16]>, device: i32) -> Status {
    Driver::call(|| out.set(attribute::uuid(ordinal(device)?)))
}

pub(crate) extern "C" fn total_memory<W: Word>(out: Out<W>, device: i32) -> Status {
    Driver::call(|| ordinal(device).and_then(|_| out.set(W::from_u64(process::card().memory))))
}

pub(crate) extern "C" fn compute_capability(major: Out<u32>, minor: Out<u32>, device: i32) -> Status {
    Driver::call(|| {
        ordinal(device)?;
        major.set(process::card().sm / 10)?;
        minor.set(process::card().sm % 10)
    })
}

pub(crate) extern "C" fn get_attribute<A: Api>(out: Out<u32>, attribute: i32, device: i32) -> Status {
    A::call(|| out.set(attribute::get(attribute, ordinal(device)?).ok_or(Error::InvalidValue)?))
}

pub(crate) extern "C" fn pci_bus_id<A: Api>(out: Pointer, capacity: i32, device: i32) -> Status {
    A::call(|| {
        let bus = attribute::get(PCI_BUS, ordinal(device)?).unwrap_or(0);
        out.write_text(capacity.max(0) as u64, &format!("0000:{bus:02X}:00.0"))
    })
}

/// Takes `domain:bus:device.function`, in which the domain and the function are optional.
pub(crate) extern "C" fn by_pci_bus_id<A: Api>(out: Out<u32>, id: Text) -> Status {
    A::call(|| {
        let id = id.get()?;
        let fields = id.strip_suffix(".0").unwrap_or(&id).split(':').map(|field| u32::from_str_radix(field, 16).ok());
        let bus = match fields.collect::<Option<Vec<_>>>().ok_or(Error::InvalidValue)?[..] {
            [0, bus, 0] | [bus, 0] => Some(bus),
            _ => None,
        };
        let found = (0..process::device_count()).find(|&ordinal| attribute::get(PCI_BUS, ordinal) == bus);
        out.set(found.ok_or(Error::InvalidDevice)?)
    })
}

/// Peer access needs two GPUs of Fermi or later, and the cards that have several are Tesla's generation. Peer copies work anyway.
pub(crate) extern "C" fn can_access_peer<A: Api>(out: Out<u32>, device: i32, peer: i32) -> Status {
    A::call(|| ordinal(device).and(ordinal(peer)).and_then(|_| out.set(0)))
}

pub(crate) extern "C" fn peer_attribute<A: Api>(out: Out<u32>, attribute: i32, device: i32, peer: i32) -> Status {
    A::call(|| {
        require(ordinal(device)? != ordinal(peer)?, Error::InvalidDevice)?;
        require(matches!(attribute, 1..=3), Error::InvalidValue).and_then(|()| out.set(0))
    })
}

/// There is no profiler to steer, as when a program runs outside NVIDIA's.
pub(crate) extern "C" fn profiler<A: Api>() -> Status {
    A::call(|| Ok(()))
}

/// `cudaSetDoubleForDevice` and `cudaSetDoubleForHost`: a card with no doubles keeps a float in a double's first half.
pub(crate) extern "C" fn double_for_device(value: Pointer) -> Status {
    Runtime::call(|| match value.cast_in::<f64>().get()? {
        double if process::card().sm < 13 => value.cast_out().set([double as f32, 0.0]),
        _ => Ok(()),
    })
}

pub(crate) extern "C" fn double_for_host(value: Pointer) -> Status {
    Runtime::call(|| match value.cast_in::<f32>().get()? {
        float if process::card().sm < 13 => value.cast_out().set(f64::from(float)),
        _ => Ok(()),
    })
}
