//! Running a kernel until there is a reason to stop.

use std::sync::atomic::Ordering;

use warplift_jit_runtime::stepper::Stepper;
use warplift_jit_runtime::{Error, Fault};

use super::Debugger;
use super::command::Motion;

impl Debugger {
    pub(super) fn go(&mut self, stepper: &mut Stepper, motion: Motion) {
        self.running = motion == Motion::Continue;
        let line = |stepper: &Stepper| stepper.kernel().info().line_at(stepper.place().2).map(ToString::to_string);
        match motion {
            Motion::Continue => while self.advance(stepper) && !self.stops_here(stepper) {},
            Motion::Step(count) if (0..count).all(|_| self.step_warp(stepper)) => self.tell_place(stepper),
            Motion::Step(_) => {}
            Motion::Next => {
                let start = line(stepper);
                while self.step_warp(stepper) {
                    if start.is_none() || line(stepper) != start {
                        return self.tell_place(stepper);
                    }
                }
            }
        }
    }

    /// Whether a breakpoint stops the current warp, which is then said.
    pub(super) fn stops_here(&mut self, stepper: &Stepper) -> bool {
        let Some(number) = self.breakpoints.hit(stepper) else { return false };
        self.console.say(format!("breakpoint {number} in {}", stepper.kernel().info().display_name()));
        self.tell_place(stepper);
        true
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
        stepper.step();
        let news: Vec<Fault> = stepper.take_findings().into_iter().filter(|it| self.tell_finding(it)).collect();
        match stepper.ending() {
            Some(Ok(())) => self.console.say(format!("{} has finished", stepper.kernel().info().display_name())),
            Some(Err(error)) => {
                self.summary.faulted = true;
                self.console.say(error.to_string());
                if let Error::Fault(fault) = error {
                    self.blame(stepper, fault);
                }
            }
            None if !news.is_empty() => {
                self.blame(stepper, &news[0]);
                self.tell_place(stepper);
            }
            None if self.interrupt.as_ref().is_some_and(|flag| flag.swap(false, Ordering::Relaxed)) => {
                self.console.say("interrupted");
                self.tell_place(stepper);
            }
            None => return true,
        }
        false
    }

    /// Chooses the lane that did it.
    fn blame(&mut self, stepper: &Stepper, fault: &Fault) {
        self.lane = fault.site.as_ref().map_or(self.lane, |site| stepper.lane_of(site.thread));
    }
}
