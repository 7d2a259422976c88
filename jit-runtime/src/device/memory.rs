//! The device's calls on memory.

use super::Device;
use crate::estimate::Transfer;
use crate::memory::{HostBuffer, Memory, Origin, Peer, Purpose, Tag};
use crate::run::lock;
use crate::{CallSite, Error, Fault, FaultKind, Profile, Result};

/// A live range of device memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocation {
    /// Its first address.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
    /// Its name, if it was given one or is a module's variable.
    pub name: Option<String>,
    /// Whether [`Device::allocate`] or [`Device::allocate_at`] made it, as opposed to a module or the heap.
    pub is_buffer: bool,
    /// Whether it is a module's `__device__` variable.
    pub is_variable: bool,
}

impl Allocation {
    fn new(address: u64, size: u64, tag: &Tag) -> Allocation {
        let name = tag.name.as_deref().map(str::to_owned);
        let (is_buffer, is_variable) = (tag.purpose == Purpose::Buffer, tag.purpose == Purpose::Variable);
        Allocation { address, size, name, is_buffer, is_variable }
    }
}

impl Device {
    /// Allocates a buffer, and gives its address. It reads as zeros, but counts as never written.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64> {
        self.memory.allocate(bytes, Tag::BUFFER)
    }

    /// Allocates a buffer at a given address. Call it before other allocations and loads, which may take that address.
    pub fn allocate_at(&mut self, address: u64, bytes: u64) -> Result<()> {
        self.memory.allocate_at(address, bytes, Tag::BUFFER)
    }

    /// Allocates a buffer that holds `data`.
    pub fn upload<T: bytemuck::NoUninit>(&mut self, data: &[T]) -> Result<u64> {
        let address = self.allocate(size_of_val(data) as u64)?;
        self.write(address, bytemuck::cast_slice(data))?;
        Ok(address)
    }

    /// Reads `count` elements.
    pub fn download<T: bytemuck::Pod>(&mut self, address: u64, count: usize) -> Result<Vec<T>> {
        self.memory.locate_exactly(address, (count as u64).saturating_mul(size_of::<T>() as u64))?;
        let mut data = vec![T::zeroed(); count];
        self.read(address, bytemuck::cast_slice_mut(&mut data))?;
        Ok(data)
    }

    /// Names the buffer at `address`, for reports.
    pub fn set_name(&mut self, address: u64, name: &str) {
        let pinned = self.memory.foreign.iter_mut().find_map(|range| match &mut range.origin {
            Origin::Pinned(tag) if range.extent.start == address => Some(tag),
            _ => None,
        });
        if let Some(tag) = self.memory.arena.get_mut(address).map(|block| &mut block.tag).or(pinned) {
            tag.name = Some(name.into());
        }
    }

    /// Says which call of the host's made the buffer at `address`, for reports.
    pub fn set_maker(&mut self, address: u64, call: CallSite) {
        self.findings_mut().makers.insert(address, call);
    }

    /// Frees a buffer.
    pub fn free(&mut self, address: u64) -> Result<()> {
        if self.memory.arena.find(address).is_some_and(|block| block.tag.purpose != Purpose::Buffer) {
            return Err(Error::Address(format!(
                "{address:#x} belongs to a module, the heap or the host, and can't be freed"
            )));
        }
        self.races.forget(address);
        self.memory.free(address).map(drop)
    }

    /// Copies to the device. Here and in every copy, the range must lie within one allocation or mapping.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let to = self.memory.locate_exactly(address, bytes.len() as u64)?;
        // SAFETY: the range was checked. A mapped range may overlap `bytes`, which `copy_from` allows.
        unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) };
        self.memory.mark_written(address, bytes.len() as u64);
        self.count_transfer(Transfer::WithHost, bytes.len() as u64);
        Ok(())
    }

    /// Copies from the device.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let from = self.memory.locate_exactly(address, bytes.len() as u64)?;
        // SAFETY: as in `write`.
        unsafe { from.copy_to(bytes.as_mut_ptr(), bytes.len()) };
        let shadow = self.memory.shadow_at(address);
        let found = shadow.map(|shadow| shadow.results(address, bytes.len() as u64, |at| self.memory.position(at)));
        found.into_iter().flatten().for_each(|(fault, subject)| self.findings_mut().add_result(fault, subject));
        self.count_transfer(Transfer::WithHost, bytes.len() as u64);
        Ok(())
    }

    /// Copies within the device. The ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<()> {
        let (target, source) = (self.memory.locate_exactly(to, bytes)?, self.memory.locate_exactly(from, bytes)?);
        // SAFETY: both ranges were checked.
        unsafe { target.copy_from(source, bytes as usize) };
        self.count_transfer(Transfer::OnCard(2), bytes);
        if self.memory.shadow_at(to).and(self.memory.shadow_at(from)).is_some() {
            self.memory.shadow.iter_mut().for_each(|shadow| shadow.copy(to, from, bytes));
        } else {
            self.memory.mark_written(to, bytes);
        }
        Ok(())
    }

    /// Writes `count` copies of `element`. Filling a fresh buffer with zeros costs no memory.
    pub fn fill(&mut self, address: u64, element: &[u8], count: u64) -> Result<()> {
        let bytes = count.saturating_mul(element.len() as u64);
        let to = self.memory.locate_exactly(address, bytes)?;
        self.memory.mark_written(address, bytes);
        self.count_transfer(Transfer::OnCard(1), bytes);
        if element.iter().all(|&byte| byte == 0) && self.memory.zero(address, bytes) {
            return Ok(());
        }
        let run = element.repeat((4096 / element.len().max(1)).clamp(1, count.max(1) as usize));
        for offset in (0..bytes as usize).step_by(run.len().max(1)) {
            // SAFETY: the range was checked, and this piece ends within it.
            unsafe { to.add(offset).copy_from(run.as_ptr(), run.len().min(bytes as usize - offset)) };
        }
        Ok(())
    }

    fn count_transfer(&mut self, transfer: Transfer, bytes: u64) {
        self.totals.estimated_copy_time +=
            self.ledger.as_ref().map(|it| it.transfer_time(transfer, bytes)).unwrap_or_default();
    }

    /// Bytes of the card's memory in use.
    pub fn memory_used(&self) -> u64 {
        self.memory.used()
    }

    /// The most bytes that can be in use on a card, which for a few is a little less than its memory.
    pub fn memory_capacity(card: &Profile) -> u64 {
        Memory::capacity(card)
    }

    /// Every live allocation.
    pub fn allocations(&self) -> impl Iterator<Item = Allocation> {
        let own = self
            .memory
            .arena
            .live()
            .filter(|block| block.tag.purpose != Purpose::Host)
            .map(|block| Allocation::new(block.start, block.size, &block.tag));
        own.chain(self.pinned())
    }

    /// The live allocation that holds `address`.
    pub fn allocation_at(&self, address: u64) -> Option<Allocation> {
        let own = self
            .memory
            .arena
            .find(address)
            .filter(|block| block.tag.purpose != Purpose::Host)
            .map(|block| Allocation::new(block.start, block.size, &block.tag));
        own.or_else(|| self.pinned().find(|it| address.wrapping_sub(it.address) < it.size))
    }

    fn pinned(&self) -> impl Iterator<Item = Allocation> {
        self.memory.foreign.iter().filter_map(|range| match &range.origin {
            Origin::Pinned(tag) => Some(Allocation::new(range.extent.start, range.extent.length, tag)),
            _ => None,
        })
    }

    /// A report of the buffers that are still allocated, for when a program is done with the device.
    pub fn leaks(&self) -> Option<Fault> {
        const SHOWN: usize = 10;
        let buffers: Vec<_> = self.allocations().filter(|it| it.is_buffer).collect();
        let origin = |it: &Allocation| match lock(&self.findings).makers.get(&it.address) {
            Some(CallSite { call, source, .. }) => format!("from {call} at {source}"),
            None => it.name.clone().unwrap_or_default(),
        };
        let line = |it: &Allocation| format!("{} bytes at {:#x} {}", it.size, it.address, origin(it));
        let mut lines: Vec<_> = buffers.iter().take(SHOWN).map(line).collect();
        lines.extend((buffers.len() > SHOWN).then(|| format!("and {} more buffers", buffers.len() - SHOWN)));
        lines.extend((self.heap_used() > 0).then(|| format!("{} bytes from malloc in kernels", self.heap_used())));
        let list: String = lines.iter().flat_map(|line| ["\n  ", line.trim_end()]).collect();
        let bytes = buffers.iter().map(|it| it.size).sum::<u64>() + self.heap_used();
        let message = format!("{bytes} bytes of device memory were never freed{list}");
        (!lines.is_empty()).then(|| Fault::new(FaultKind::Leak, "", message))
    }

    /// Lets kernels reach host memory, and gives its device address: with unified addressing, the host's own.
    ///
    /// # Safety
    /// The memory must stay readable and writable until it is unmapped or the device is dropped, and no Rust reference
    /// to it may be live during a launch or a copy.
    pub unsafe fn map_host(&mut self, host: *mut u8, bytes: usize) -> Result<u64> {
        self.memory.map_host(host, bytes as u64, None)
    }

    /// Memory for both the host and kernels, which reach it as fast as the device's own. It takes none of the card's.
    pub fn allocate_host(&mut self, bytes: u64) -> Result<HostBuffer> {
        self.memory.allocate_host(bytes)
    }

    /// Undoes [`Device::map_host`] or [`Device::allocate_host`], given the device address.
    pub fn unmap_host(&mut self, address: u64) -> Result<()> {
        let removed = self.memory.unmap_host(address);
        removed.then_some(()).ok_or_else(|| Error::Address(format!("no host memory is mapped at {address:#x}")))
    }

    /// This device's memory, present and future, for [`Device::map_peer`].
    pub fn share(&self) -> Peer {
        self.memory.share()
    }

    /// Lets kernels and copies reach another device's memory. Both must have unified addressing.
    pub fn map_peer(&mut self, peer: &Peer) -> Result<()> {
        self.memory.map_peer(peer)
    }

    /// Undoes [`Device::map_peer`].
    pub fn unmap_peer(&mut self, peer: &Peer) -> Result<()> {
        self.memory.unmap_peer(peer).then_some(()).ok_or_else(|| Error::Address("that peer is not mapped".into()))
    }
}
