//! The debugger, for launch files and for programs under `exec`.

mod breakpoint;
mod command;
mod console;
mod motion;
mod show;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use warplift_jit_runtime::stepper::Stepper;
use warplift_jit_runtime::{self as runtime, Device, FaultKind, Kernel, Launch};

use crate::element::Element;
use breakpoint::Breakpoints;
use command::{Command, HELP, Motion};
use console::Console;
use show::{Buffer, Shown};

/// What a session came to.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Whether a kernel faulted, or a check found something.
    pub faulted: bool,
    /// Whether a command in a script was refused.
    pub refused: bool,
    /// What `--stats` and `--profile` print.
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
    lane: usize,
    /// Whether `continue` is still in force from the last launch.
    running: bool,
    /// Each finding stops the session once.
    found: BTreeSet<(FaultKind, String, Option<u32>)>,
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
        (self.running, self.found) = (false, BTreeSet::new());
        (self.leaving.take() == Some(Leaving::Quit)).then(|| self.summary.clone())
    }

    /// Whether the user has left the launches unfinished.
    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    /// Runs one launch as the user directs.
    pub fn launch(&mut self, device: &mut Device, kernel: &Kernel, launch: &Launch) -> runtime::Result<()> {
        let buffers = self.buffers(device);
        device.step_through(kernel, launch, |stepper| {
            self.breakpoints.resolve(stepper);
            if !self.running {
                self.console.say(format!("launch of {}", kernel.info().display_name()));
                self.tell_place(stepper);
            } else if !self.stops_here(stepper) {
                self.go(stepper, Motion::Continue);
            }
            while self.leaving.is_none() && !matches!(stepper.ending(), Some(Ok(()))) {
                let command = self.next_command();
                // After a fault there is only looking, and going on gives the fault to the caller.
                if stepper.ending().is_some() && matches!(command, Command::Go(Motion::Continue)) {
                    break;
                }
                let answer = self.obey(command, stepper, &buffers);
                self.answer(answer);
            }
        })
    }

    /// Takes commands once nothing is left to run.
    fn afterwards(&mut self, device: &mut Device) {
        self.console.say("the run is over: `print` shows its buffers, and `restart` begins again");
        let buffers = self.buffers(device);
        while self.leaving.is_none() {
            let answer = match self.next_command() {
                Command::Print(what) => show::buffer(&buffers, &what, &mut |address| {
                    let mut byte = [0];
                    device.read(address, &mut byte).ok().map(|()| byte[0])
                }),
                command => self.obey_anywhere(command, None),
            };
            self.answer(answer);
        }
    }

    fn buffers(&self, device: &Device) -> Vec<Buffer> {
        let buffer = |it: runtime::Allocation| {
            let name = it.name?;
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

    fn obey(&mut self, command: Command, stepper: &mut Stepper, buffers: &[Buffer]) -> Shown {
        match command {
            Command::Go(_) | Command::Block(_) if stepper.ending().is_some() => {
                return Err("the kernel has faulted, and can't go on; `restart` begins again".to_owned());
            }
            Command::Go(motion) => {
                self.go(stepper, motion);
                return Ok(String::new());
            }
            Command::Block(index) => stepper.choose_block(index).map_err(|error| error.to_string())?,
            Command::Warp(warp) => stepper.choose_warp(warp).map_err(|error| error.to_string())?,
            Command::Lane(lane) => self.lane = lane,
            Command::Where => {}
            Command::Warps => return Ok(show::warps(stepper)),
            Command::Stack => return Ok(show::stack(stepper)),
            Command::List => return Ok(show::listing(stepper)),
            Command::Registers => return Ok(show::registers(stepper, self.lane)),
            Command::Print(what) => return show::print(stepper, buffers, &what),
            Command::Examine(memory) => return show::examine(stepper, self.lane, &memory),
            command => return self.obey_anywhere(command, Some(stepper)),
        }
        Ok(show::place(stepper, self.lane))
    }

    /// The commands that need no running kernel.
    fn obey_anywhere(&mut self, command: Command, stepper: Option<&Stepper>) -> Shown {
        match command {
            Command::Break(None) => return Ok(self.breakpoints.list()),
            Command::Break(Some(breakpoint)) => return self.breakpoints.add(breakpoint, stepper),
            Command::Delete(number) => self.breakpoints.delete(number, stepper)?,
            Command::Help => return Ok(HELP.to_owned()),
            Command::Restart if !self.can_restart => {
                return Err("a program can't be restarted from inside; `quit`, and run it again".to_owned());
            }
            Command::Restart => self.leaving = Some(Leaving::Restart),
            Command::Quit => self.leaving = Some(Leaving::Quit),
            _ => return Err("no kernel is running; `restart` begins again".to_owned()),
        }
        Ok(String::new())
    }

    fn tell_place(&mut self, stepper: &Stepper) {
        self.console.say(show::place(stepper, self.lane));
    }

    /// Says whether it was news.
    fn tell_finding(&mut self, finding: &runtime::Fault) -> bool {
        let places = [finding.site.as_ref(), finding.related.as_ref().map(|(_, site)| site)];
        let address = places.into_iter().flatten().map(|site| site.address).max();
        let is_new = self.found.insert((finding.kind, finding.kernel.clone(), address));
        if is_new {
            self.summary.faulted = true;
            self.console.say(finding.to_string());
        }
        is_new
    }
}
