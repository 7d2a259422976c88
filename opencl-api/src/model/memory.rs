//! Memory objects: buffers, sub-buffers and images.
//!
//! As on a card, the device has its own copy of everything. Mapping copies to the host, and unmapping copies back.

use std::sync::{Arc, Mutex, OnceLock};

use memmap2::{MmapMut, MmapRaw};
use warplift_driver::lock;

use super::context::Context;
use super::image::{Pitches, Shape};
use super::object::{Identity, Object, object};
use super::transfer::{Direction, Place, Region, Transfer};
use crate::abi::{Handle, UserData};
use crate::error::Result;

/// `cl_mem_flags`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Flags(pub u64);

impl Flags {
    pub const READ_WRITE: u64 = 1;
    pub const WRITE_ONLY: u64 = 1 << 1;
    pub const READ_ONLY: u64 = 1 << 2;
    pub const USE_HOST_PTR: u64 = 1 << 3;
    pub const ALLOC_HOST_PTR: u64 = 1 << 4;
    pub const COPY_HOST_PTR: u64 = 1 << 5;
    pub const HOST_WRITE_ONLY: u64 = 1 << 7;
    pub const HOST_READ_ONLY: u64 = 1 << 8;
    pub const HOST_NO_ACCESS: u64 = 1 << 9;
    const KERNEL_ACCESS: u64 = Self::READ_WRITE | Self::WRITE_ONLY | Self::READ_ONLY;
    const HOST_PTR: u64 = Self::USE_HOST_PTR | Self::ALLOC_HOST_PTR | Self::COPY_HOST_PTR;
    const HOST_ACCESS: u64 = Self::HOST_WRITE_ONLY | Self::HOST_READ_ONLY | Self::HOST_NO_ACCESS;

    /// Whether it has any of these.
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    pub fn check(self) -> Result<()> {
        let bits = self.0;
        let known = Self::KERNEL_ACCESS | Self::HOST_PTR | Self::HOST_ACCESS;
        require!(bits & !known == 0, INVALID_VALUE, "{bits:#x} has memory flags that OpenCL 1.2 lacks");
        let rivals = [
            Self::KERNEL_ACCESS,
            Self::HOST_ACCESS,
            Self::USE_HOST_PTR | Self::ALLOC_HOST_PTR,
            Self::USE_HOST_PTR | Self::COPY_HOST_PTR,
        ];
        let agree = rivals.iter().all(|group| (bits & group).count_ones() <= 1);
        require!(agree, INVALID_VALUE, "{bits:#x} has memory flags that exclude each other");
        Ok(())
    }

    /// Checks that a host pointer is given exactly when the flags need one.
    pub fn check_host_pointer(self, host: u64) -> Result<()> {
        let is_needed = self.has(Self::USE_HOST_PTR | Self::COPY_HOST_PTR);
        require!(host != 0 || !is_needed, INVALID_HOST_PTR, "the flags ask for `host_ptr`, which is NULL");
        let why = "`host_ptr` needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR";
        require!(host == 0 || is_needed, INVALID_HOST_PTR, "{why}");
        Ok(())
    }

    /// The flags of a view of a buffer, which may allow less than the buffer's but not more.
    pub fn within(self, parent: Flags) -> Result<Flags> {
        self.check()?;
        require!(!self.has(Self::HOST_PTR), INVALID_VALUE, "a view of a buffer can't have a host pointer of its own");
        let own_or_parents = |group| if self.has(group) { self.0 & group } else { parent.0 & group };
        let (kernel, host) = (own_or_parents(Self::KERNEL_ACCESS), own_or_parents(Self::HOST_ACCESS));
        let kernel_fits = parent.has(kernel) || !parent.has(Self::READ_ONLY | Self::WRITE_ONLY);
        let host_fits = parent.has(host) || !parent.has(Self::HOST_ACCESS) || host == Self::HOST_NO_ACCESS;
        require!(kernel_fits && host_fits, INVALID_VALUE, "the flags allow access that the buffer's own forbid");
        Ok(Flags(kernel | host | parent.0 & Self::HOST_PTR))
    }

    /// Checks that the host may copy this way.
    pub fn allow(self, direction: Direction) -> Result<()> {
        let (verb, opposite) = match direction {
            Direction::ToHost => ("read", Self::HOST_WRITE_ONLY),
            _ => ("write", Self::HOST_READ_ONLY),
        };
        let is_allowed = !self.has(opposite | Self::HOST_NO_ACCESS);
        require!(is_allowed, INVALID_OPERATION, "the memory object's flags forbid the host to {verb} it");
        Ok(())
    }
}

pub(crate) type Destructor = extern "system" fn(Handle, UserData);

pub(crate) struct Memory {
    identity: Identity,
    pub context: Arc<Context>,
    pub flags: Flags,
    /// On the device.
    pub address: u64,
    pub size: u64,
    pub backing: Backing,
    pub image: Option<Image>,
    pub mappings: Mutex<Vec<Mapping>>,
    pub destructors: Mutex<Vec<(Destructor, UserData)>>,
}
object!(Memory, INVALID_MEM_OBJECT, "memory object");

/// Whose the bytes are, and so where they appear when mapped.
pub(crate) enum Backing {
    /// Its own, with host memory from the first mapping on.
    Own(OnceLock<MmapRaw>),
    /// Its own, with the program's host memory at this address.
    Program(u64),
    /// A part of this buffer's.
    View(Arc<Memory>),
}

