//! Device memory, and what kernels print.

use crate::support::Code::{Fermi, Tesla};
use crate::support::{Rig, assert_says};
use warplift_jit_runtime::{Checks, Engine, FaultKind};

#[test]
fn copies_stay_within_one_live_allocation() {
    let Rig { mut device, out, input, .. } = Rig::new(Fermi("NOP"), |_| ());
    device.write(out + 252, &[1, 2, 3, 4]).unwrap();
    device.copy(input, out + 252, 4).unwrap();
    device.fill(input + 4, &[9, 8], 2).unwrap();
    assert_eq!(device.download::<u8>(input, 9).unwrap(), [1, 2, 3, 4, 9, 8, 9, 8, 0]);
    assert_says(device.write(out + 253, &[0; 4]).unwrap_err(), &["run past the end"]);
    assert_says(device.download::<u64>(out, usize::MAX).unwrap_err(), &["run past the end"]);
    assert_says(device.free(out + 4).unwrap_err(), &["not the start"]);
    device.free(input).unwrap();
    assert_says(device.read(input, &mut [0]).unwrap_err(), &["not in any live allocation"]);
    let again = device.allocate(256).unwrap();
    assert_eq!(device.download::<u8>(again, 256).unwrap(), [0; 256]);
}

#[test]
fn a_kernel_reaches_the_far_end_of_a_buffer_of_1200_megabytes() {
    const BYTES: u64 = 1_200_000_000;
    let mut rig = Rig::new(Fermi("IADD32I R4, R4, 0x47868b00; ST [R4], R0"), |_| ());
    rig.input = rig.device.allocate(BYTES).unwrap();
    rig.launch(1, 64).unwrap();
    assert!(rig.device.download::<u32>(rig.input + BYTES - 256, 64).unwrap().into_iter().eq(0..64));
}

#[test]
fn a_small_overrun_is_forgiven_and_a_wild_address_is_not() {
    for engine in [Engine::Interp, Engine::Jit] {
        Rig::new(Fermi("ST [R4+0x40], R0"), |options| options.engine = engine).launch(1, 64).unwrap();
        for wild in [0x0u32, 0x1000_0000, 0x7fff_fff0, 0xfdff_ff00] {
            let (fermi, tesla) =
                (format!("MOV32I R5, {wild:#x}; ST [R5], R0"), format!("MVI R5, {wild:#x}; GST.U32 global14[R5], R0"));
            for code in [Fermi(&fermi), Tesla(&tesla)] {
                assert_eq!(Rig::new(code, |options| options.engine = engine).fault(1, 1).kind, FaultKind::OutOfBounds);
            }
        }
    }
}

#[test]
fn printed_text_comes_in_order_of_block_on_any_number_of_threads() {
    let code = ".global format, 4; .string \"%d\\n\"; .bank 14; .relocate address32, format; .word 0 ---
                .stack 16; IADD R1, R1, -0x10; S2R R5, SR_CTAid_X; STL [R1], R5;
                MOV R4, c[0xe][0x0]; IADD R5, R1, c[0x0][0x4]; JCAL vprintf";
    for threads in [1, 3] {
        let mut rig = Rig::new(Fermi(code), |options| options.threads = threads);
        rig.launch(5000, 2).unwrap();
        let expected: String = (0..5000).map(|block| format!("{block}\n{block}\n")).collect();
        assert!(rig.device.take_output() == expected.as_bytes());
    }
}

#[test]
fn tesla_drops_the_low_bits_of_an_address_and_only_the_memory_check_objects() {
    let global = "IADD32I R4, R4, 0x3; GLD.U32 R5, global14[R4]; IADD32I R3, R3, 0x1; GST.U32 global14[R3], R5";
    let shared = "GLD.U32 R5, global14[R4]; IADD32I R6, R2, 0x1; R2A A2, R6; R2G.U32.U32 g[A2+0x8], R5;
                  MOV R6, g[A2+0x8]; GST.U32 global14[R3], R6";
    for code in [global, shared] {
        for (engine, checks) in
            [(Engine::Interp, Checks::NONE), (Engine::Jit, Checks::NONE), (Engine::Auto, Checks::ALL)]
        {
            let mut rig = Rig::new(Tesla(code), |options| (options.engine, options.checks) = (engine, checks));
            let words: Vec<u32> = (0..64).map(|index| 0x0403_0201 + index).collect();
            rig.device.write(rig.input, bytemuck::cast_slice(&words)).unwrap();
            rig.launch(1, 64).unwrap();
            assert_eq!(rig.results(), words);
            let kinds: Vec<_> = rig.device.take_findings().iter().map(|it| it.kind).collect();
            assert_eq!(kinds, vec![FaultKind::Misaligned; if checks.memory { 2 } else { 0 }]);
        }
    }
}

#[test]
fn printf_formats_32_values_and_prints_later_specifiers_as_they_stand() {
    let code = format!(
        ".global format, 80; .string \"{}%5.2f%%%s\"; .bank 14; .relocate address32, format; .word 0 ---
         MOV R5, c[0x0][0x20]; MOV R4, c[0xe][0x0]; JCAL vprintf",
        "%d".repeat(33)
    );
    let mut rig = Rig::new(Fermi(&code), |_| ());
    rig.launch(1, 1).unwrap();
    assert_eq!(String::from_utf8(rig.device.take_output()).unwrap(), "0".repeat(32) + "%d%5.2f%%s");
}

/// Windows would charge for all of it.
#[cfg(unix)]
#[test]
fn all_of_a_cards_capacity_can_be_allocated_at_once() {
    use warplift_jit_runtime::{Device, Profile};
    for card in Profile::all() {
        let capacity = Device::memory_capacity(card);
        assert!(card.memory - capacity < 64 << 20);
        Device::new(card, Default::default()).unwrap().allocate(capacity).unwrap();
    }
}
