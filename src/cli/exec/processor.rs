//! What `exec` must know of the processor that it was built for.

pub(super) use this::*;

#[cfg(target_arch = "x86_64")]
mod this {
    pub const NAME: &str = "x86-64";
    pub const ELF_MACHINE: u16 = object::elf::EM_X86_64;
    pub const ADDRESS_RELOCATION: u32 = object::elf::R_X86_64_GLOB_DAT;
    pub const LARGEST_PAGE: usize = 4 << 10;
    pub const SYSTEM_LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";
    pub const STUB_BYTES: usize = 13;

    /// Code that passes the address `argument` to the function whose address is at `slot`. Both count from the code.
    pub fn stub(argument: u32, slot: u32) -> Vec<u8> {
        // lea argument(%rip), %rdi; jmp *slot(%rip)
        let (argument, slot) = (argument - 7, slot - STUB_BYTES as u32);
        [&[0x48, 0x8d, 0x3d][..], &argument.to_le_bytes(), &[0xff, 0x25], &slot.to_le_bytes()].concat()
    }
}

#[cfg(target_arch = "aarch64")]
mod this {
    pub const NAME: &str = "aarch64";
    pub const ELF_MACHINE: u16 = object::elf::EM_AARCH64;
    pub const ADDRESS_RELOCATION: u32 = object::elf::R_AARCH64_GLOB_DAT;
    pub const LARGEST_PAGE: usize = 64 << 10;
    pub const SYSTEM_LIBRARIES: &str = "/usr/lib/aarch64-linux-gnu";
    pub const STUB_BYTES: usize = 24;

    /// Code that passes the address `argument` to the function whose address is at `slot`. Both count from the code.
    pub fn stub(argument: u32, slot: u32) -> Vec<u8> {
        let address =
            |register: u32, offset: u32| 0x1000_0000 | (offset & 3) << 29 | (offset & 0xfff) >> 2 << 5 | register;
        let add_pages = |register: u32, offset: u32| 0x9140_0000 | offset >> 12 << 10 | register << 5 | register;
        // adr and add reach 16 MiB: into x0, and into x16. Then ldr x16, [x16]; br x16.
        let slot = slot - 8;
        let words = [
            address(0, argument),
            add_pages(0, argument),
            address(16, slot),
            add_pages(16, slot),
            0xf940_0210,
            0xd61f_0200,
        ];
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
