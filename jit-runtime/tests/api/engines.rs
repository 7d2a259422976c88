//! Running on both engines, and saying why the interpreter ran.

use crate::support::Code::Fermi;
use crate::support::Rig;
use warplift_jit_runtime::{Checks, Engine, FaultKind, Options, Reason};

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
