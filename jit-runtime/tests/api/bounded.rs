//! What a launch may cost: time limits that act whatever is running, small stacks, and local memory.

use crate::support::Code::Fermi;
use crate::support::{Rig, assert_says};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use warplift_jit_runtime::{Engine, Error, FaultKind, Limit, Reason};

/// Prints `input` as a string.
const PRINT: &str = ".global format, 4; .string \"%s\"; .bank 14; .relocate address32, format; .word 0 ---
    .stack 16; IADD R1, R1, -0x10; MOV R5, c[0x0][0x24]; STL [R1], R5;
    again: MOV R4, c[0xe][0x0]; IADD R5, R1, c[0x0][0x4]; JCAL vprintf; BRA again";

/// A warp's turn would be 256 of these calls. The first sets the interrupt, and then outlasts any tick of the clock.
#[test]
fn an_interrupt_does_not_wait_for_the_end_of_a_turn() {
    for engine in [Engine::Interp, Engine::Jit] {
        let (flag, calls) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
        let mut rig = Rig::new(Fermi(PRINT), |options| {
            let (flag, calls) = (flag.clone(), calls.clone());
            (options.engine, options.interrupt) = (engine, Some(flag.clone()));
            options.print = Some(Arc::new(move |_| {
                flag.store(true, Relaxed);
                calls.fetch_add(1, Relaxed);
                std::thread::sleep(Duration::from_millis(100));
            }));
        });
        rig.device.write(rig.input, b"text\0").unwrap();
        let fault = rig.fault(1, 32);
        assert_eq!((fault.kind, fault.warps.len()), (FaultKind::Interrupted, 1));
        assert!(calls.load(Relaxed) < 100);
    }
}

#[test]
fn an_interrupted_launch_does_not_wait_for_the_compiler() {
    let code = "IMAD R0, R0, R0, R2; LOP.XOR R2, R0, R2;".repeat(2000) + "ST [R3], R0";
    let interrupt = Some(Arc::new(AtomicBool::new(true)));
    let mut rig = Rig::new(Fermi(&code), |options| (options.engine, options.interrupt) = (Engine::Jit, interrupt));
    assert_eq!(rig.fault(16, 32).kind, FaultKind::Interrupted);
    assert_eq!(rig.device.totals().reasons[Reason::Compiling as usize], rig.device.totals().interpreted);
    assert!(rig.device.totals().interpreted > 0);
}

#[test]
fn a_thread_with_a_small_stack_can_launch() {
    for engine in [Engine::Interp, Engine::Jit, Engine::Auto] {
        let code = Fermi("IMAD R5, R0, R0, R0; ST [R3], R5");
        let mut rig = Rig::new(code, |options| (options.engine, options.threads) = (engine, 2));
        let small = std::thread::Builder::new().stack_size(64 << 10);
        let results = small.spawn(move || rig.launch(2000, 64).map(|()| rig.results())).unwrap().join().unwrap();
        assert!(results.unwrap().into_iter().eq((0..64).map(|n| n * n + n)));
    }
}

#[test]
fn the_resident_threads_local_memory_must_fit_in_the_cards() {
    let mut rig = Rig::new(Fermi(".stack 480000; STL [R1+-0x4], R0"), |_| ());
    let Err(Error::Limit(exceeded)) = rig.launch(1000, 512) else { panic!("it wasn't refused") };
    assert_eq!(exceeded.limit, Limit::Memory);
    assert_says(exceeded, &["bytes of local memory", "23040 resident threads", "1610612736 bytes"]);
    rig.launch(2, 32).unwrap();
}
