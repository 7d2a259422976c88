//! Overwrites a function's first instructions with a jump to ours.

use std::io;

use super::object::Function;
use crate::abi::page_size;

type Jump = [u8; if cfg!(target_arch = "x86_64") { 12 } else { 16 }];

fn jump_to(target: u64) -> Jump {
    let target = target.to_le_bytes();
    let parts: &[&[u8]] = if cfg!(target_arch = "x86_64") {
        // `movabs $target, %rax; jmp *%rax`. No function of CUDA's takes anything in `%rax`.
        &[&[0x48, 0xb8], &target, &[0xff, 0xe0]]
    } else {
        // `ldr x16, target; br x16`. Any call may lose `x16` on its way.
        &[&0x5800_0050u32.to_le_bytes(), &0xd61f_0200u32.to_le_bytes(), &target]
    };
    parts.concat().try_into().expect("the parts have a jump's length")
}

pub(super) struct Patch {
    address: u64,
    jump: Jump,
}

impl Patch {
    /// `None` for a function too short for the jump. In NVIDIA's runtimes those do nothing, as ours do.
    pub fn new(function: &Function, bias: u64) -> Option<Patch> {
        if function.room < size_of::<Jump>() as u64 {
            if !function.name.starts_with("__cudaRegister") {
                say_once!("the program's own {} is too short to redirect", function.name);
            }
            return None;
        }
        Some(Patch { address: bias.wrapping_add(function.address), jump: jump_to(function.replacement) })
    }
}

/// Applies the patches of one loaded object, unless they are in place.
///
/// # Safety
/// They must have been made for that object, where it is now loaded.
pub(super) unsafe fn apply(patches: &[Patch]) -> io::Result<()> {
    let addresses = || patches.iter().map(|patch| patch.address);
    let (Some(first), Some(last)) = (addresses().min(), addresses().max()) else { return Ok(()) };
    // SAFETY: each address is that of a function in a loaded object, with room for the jump.
    if patches.iter().all(|patch| unsafe { (patch.address as *const Jump).read() } == patch.jump) {
        return Ok(());
    }
    let start = first - first % page_size();
    let length = (last - start) as usize + size_of::<Jump>();
    // The pages stay executable throughout, because other threads may be running code that shares them.
    let protect = |extra| {
        // SAFETY: the range is code, and stays readable and executable.
        let failed = unsafe { libc::mprotect(start as *mut _, length, libc::PROT_READ | libc::PROT_EXEC | extra) } != 0;
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    protect(libc::PROT_WRITE)?;
    for patch in patches {
        // SAFETY: as above, and the object's constructors haven't run, so nothing is inside these functions.
        unsafe { (patch.address as *mut Jump).write(patch.jump) };
    }
    #[cfg(target_arch = "aarch64")]
    {
        unsafe extern "C" {
            fn __clear_cache(start: u64, end: u64);
        }
        // SAFETY: the range is mapped. Arm's instruction cache doesn't follow stores by itself.
        unsafe { __clear_cache(first, start + length as u64) };
    }
    protect(0)
}
