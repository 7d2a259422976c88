//! Memory that kernels share with the host, and with other devices.

use crate::support::Code::Fermi;
use crate::support::Rig;
use warplift_jit_runtime::{Addressing, Checks, Device, Engine, Kernel, Launch, Options, Profile, is_device_address};
use warplift_loader::{Arch, Binary};

const WORDS: usize = 1 << 19;

/// A device whose kernel adds each word's index to it.
fn device(configure: impl FnOnce(&mut Options)) -> (Device, Kernel) {
    let code = ".arch sm_20; .pointers 64; .kernel k; .params 8; S2R R0, SR_Tid_X; S2R R1, SR_CTAid_X;
        ISCADD R0, R1, R0, 0x8; ISCADD R2.CC, R0, c[0x0][0x20], 0x2; IADD.X R3, RZ, c[0x0][0x24];
        LD.E R4, [R2]; IADD R4, R4, R0; ST.E [R2], R4; EXIT";
    let mut options = Options::default();
    configure(&mut options);
    let mut device = Device::new(Profile::default_for(20), options).unwrap();
    let module = Binary::from_bytes(code.replace(';', "\n").as_bytes()).unwrap().load_image(0, Arch(20)).unwrap();
    let kernel = device.load(module).unwrap().kernel("k").unwrap();
    (device, kernel)
}

fn add_indices((device, kernel): &mut (Device, Kernel), address: u64, words: usize) {
    device.launch(kernel, &Launch::new([words as u32 / 256, 1, 1], [256, 1, 1]).pointer(address)).unwrap();
}

#[test]
fn the_host_and_kernels_see_one_host_buffer() {
    for (addressing, checks) in
        [(Addressing::Low, Checks::NONE), (Addressing::Unified, Checks::NONE), (Addressing::Unified, Checks::ALL)]
    {
        let mut it =
            device(|options| (options.addressing, options.checks, options.engine) = (addressing, checks, Engine::Jit));
        let buffer = it.0.allocate_host(4 * WORDS as u64).unwrap();
        // SAFETY: the buffer has that many words, and no slice of it is kept across a call on the device.
        let words = || unsafe { std::slice::from_raw_parts_mut(buffer.host().cast::<u32>(), WORDS) };
        assert_eq!(buffer.host() as u64 == buffer.address(), addressing == Addressing::Unified);
        words().fill(7);
        // A launch this small spares no warps for a profile, so all that is interpreted has fallen back.
        add_indices(&mut it, buffer.address(), 768);
        assert!(words()[..768].iter().copied().eq(7..768 + 7));
        if !checks.any() && (addressing == Addressing::Low || cfg!(target_os = "linux")) {
            assert_eq!(it.0.totals().interpreted, 0, "generated code takes it for device memory");
        }
        it.0.fill(buffer.address(), &[0], 4 * WORDS as u64).unwrap();
        assert!(words().iter().all(|&word| word == 0));
        assert_eq!((it.0.memory_used(), it.0.allocations().count(), it.0.take_findings()), (0, 0, vec![]));

        words().fill(7);
        it.0.unmap_host(buffer.address()).unwrap();
        let fresh = it.0.allocate(4 * WORDS as u64).unwrap();
        assert!(it.0.download::<u32>(fresh, WORDS).unwrap().iter().all(|&word| word == 0));
    }
}

#[test]
fn a_kernel_reaches_all_of_a_mapped_range_and_nothing_past_it() {
    for (addressing, engine) in [(Addressing::Low, Engine::Interp), (Addressing::Unified, Engine::Jit)] {
        let mut it = device(|options| (options.addressing, options.engine) = (addressing, engine));
        let mut words = vec![1u32; 1026];
        // SAFETY: the words outlive the mapping, and aren't touched meanwhile.
        let address = unsafe { it.0.map_host(words.as_mut_ptr().add(1).cast(), 4096) }.unwrap();
        add_indices(&mut it, address, 1024);
        assert!(it.0.launch(&it.1, &Launch::new([1; 3], [32, 1, 1]).pointer(address + 4096 - 124)).is_err());
        it.0.unmap_host(address).unwrap();
        assert!(words.into_iter().eq([1].into_iter().chain(1..=1024).chain([1])));
    }
}

#[test]
fn a_peer_reaches_what_is_allocated_later() {
    let [mut first, mut second] = [(); 2].map(|()| device(|options| options.addressing = Addressing::Unified));
    second.0.map_peer(&first.0.share()).unwrap();
    let address = first.0.allocate(64 << 20).unwrap() + (63 << 20);
    assert!(is_device_address(address));
    // On aarch64, qemu and kernels with 39-bit addresses put the stack among the device's.
    assert!(cfg!(target_arch = "aarch64") || !is_device_address(&raw const first as u64));
    add_indices(&mut second, address, 256);
    assert!(first.0.download::<u32>(address, 256).unwrap().into_iter().eq(0..256));
}

/// One block keeps rewriting words whose halves are equal, while another counts the times that they differ.
#[test]
fn an_access_of_64_bits_is_indivisible() {
    for (engine, width) in [(Engine::Interp, 64), (Engine::Interp, 128), (Engine::Jit, 64), (Engine::Jit, 128)] {
        let code = format!(
            "S2R R5, SR_CTAid_X; ISETP.EQ P1, pt, R5, RZ; LOP.AND R6, R0, 0x3; ISCADD R4, R6, c[0x0][0x24], 0x4; MOV R7, RZ;
             again: MOV R8, R7; MOV R9, R7; MOV R10, R7; MOV R11, R7; @P1 ST.{width} [R4], R8; LD.{width} R8, [R4];
             ISETP.NE P0, pt, R8, R9; ISETP.NE.OR P0, pt, R10, R11, P0; @P0 ST [R3], R7;
             IADD R7, R7, 0x1; ISETP.LT P0, pt, R7, 0x20000; @P0 BRA again"
        );
        let mut rig = Rig::new(Fermi(&code), |options| (options.engine, options.threads) = (engine, 2));
        rig.launch(8, 32).unwrap();
        assert_eq!(rig.results(), [0; 64], "{engine:?}, {width} bits");
    }
}
