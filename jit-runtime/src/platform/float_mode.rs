//! The floating-point unit's mode.

/// Puts this thread's floating-point unit in its default mode until dropped.
///
/// A host program built with `-ffast-math` turns on flushing for the whole process, which would change results.
pub(crate) struct DefaultFloatMode {
    #[cfg(target_arch = "x86_64")]
    saved: u32,
    #[cfg(target_arch = "aarch64")]
    saved: u64,
}

#[cfg(target_arch = "x86_64")]
impl DefaultFloatMode {
    const DEFAULT: u32 = 0x1f80;
    /// The bits of MXCSR that only record exceptions.
    const FLAGS: u32 = 0x3f;

    pub fn enter() -> DefaultFloatMode {
        let mut mode = DefaultFloatMode { saved: 0 };
        // SAFETY: this only stores MXCSR in `saved`.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut mode.saved, options(nostack, preserves_flags)) };
        mode.switch_to(Self::DEFAULT);
        mode
    }

    fn switch_to(&self, mode: u32) {
        if self.saved & !Self::FLAGS != Self::DEFAULT {
            // SAFETY: the mode is the one that Rust assumes, or the one that the caller had.
            unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack, readonly)) };
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl DefaultFloatMode {
    pub fn enter() -> DefaultFloatMode {
        let mut mode = DefaultFloatMode { saved: 0 };
        // SAFETY: this only reads FPCR.
        unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) mode.saved, options(nomem, nostack, preserves_flags)) };
        mode.switch_to(0);
        mode
    }

    fn switch_to(&self, mode: u64) {
        if self.saved != 0 {
            // SAFETY: the mode is the one that Rust assumes, or the one that the caller had.
            unsafe { std::arch::asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
        }
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        self.switch_to(self.saved);
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl DefaultFloatMode {
    pub fn enter() -> DefaultFloatMode {
        DefaultFloatMode {}
    }
}
