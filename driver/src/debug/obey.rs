//! Carries out the debugger's commands.

use warplift_jit_runtime::stepper::Stepper;

use super::breakpoint::Target;
use super::command::{Command, HELP, Motion, Print};
use super::expression::{Expression, Style};
use super::show::{self, Shown};
use super::source;
use super::thread::Thread;
use super::watchpoint::Watchpoint;
use super::{Debugger, Leaving, calls};

/// The most numbers that `print` shows, and the most when it is given a range.
const USUAL_LIMIT: u64 = 64;
const RANGE_LIMIT: u64 = 1 << 16;

impl Debugger {
    pub(super) fn obey(&mut self, command: Command, stepper: &mut Stepper) -> Shown {
        let (focus, buffers) = (self.focus, &self.buffers[..]);
        match command {
            Command::Go(_) | Command::Block(_) if stepper.ending().is_some() => {
                Err("the kernel has faulted, and can't go on; `restart` begins again".to_owned())
            }
            Command::Go(Motion::Finish) if calls::calls(stepper, focus.lane).len() <= focus.depth + 1 => {
                Err("this is the kernel itself, which `continue` finishes".to_owned())
            }
            Command::Go(motion) => {
                self.go(stepper, motion);
                Ok(String::new())
            }
            Command::Block(_) | Command::Warp(_) | Command::Lane(_) | Command::Thread(_) => {
                self.choose(&command, stepper)
            }
            Command::Frame(depth) => self.choose_call(stepper, Some(depth)),
            Command::Up(calls) => self.choose_call(stepper, focus.depth.checked_add_signed(calls)),
            Command::Watch(text, what, filter) => {
                let thread = Thread::new(stepper, buffers, focus.lane, focus.depth);
                let watchpoint = Watchpoint::new(&text, &what, stepper, &thread, focus.lane)?;
                self.breakpoints.add(Target::Memory(Box::new(watchpoint)), filter, Some(stepper))
            }
            Command::Where => Ok(source::place(stepper, focus)),
            Command::Warps => Ok(source::warps(stepper)),
            Command::List(None) => Ok(source::listing(stepper, focus, None).unwrap_or_else(|| show::listing(stepper))),
            Command::List(line) => {
                source::listing(stepper, focus, line.as_ref()).ok_or("that line can't be found".into())
            }
            Command::Disassemble => Ok(show::listing(stepper)),
            Command::Backtrace => Ok(source::backtrace(stepper, buffers, focus)),
            Command::Locals => source::locals(stepper, buffers, focus),
            Command::Stack => Ok(show::stack(stepper)),
            Command::Registers => Ok(show::registers(stepper, focus.lane)),
            Command::Print(print) => self.print(print, stepper),
            Command::Examine(memory) => show::examine(stepper, focus.lane, &memory),
            command => self.obey_anywhere(command, Some(stepper)),
        }
    }

    /// The commands that need no running kernel.
    pub(super) fn obey_anywhere(&mut self, command: Command, stepper: Option<&mut Stepper>) -> Shown {
        match command {
            Command::Breakpoints => return Ok(self.breakpoints.list()),
            Command::Break(target, filter) => return self.breakpoints.add(target, filter, stepper),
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

    fn choose(&mut self, command: &Command, stepper: &mut Stepper) -> Shown {
        let chosen = match *command {
            Command::Block(index) => stepper.choose_block(index).map(|()| self.focus.lane),
            Command::Warp(warp) => stepper.choose_warp(warp).map(|()| self.focus.lane),
            Command::Thread(index) => stepper.choose_thread(index),
            Command::Lane(lane) => Ok(lane),
            _ => Ok(self.focus.lane),
        };
        self.focus = source::Focus { lane: chosen.map_err(|error| error.to_string())?, depth: 0 };
        Ok(if self.begin_warp(stepper) { source::place(stepper, self.focus) } else { String::new() })
    }

    fn choose_call(&mut self, stepper: &Stepper, depth: Option<usize>) -> Shown {
        let count = calls::calls(stepper, self.focus.lane).len();
        self.focus.depth =
            depth.filter(|&depth| depth < count).ok_or("there is no such call; `backtrace` lists them")?;
        Ok(source::place(stepper, self.focus))
    }

    fn print(&self, print: Print, stepper: &Stepper) -> Shown {
        let (focus, buffers) = (self.focus, &self.buffers[..]);
        let thread = Thread::new(stepper, buffers, focus.lane, focus.depth);
        // A variable hides a buffer of its name, but only a buffer can be followed by a type.
        let is_expression = print.expression.is_ok();
        let is_hidden = |name: &str| is_expression && thread.declares(name);
        match (print.plain, print.expression) {
            (Ok(plain), _) if !is_hidden(&plain.name) && show::knows(stepper, buffers, &plain.name) => {
                show::print(stepper, buffers, &plain)
            }
            (_, Err(why)) => Err(why),
            (_, Ok(what)) => {
                let is_range = matches!(what, Expression::Slice(_) | Expression::Binary("@", _));
                let style = Style {
                    is_hexadecimal: print.is_hexadecimal,
                    limit: if is_range { RANGE_LIMIT } else { USUAL_LIMIT },
                };
                match print.in_every_lane {
                    true => source::in_every_lane(stepper, buffers, focus, &what, style),
                    false => Ok(format!("{} = {}", print.text, thread.show(&what, style)?)),
                }
            }
        }
    }
}
