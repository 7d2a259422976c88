//! Compiling is bounded, whatever the program, and stops when it is asked to.

use super::{assembled, request};
use crate::sample::Rng;
use std::cell::Cell;
use warplift_translator::jit::{Backend, CompileError};

/// Branches that never reconverge, so that lanes may be waiting in ever more places.
fn tangle(branches: u32) -> String {
    let (mut rng, mut text) = (Rng(1), ".arch sm_20\n.kernel k\nS2R R0, SR_Tid_X\n".to_owned());
    (4..12).for_each(|reg| text += &format!("LDS R{reg}, [R0+{:#x}]\n", 4 * reg));
    for at in 0..branches {
        let [a, b, c] = [(); 3].map(|()| 4 + rng.word() % 8);
        let target = (at + rng.word() % 50).min(branches - 1);
        text +=
            &format!("ISETP.LT.AND P0, pt, R{a}, R{b}, pt\n@P0 BRA s{target}\nIMAD R{a}, R{b}, R{c}, R{a}\ns{at}:\n");
    }
    text + "STS [R0], R4\nEXIT\n"
}

#[test]
fn a_longer_tangle_of_branches_makes_no_more_code() {
    let backend = Backend::for_x86(false).unwrap();
    let size = |branches| {
        backend.compile(&assembled(&tangle(branches)), &request([64, 1, 1]), false, &|| true).unwrap().code.len()
    };
    let (short, long) = (size(1500), size(6000));
    assert!(long < short * 3 / 2 && long < 1 << 20, "{short} bytes, and then {long}");
}

#[test]
fn compiling_stops_when_it_is_no_longer_wanted() {
    let asked = Cell::new(0);
    let go_on = || asked.replace(asked.get() + 1) < 3;
    let compiled =
        Backend::for_x86(false).unwrap().compile(&assembled(&tangle(100)), &request([64, 1, 1]), false, &go_on);
    assert_eq!((compiled.err(), asked.get()), (Some(CompileError::Cancelled), 4));
}