pub(crate) struct Image {
    pub shape: Shape,
    /// Those that the program gave, which mappings have too.
    pub pitches: Pitches,
    /// The device address of what a kernel is given.
    pub descriptor: u64,
}

pub(crate) struct Mapping {
    pub pointer: u64,
    /// What unmapping does, if the program may have written.
    pub write_back: Option<Transfer>,
}

impl Memory {
    /// Allocates a box of bytes, with the contents at `host` unless that starts at 0. Reports name the `call`.
    pub fn allocate(
        call: &'static str,
        context: Arc<Context>,
        flags: Flags,
        region: Region,
        host: Place,
    ) -> Result<Memory> {
        let address = context.with_gpu(|gpu| {
            let address = gpu.device.allocate(region.volume())?;
            warplift_driver::caller::note_maker(&mut gpu.device, address, call);
            Ok(address)
        })?;
        let backing =
            if flags.has(Flags::USE_HOST_PTR) { Backing::Program(host.start) } else { Backing::Own(OnceLock::new()) };
        let memory = Memory::new(context, flags, address, region.volume(), backing);
        if host.start != 0 {
            let upload = Transfer::with_host(Direction::ToDevice, Place::packed(address, region), host, region);
            memory.context.with_gpu(|gpu| upload.run(&mut gpu.device))?;
        }
        Ok(memory)
    }

    pub fn view(buffer: Arc<Memory>, flags: Flags, offset: u64, size: u64) -> Memory {
        Memory::new(buffer.context.clone(), flags, buffer.address + offset, size, Backing::View(buffer))
    }

    fn new(context: Arc<Context>, flags: Flags, address: u64, size: u64, backing: Backing) -> Memory {
        let (image, mappings, destructors) = Default::default();
        Memory { identity: Identity::new(), context, flags, address, size, backing, image, mappings, destructors }
    }

    pub fn into_image(mut self, shape: Shape, pitches: Pitches) -> Result<Memory> {
        let descriptor = self.context.with_gpu(|gpu| {
            let descriptor = gpu.device.upload(&shape.descriptor(self.address))?;
            gpu.device.set_name(descriptor, "an image's descriptor");
            Ok(descriptor)
        })?;
        self.image = Some(Image { shape, pitches, descriptor });
        Ok(self)
    }

    pub fn find_buffer(handle: Handle) -> Result<Arc<Memory>> {
        let memory = Memory::find(handle)?;
        require!(memory.image.is_none(), INVALID_MEM_OBJECT, "an image was given where a buffer is needed");
        Ok(memory)
    }

    pub fn as_image(&self) -> Result<&Image> {
        self.image.as_ref().ok_or_else(|| error!(INVALID_MEM_OBJECT, "a buffer was given where an image is needed"))
    }

    pub fn parent(&self) -> Option<&Memory> {
        if let Backing::View(parent) = &self.backing { Some(parent) } else { None }
    }

    /// The device place of a box, given one whose start is an offset in this buffer.
    pub fn locate(&self, offsets: Place, region: Region) -> Result<Place> {
        let (start, end, size) = (offsets.start, offsets.end(region), self.size);
        require!(region.bytes > 0, INVALID_VALUE, "the size is 0");
        require!(end <= size, INVALID_VALUE, "bytes {start} to {end} are outside a buffer of {size}");
        Ok(Place { start: self.address + start, ..offsets })
    }

    /// The device place of some of this buffer's bytes.
    pub fn locate_bytes(&self, offset: u64, size: u64) -> Result<Place> {
        self.locate(Place::packed(offset, Region::row(size)), Region::row(size))
    }

    /// The device place of a box of this image's texels, and its size in bytes.
    pub fn locate_texels(&self, origin: [u64; 3], texels: [u64; 3]) -> Result<(Place, Region)> {
        let shape = &self.as_image()?.shape;
        let origin = shape.locate(origin, texels)?;
        Ok((Place::packed(self.address, shape.whole()).moved(origin), shape.region(texels)))
    }

    /// Where its first byte appears when it is mapped.
    pub fn host_address(&self) -> Result<u64> {
        match &self.backing {
            Backing::Program(address) => Ok(*address),
            Backing::View(parent) => Ok(parent.host_address()? + (self.address - parent.address)),
            Backing::Own(staging) => {
                if staging.get().is_none() {
                    let pages = MmapMut::map_anon(self.host_bytes() as usize);
                    let _ = staging.set(pages.map_err(|error| error!(MAP_FAILURE, "no host memory: {error}"))?.into());
                }
                Ok(staging.wait().as_mut_ptr().expose_provenance() as u64)
            }
        }
    }

    fn host_bytes(&self) -> u64 {
        self.image.as_ref().map_or(self.size, |image| image.shape.host_place(0, image.pitches).end(image.shape.whole()))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let destructors = std::mem::take(&mut *lock(&self.destructors));
        destructors.into_iter().rev().for_each(|(destructor, data)| destructor(self.handle(), data));
        let own = self.parent().is_none().then_some(self.address);
        for address in own.into_iter().chain(self.image.as_ref().map(|image| image.descriptor)) {
            // It fails only for an address that isn't allocated.
            let _ = self.context.with_gpu(|gpu| Ok(gpu.device.free(address)?));
        }
    }
}
