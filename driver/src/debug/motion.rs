//! Running a kernel until there is a reason to stop.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use warplift_jit_runtime::stepper::Stepper;
use warplift_jit_runtime::{Error, Fault};

use super::breakpoint::Hit;
use super::command::Motion;
use super::source::{self, Focus};
use super::{Debugger, calls, show};

/// What a step does about calls.
#[derive(Clone, Copy)]
enum Calls {
    Enter,
    Pass,
    /// Runs until the call this far out from the innermost returns.
    Leave(usize),
}

impl Debugger {
    pub(super) fn go(&mut self, stepper: &mut Stepper, motion: Motion) {
        self.running = motion == Motion::Continue;
        let (has_symbols, outward) = (calls::symbols(stepper).is_some(), std::mem::take(&mut self.focus.depth));
        let arrived = match motion {
            Motion::Continue => {
                while self.advance(stepper) && !self.stops_here(stepper) {}
                false
            }
            Motion::Step(count) if has_symbols => (0..count).all(|_| self.step_line(stepper, Calls::Enter)),
            Motion::Next(count) if has_symbols => (0..count).all(|_| self.step_line(stepper, Calls::Pass)),
            Motion::Finish => self.step_line(stepper, Calls::Leave(outward)),
            Motion::Next(count) => (0..count).all(|_| self.step_optimised_line(stepper)),
            Motion::Step(count) | Motion::Instructions(count) => (0..count).all(|_| self.step_warp(stepper)),
        };
        match motion {
            Motion::Instructions(_) if arrived => self.console.say(show::place(stepper, self.focus.lane)),
            _ if arrived => self.tell_place(stepper),
            _ => {}
        }
    }

    /// Whether a breakpoint stops the current warp, which is then said.
    pub(super) fn stops_here(&mut self, stepper: &Stepper) -> bool {
        let Some(Hit { lane, message }) = self.breakpoints.hit(stepper, &self.buffers, self.focus.lane) else {
            return false;
        };
        self.focus = Focus { lane, depth: 0 };
        self.console.say(message);
        self.tell_place(stepper);
        true
    }

    /// Takes the current warp past its kernel's prologue, so that the parameters can be seen. Says whether it got there.
    pub(super) fn begin_warp(&mut self, stepper: &mut Stepper) -> bool {
        let body = calls::symbols(stepper).and_then(|symbols| symbols.frame_at(0)).map_or(0, |frame| frame.body);
        while stepper.ending().is_none()
            && stepper.place().2 < body
            && stepper.is_ready(stepper.place().1) == Some(true)
        {
            if !self.step_warp(stepper) {
                return false;
            }
        }
        true
    }

    /// Takes the current thread to another line of the user's source. Says whether it got there with nothing else to report.
    fn step_line(&mut self, stepper: &mut Stepper, manner: Calls) -> bool {
        let mut start = calls::calls(stepper, self.focus.lane);
        let (depth, line) = (start.len(), start.drain(..).next().and_then(|call| call.line));
        let (has_symbols, mut is_found) = (calls::symbols(stepper).is_some(), HashMap::new());
        while self.step_warp(stepper) && !self.stops_here(stepper) {
            let (active, calls) = (stepper.active_lanes(), calls::calls(stepper, self.focus.lane));
            let Some(call) = calls.first() else {
                self.console.say(format!("the thread in lane {} has exited", self.focus.lane));
                self.focus.lane = active.trailing_zeros() as usize % 32;
                return true;
            };
            let is_elsewhere = match manner {
                _ if active >> self.focus.lane & 1 == 0 || !call.has_begun => false,
                Calls::Leave(outward) => calls.len() + outward < depth,
                // A function whose source can't be shown is one of ours.
                Calls::Enter if calls.len() > depth => call.line.as_ref().is_some_and(|(file, _)| {
                    *is_found.entry(file.clone()).or_insert_with(|| stepper.source(file).is_some())
                }),
                _ => calls.len() < depth || calls.len() == depth && call.line != line,
            };
            if is_elsewhere && (call.line.is_some() || !has_symbols) {
                return true;
            }
        }
        false
    }

    fn step_optimised_line(&mut self, stepper: &mut Stepper) -> bool {
        let line = |stepper: &Stepper| stepper.kernel().info().line_at(stepper.place().2).map(ToString::to_string);
        let start = line(stepper);
        while self.step_warp(stepper) {
            if start.is_none() || line(stepper) != start {
                return true;
            }
        }
        false
    }

    /// Takes the current warp to its next instruction. Other warps run only while it waits for them.
    /// Says whether it got there with nothing else to report.
    fn step_warp(&mut self, stepper: &mut Stepper) -> bool {
        let (block, warp, _) = stepper.place();
        let mut due = stepper.is_ready(warp) == Some(true);
        loop {
            let in_block = stepper.place().0 == block;
            match if in_block { stepper.is_ready(warp) } else { stepper.choose_block(block).ok().map(|()| false) } {
                Some(true) if !due => return stepper.choose_warp(warp).is_ok(),
                None => {
                    self.console.say(format!("warp {warp} has finished"));
                    if stepper.is_ready(stepper.place().1) == Some(true) || self.advance(stepper) {
                        self.tell_place(stepper);
                    }
                    return false;
                }
                _ if !self.advance(stepper) => return false,
                _ => due = false,
            }
        }
    }

    /// Runs one instruction, and says whether the kernel may go on. If not, the user has been told why.
    fn advance(&mut self, stepper: &mut Stepper) -> bool {
        let (.., address) = stepper.place();
        stepper.step();
        let change = self.breakpoints.watched_change(stepper, &self.buffers);
        let is_watched = change.map(|hit| self.tell_change(stepper, hit, address)).is_some();
        let news: Vec<Fault> = stepper.take_findings().into_iter().filter(|it| self.tell_finding(it)).collect();
        match stepper.ending() {
            Some(Ok(())) => self.console.say(format!("{} has finished", stepper.kernel().info().display_name())),
            Some(Err(error)) => {
                self.console.say(error.to_string());
                if let Error::Fault(fault) = error {
                    self.summary.faults.push((**fault).clone());
                    self.blame(stepper, fault);
                }
            }
            None if !news.is_empty() => {
                self.blame(stepper, &news[0]);
                self.tell_place(stepper);
            }
            None if is_watched => {}
            None if self.interrupt.as_ref().is_some_and(|flag| flag.swap(false, Ordering::Relaxed)) => {
                self.console.say("interrupted");
                self.tell_place(stepper);
            }
            None => return true,
        }
        false
    }

    /// Says who changed what a watchpoint watches, by the instruction at `address`.
    fn tell_change(&mut self, stepper: &Stepper, Hit { lane, message }: Hit, address: u32) {
        self.focus = Focus { lane, depth: 0 };
        let [block, thread] = [stepper.place().0, stepper.thread_index(lane)].map(source::triple);
        let place = match stepper.kernel().info().line_at(address) {
            Some(line) => format!("{line}{}", source::quoted(stepper, &line.file, line.line)),
            None => show::instruction(stepper, address),
        };
        self.console.say(format!("{message}\n  by block {block}, thread {thread} at {place}"));
    }

    /// Chooses the lane that did it.
    fn blame(&mut self, stepper: &Stepper, fault: &Fault) {
        self.focus.lane = fault.site.as_ref().map_or(self.focus.lane, |site| stepper.lane_of(site.thread));
    }
}
