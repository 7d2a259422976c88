//! The debugger, for launch files and for programs under `exec`.

mod breakpoint;
mod calls;
mod command;
mod console;
mod expression;
mod motion;
mod obey;
mod show;
mod source;
mod thread;
mod watchpoint;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use warplift_jit_runtime::stepper::Stepper;
use warplift_jit_runtime::{self as runtime, Device, Kernel, Launch};

use crate::element::Element;
use crate::findings::Told;
use breakpoint::Breakpoints;
use command::{Command, Motion};
use console::Console;
use show::{Buffer, Shown};
use source::Focus;

/// What a session came to.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// What the checks found, and the faults that ended launches.
    pub faults: Vec<runtime::Fault>,
    /// Whether a command in a script was refused.
    pub refused: bool,
    /// What `--stats`, `--profile` and `--estimate` print.
    pub counts: String,
    /// Launches and times.
    pub totals: runtime::Totals,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaving {
    Quit,
    Restart,
}

/// A session: its console, its breakpoints, and what it has said already.
#[derive(Default)]
pub struct Debugger {
    console: Console,
    /// Setting it pauses a running kernel.
    interrupt: Option<Arc<AtomicBool>>,
    breakpoints: Breakpoints,
    /// The buffers' types, where a launch file gives them.
    types: HashMap<String, Element>,
    /// The named allocations, as they were when the launch began.
    buffers: Vec<Buffer>,
    focus: Focus,
    /// Whether `continue` is still in force from the last launch.
    running: bool,
    /// Each finding stops the session once.
    found: Told,
    leaving: Option<Leaving>,
    can_restart: bool,
    summary: Summary,
}

impl Debugger {
    /// A debugger whose owner can run the launches again. Setting `interrupt` pauses a running kernel.
    pub fn restartable(interrupt: Option<Arc<AtomicBool>>) -> Self {
        Self { interrupt, can_restart: true, ..Self::default() }
    }

    /// Gives the buffers' types, by name.
    pub fn set_types(&mut self, types: HashMap<String, Element>) {
        self.types = types;
    }

    /// Tells what the checks found last, and takes commands until the user quits or restarts.
    pub fn end_run(&mut self, device: &mut Device, findings: &[runtime::Fault]) {
        findings.iter().for_each(|finding| _ = self.tell_finding(finding));
        self.afterwards(device);
    }

    /// What the session came to, if the user quit. Otherwise the debugger is made ready for another run.
    pub fn conclude(&mut self) -> Option<Summary> {
        (self.running, self.found) = (false, Told::default());
        (self.leaving.take() == Some(Leaving::Quit)).then(|| self.summary.clone())
    }

    /// Whether the user has left the launches unfinished.
    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    /// Runs one launch as the user directs.
    pub fn launch(&mut self, device: &mut Device, kernel: &Kernel, launch: &Launch) -> runtime::Result<()> {
        self.buffers = self.named_buffers(device);
        device.step_through(kernel, launch, |stepper| {
            self.breakpoints.start_launch(stepper);
            self.focus = Focus::default();
            if !self.running {
                self.console.say(format!("launch of {}", kernel.info().display_name()));
                if self.begin_warp(stepper) {
                    self.tell_place(stepper);
                }
            } else if !self.stops_here(stepper) {
                self.go(stepper, Motion::Continue);
            }
            while self.leaving.is_none() && !matches!(stepper.ending(), Some(Ok(()))) {
                let command = self.next_command();
                // After a fault there is only looking, and going on gives the fault to the caller.
                if stepper.ending().is_some() && matches!(command, Command::Go(Motion::Continue)) {
                    break;
                }
                let answer = self.obey(command, stepper);
                self.answer(answer);
            }
        })
    }

    /// Takes commands once nothing is left to run.
    fn afterwards(&mut self, device: &mut Device) {
        self.console.say("the run is over: `print` shows its buffers, and `restart` begins again");
        self.buffers = self.named_buffers(device);
        while self.leaving.is_none() {
            let answer = match self.next_command() {
                Command::Print(print) => print.plain.and_then(|what| {
                    show::buffer(&self.buffers, &what, &mut |address| {
                        let mut byte = [0];
                        device.read(address, &mut byte).ok().map(|()| byte[0])
                    })
                }),
                command => self.obey_anywhere(command, None),
            };
            self.answer(answer);
        }
    }

    fn named_buffers(&self, device: &Device) -> Vec<Buffer> {
        let buffer = |it: runtime::Allocation| {
            let name = it
                .name
                .filter(|name| (it.is_buffer || it.is_variable) && !thread::BUILT_IN.contains(&name.as_str()))?;
            Some(Buffer { element: self.types.get(&name).copied(), name, address: it.address, bytes: it.size })
        };
        device.allocations().filter_map(buffer).collect()
    }

    fn next_command(&mut self) -> Command {
        loop {
            match self.console.read().map_or(Ok(Command::Quit), |line| Command::parse(&line)) {
                Ok(command) => return command,
                Err(why) => self.answer(Err(why)),
            }
        }
    }

    fn answer(&mut self, answer: Shown) {
        match answer {
            Ok(text) => self.console.say(text),
            Err(why) => self.summary.refused |= self.console.complain(&why),
        }
    }

    fn tell_place(&mut self, stepper: &Stepper) {
        self.console.say(source::place(stepper, self.focus));
    }

    /// Says whether it was news.
    fn tell_finding(&mut self, finding: &runtime::Fault) -> bool {
        let is_new = self.found.is_news(finding);
        if is_new {
            self.summary.faults.push(finding.clone());
            self.console.say(finding.to_string());
        }
        is_new
    }
}
