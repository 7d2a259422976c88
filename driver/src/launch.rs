//! Runs a program's launch with what the session asks for: capture, the debugger and counts.

use std::sync::{LazyLock, Mutex};

use warplift_jit_runtime::{Device, Error, Kernel, Launch, Reason, Result, Totals};

use crate::debug::Debugger;
use crate::process::{count, save_fault, session};
use crate::session::Counter;
use crate::{Request, capture, lock};

/// Runs a launch. `counted` is how much of the device's totals the session's counters hold, and is brought up to date.
pub fn run(device: &mut Device, request: &Request, counted: &mut Totals) -> Result<()> {
    let launch = Launch::new(request.grid, request.block).shared(request.shared).packed(request.params);
    let capture = capture::begin(device, request);
    let outcome = if session().settings.debug {
        debug(device, request.kernel, &launch)
    } else {
        device.launch(request.kernel, &launch)
    };
    if let Some(capture) = capture {
        capture.finish(device, &outcome);
    }
    if let Err(Error::Fault(fault)) = &outcome {
        save_fault(fault);
    }
    let now = device.totals();
    let before = std::mem::replace(counted, now);
    count(Counter::Launches, now.launches - before.launches);
    count(Counter::KernelNanoseconds, (now.kernel_time - before.kernel_time).as_nanos() as u64);
    count(Counter::CompileNanoseconds, (now.compile_time - before.compile_time).as_nanos() as u64);
    count(Counter::Traced, now.traced - before.traced);
    for (index, reason) in Reason::ALL.into_iter().enumerate() {
        count(Counter::Interpreted(reason), now.reasons[index] - before.reasons[index]);
    }
    outcome
}

fn debug(device: &mut Device, kernel: &Kernel, launch: &Launch) -> Result<()> {
    static DEBUGGER: LazyLock<Mutex<Debugger>> = LazyLock::new(Mutex::default);
    let mut debugger = lock(&DEBUGGER);
    let outcome = debugger.launch(device, kernel, launch);
    if debugger.is_leaving() {
        // SAFETY: it has no requirements. The program's destructors would call us, and wait for our locks.
        unsafe { libc::_exit(if outcome.is_ok() { 0 } else { 3 }) };
    }
    outcome
}
