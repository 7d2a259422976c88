//! Running on both engines, and saying why the interpreter ran.

use crate::support::Code::Fermi;
use crate::support::Rig;
use warplift_jit_runtime::{Checks, Engine, FaultKind, Launch, Options, Reason};

#[test]
fn a_launch_on_both_engines_takes_effect_once() {
    let code = ".global format, 4; .string \"%d\\n\"; .bank 14; .relocate address32, format; .word 0 ---
        .stack 16; MOV R5, 0x1; RED.ADD [R3], R5; S2R R6, SR_GridParam; ST [R4], R6; MOV R20, R4;
        MOV R4, 0x10; JCAL malloc; ST [R20+0x4], R4;
        IADD R1, R1, -0x10; S2R R5, SR_CTAid_X; STL [R1], R5; MOV R4, c[0xe][0x0]; IADD R5, R1, c[0x0][0x4]; JCAL vprintf";
    let mut rig = Rig::new(Fermi(code), |options| options.compare_engines = true);
    rig.launch(3, 1).unwrap();
    rig.launch(2, 1).unwrap();
    assert_eq!(rig.device.take_findings(), []);
    assert_eq!((rig.results()[0], rig.device.heap_used(), rig.device.totals().launches), (5, 5 * 16, 2));
    assert_eq!(rig.device.take_output(), b"0\n1\n2\n0\n1\n");
}

#[test]
fn a_fault_that_both_engines_give_is_no_difference() {
    let mut rig = Rig::new(Fermi("ST [R3], R0; ST [RZ], R0"), |options| options.compare_engines = true);
    assert_eq!(rig.fault(1, 64).kind, FaultKind::OutOfBounds);
    assert_eq!(rig.device.take_findings(), []);
}

#[test]
fn every_interpreted_instruction_has_a_reason() {
    let only = |code, configure: fn(&mut Options)| {
        let mut rig = Rig::new(Fermi(code), configure);
        rig.launch(2, 64).unwrap();
        let totals = rig.device.totals();
        assert_eq!(totals.reasons.iter().sum::<u64>(), totals.interpreted);
        Reason::ALL.into_iter().filter(|&reason| totals.reasons[reason as usize] > 0).collect::<Vec<_>>()
    };
    let (plain, jit) = ("ST [R3], R0", |options: &mut Options| options.engine = Engine::Jit);
    assert_eq!(only(plain, jit), []);
    assert_eq!(only(plain, |_| ()), [Reason::Cold]);
    assert_eq!(only(plain, |options| options.engine = Engine::Interp), [Reason::Options]);
    assert_eq!(only(plain, |options| options.checks = Checks::ALL), [Reason::Options]);
    assert_eq!(only("MOV R4, 0x10; JCAL malloc", jit), [Reason::Exit]);
    assert_eq!(only("SAM; RAM", jit), [Reason::Limit]);
}

#[test]
fn code_follows_a_stride_that_changes_between_launches() {
    let code = Fermi("IMAD R5, R0, c[0x0][0x24], R0; ST [R3], R5");
    let mut rig = Rig::new(code, |options| options.engine = Engine::Jit);
    for stride in [7u32, 7, 1000, 0, 7] {
        let launch = Launch::new([1, 1, 1], [64, 1, 1]).pointer(rig.out).arg(stride);
        rig.device.launch(&rig.kernel, &launch).unwrap();
        assert_eq!(rig.results(), Vec::from_iter((0..64).map(|thread| thread * (stride + 1))));
    }
    assert_eq!(rig.device.totals().interpreted, 0);
}

#[test]
fn a_load_with_a_long_stride_sees_the_store_before_it() {
    // Lane 3 loads the word that lane 5 has just stored. The other lanes' words are 1 KiB apart.
    let code = Fermi(
        "MOV R6, c[0x0][0x24]; IADD R7, R6, R2; IADD R8, R0, 0x64; ST [R7+0xbec], R8;
         MOV R9, c[0x0][0x20]; ISCADD R7, R0, R9, 0xa; LD R5, [R7]; ST [R7+0x200], R5",
    );
    let mut rig = Rig::new(code, |options| options.engine = Engine::Jit);
    let words = rig.device.upload(&[1u32; 32 * 256]).unwrap();
    rig.device.launch(&rig.kernel, &Launch::new([1, 1, 1], [32, 1, 1]).pointer(words).pointer(words)).unwrap();
    let after: Vec<u32> = rig.device.download(words, 32 * 256).unwrap();
    for lane in 0..32 {
        assert_eq!(after[256 * lane + 128], if lane == 3 { 105 } else { 1 }, "lane {lane}");
    }
}
