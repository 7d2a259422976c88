//! A thread's call stack, in the terms of the source.

use warplift_jit_runtime::stepper::Stepper;
use warplift_loader::debug::{Scope, Symbols};
use warplift_loader::{Kernel, names};

/// One call that has not returned, inlined or not.
pub(super) struct Call<'a> {
    pub(super) function: String,
    /// The instruction that it is at, and that instruction's file and line.
    pub(super) address: u32,
    pub(super) line: Option<(String, u32)>,
    /// Innermost first.
    pub(super) scopes: Vec<&'a Scope>,
    pub(super) stack_pointer: u32,
    /// Whether its parameters have been stored.
    pub(super) has_begun: bool,
}

pub(super) fn symbols<'a>(stepper: &'a Stepper) -> Option<&'a Symbols> {
    stepper.kernel().info().debug.symbols.as_deref()
}

/// The calls of a lane of the current warp, innermost first. A thread that has exited has none.
pub(super) fn calls<'a>(stepper: &'a Stepper, lane: usize) -> Vec<Call<'a>> {
    let (kernel, symbols) = (stepper.kernel().info(), symbols(stepper));
    let (mut calls, mut stack_pointer) = (Vec::new(), stepper.stack_top());
    for address in stepper.call_stack(lane).into_iter().rev() {
        let frame = symbols.and_then(|symbols| symbols.frame_at(address));
        stack_pointer = stack_pointer.wrapping_sub(frame.map_or(0, |frame| frame.size));
        let has_begun = frame.is_none_or(|frame| address >= frame.body);
        let scopes: Vec<&Scope> = symbols.into_iter().flat_map(|symbols| symbols.scopes_at(address)).collect();
        let mut line = kernel.line_at(address).map(|line| (line.file.to_string(), line.line));
        let call = |function, line, scopes| Call { function, address, line, scopes, stack_pointer, has_begun };
        let mut inlined = Vec::new();
        for scopes in scopes.split_inclusive(|scope| scope.function.is_some()) {
            let own = scopes[scopes.len() - 1];
            let line = std::mem::replace(&mut line, own.inlined_at.clone());
            inlined.push(call(own.function.clone().unwrap_or_default(), line, scopes.to_vec()));
        }
        inlined.extend(inlined.is_empty().then(|| call(function_at(kernel, address), line, Vec::new())));
        calls.extend(inlined.into_iter().rev());
    }
    calls.reverse();
    calls
}

fn function_at(kernel: &Kernel, address: u32) -> String {
    let function = kernel.functions.iter().rfind(|function| function.address <= address);
    names::short_name(function.map_or(&kernel.name, |function| &function.name))
}
