//! The functions that the driver gives to kernels.

mod format;
mod opencl_format;

use crate::FaultKind;
use crate::lanes::each_lane;
use crate::memory::Heap;
use crate::observe::HostRead;
use crate::state::{BlockState, CALL_ARGUMENTS, Failure, Outcome};
use crate::view::Thread;
use std::sync::{MutexGuard, PoisonError};
use warplift_translator::ir::{HostCall, Space};
use warplift_translator::state::Warp;

/// Where a string with no end is cut off.
const STRING_LIMIT: usize = 1 << 20;

/// Makes a call in each of `lanes`, lowest first.
#[inline(never)]
pub(crate) fn call(state: &mut BlockState, warp: &mut Warp, call: HostCall, lanes: u32) -> Outcome {
    let (pointer_bytes, mut text) = (state.context.kernel.module().pointer_bytes(), Vec::new());
    let outcome = each_lane(lanes).try_for_each(|lane| {
        let mut caller = Caller { state, warp, lane, pointer_bytes, register: CALL_ARGUMENTS.start };
        match call {
            HostCall::Printf => caller.printf(&mut text),
            HostCall::Malloc => caller.malloc(),
            HostCall::Free => caller.free(),
            HostCall::AssertFail => caller.assert_fail(),
        }
    });
    if !text.is_empty() {
        state.context.printer.print(state.view.block_number, &text);
    }
    outcome
}

/// One thread in a call.
struct Caller<'s, 'a> {
    state: &'s mut BlockState<'a>,
    warp: &'s mut Warp,
    lane: usize,
    pointer_bytes: usize,
    /// The register of the next argument.
    register: usize,
}

impl Caller<'_, '_> {
    fn printf(&mut self, text: &mut Vec<u8>) -> Outcome {
        let (format, next) = (self.pointer(), self.pointer());
        let count = match format {
            0 => u32::MAX,
            _ => {
                let (format, mut list) = (self.string(format, STRING_LIMIT)?, List { caller: self, next });
                match &format[..] {
                    opencl_format::MARK => opencl_format::write(text, &mut list).map(|()| 0)?,
                    format => format::write(text, format, &mut list)?,
                }
            }
        };
        self.give(count.into(), 4);
        Ok(())
    }

    fn malloc(&mut self) -> Outcome {
        let size = self.pointer();
        let address = self.heap().allocate(size);
        self.state.context.memory.shadow_at(address).inspect(|shadow| shadow.mark_unwritten(address, size));
        self.give(address, self.pointer_bytes);
        Ok(())
    }

    fn free(&mut self) -> Outcome {
        let address = self.pointer();
        let mut heap = self.heap();
        if address == 0 || heap.arena.free(address).is_some() {
            return Ok(());
        }
        let again = heap.arena.find_freed(address).is_some_and(|block| block.start == address);
        let why = if again { "which was already freed" } else { "which is no live block from malloc" };
        Err(Failure::new(FaultKind::OutOfBounds, self.lane, format!("a free of {address:#x}, {why}")))
    }

    fn assert_fail(&mut self) -> Outcome {
        let (assertion, file, line, function) = (self.pointer(), self.pointer(), self.argument(4), self.pointer());
        let mut text =
            |address| self.string(address, STRING_LIMIT).map(|text| String::from_utf8_lossy(&text).into_owned());
        let function = if function == 0 { String::new() } else { text(function)? + ": " };
        let message = format!("{}:{line}: {function}Assertion `{}` failed.", text(file)?, text(assertion)?);
        Err(Failure::new(FaultKind::Assert, self.lane, message))
    }

    fn heap(&self) -> MutexGuard<'_, Heap> {
        let heap = self.state.context.heap.expect("a kernel that calls the heap is launched with one");
        heap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pointer(&mut self) -> u64 {
        self.argument(self.pointer_bytes)
    }

    /// The next argument, of 4 or 8 bytes. A wide one takes an aligned pair of registers.
    fn argument(&mut self, bytes: usize) -> u64 {
        let first = self.register.next_multiple_of(bytes / 4);
        self.register = first + bytes / 4;
        self.warp.regs[first..self.register].iter().rfold(0, |value, row| value << 32 | u64::from(row.0[self.lane]))
    }

    fn give(&mut self, result: u64, bytes: usize) {
        for word in 0..bytes / 4 {
            self.warp.regs[CALL_ARGUMENTS.start + word].0[self.lane] = (result >> (32 * word)) as u32;
        }
    }

    fn read(&mut self, address: u64, bytes: usize) -> Outcome<u64> {
        let mut value = [0; 8];
        let thread = Thread { warp: self.warp.index, lane: self.lane };
        for (byte, address) in value.iter_mut().zip((0..bytes as u64).map(|index| address.wrapping_add(index))) {
            let stray = || self.state.context.stray(self.lane, "read", Space::Generic, address, 1);
            *byte = self.state.peek(thread, Space::Generic, address).ok_or_else(stray)?;
        }
        // Only the first byte is shown: a promoted `char` or `short` need have no more.
        let read = HostRead { warp: self.warp, lane: self.lane, address };
        self.state.observers.iter_mut().for_each(|observer| observer.host_read(&read));
        Ok(u64::from_le_bytes(value))
    }

    fn string(&mut self, address: u64, limit: usize) -> Outcome<Vec<u8>> {
        self.state.poll()?;
        let bytes = (0..limit as u64).map(|index| self.read(address.wrapping_add(index), 1).map(|byte| byte as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }
}

/// The arguments of a `printf`, each at its natural alignment in the thread's memory.
struct List<'c, 's, 'a> {
    caller: &'c mut Caller<'s, 'a>,
    next: u64,
}

impl format::Arguments for List<'_, '_, '_> {
    type Error = Box<Failure>;

    fn pointer_bytes(&self) -> usize {
        self.caller.pointer_bytes
    }

    fn next(&mut self, bytes: usize) -> Outcome<u64> {
        let address = self.next.wrapping_add(bytes as u64 - 1) & !(bytes as u64 - 1);
        self.next = address.wrapping_add(bytes as u64);
        self.caller.read(address, bytes)
    }

    fn string(&mut self, address: u64, limit: usize) -> Outcome<Vec<u8>> {
        self.caller.string(address, limit.min(STRING_LIMIT))
    }
}
