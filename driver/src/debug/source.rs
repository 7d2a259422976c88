//! What the debugger prints in the terms of the source.

use warplift_jit_runtime::stepper::{Stepper, WarpState};

use super::calls::{self, Call};
use super::expression::{Expression, Style};
use super::show::{self, Buffer, Shown};
use super::thread::Thread;

/// Lines that `list` shows on each side.
const AROUND: u32 = 5;
/// For a value among others.
const BRIEF: Style = Style { is_hexadecimal: false, limit: 8 };

/// The thread and the call that the user is looking at.
#[derive(Clone, Copy, Default)]
pub(super) struct Focus {
    pub(super) lane: usize,
    /// Counted from the innermost call.
    pub(super) depth: usize,
}

pub(super) fn triple([x, y, z]: [u32; 3]) -> String {
    format!("({x},{y},{z})")
}

fn numbered(line: u32, text: &str) -> String {
    format!("{line:>5} | {text}")
}

/// A line of source on a line of its own, or nothing if its file can't be found.
pub(super) fn quoted(stepper: &Stepper, file: &str, line: u32) -> String {
    let text = stepper.source(file).and_then(|lines| lines.into_iter().nth((line as usize).checked_sub(1)?));
    text.map(|text| format!("\n  {}", numbered(line, &text))).unwrap_or_default()
}

fn whereabouts(call: &Call) -> String {
    match &call.line {
        Some((file, line)) => format!("at {file}:{line}"),
        None => format!("at {:#x}", call.address),
    }
}

/// Where a thread is. Without variables to speak of, that is at an instruction.
pub(super) fn place(stepper: &Stepper, focus: Focus) -> String {
    let call = calls::calls(stepper, focus.lane).into_iter().nth(focus.depth);
    let line = call.as_ref().and_then(|call| call.line.as_ref());
    let text = line.map(|(file, line)| quoted(stepper, file, *line)).unwrap_or_default();
    let (block, warp, _) = stepper.place();
    let who = format!("block {}, thread {}", triple(block), triple(stepper.thread_index(focus.lane)));
    let waits = match (stepper.is_ready(warp), stepper.active_lanes() >> focus.lane & 1) {
        (Some(false), _) => ", waits at a barrier and will go on",
        (_, 0) => ", waits for other lanes and will go on",
        _ => ",",
    };
    match (calls::symbols(stepper), call) {
        (None, _) => show::place(stepper, focus.lane) + &text,
        (Some(_), None) => format!("{who} has exited"),
        (Some(_), Some(call)) => format!("{who}{waits} in {} {}{text}", call.function, whereabouts(&call)),
    }
}

/// The source around a line, or around the thread. `None` if there is none to show.
pub(super) fn listing(stepper: &Stepper, focus: Focus, wanted: Option<&(Option<String>, u32)>) -> Option<String> {
    let here = calls::calls(stepper, focus.lane).into_iter().nth(focus.depth).and_then(|call| call.line);
    let file = wanted.and_then(|(file, _)| file.as_ref()).or(here.as_ref().map(|(file, _)| file))?;
    let middle = wanted.map(|&(_, line)| line).or(here.as_ref().map(|&(_, line)| line))?;
    let lines = stepper.source(file)?;
    let is_here =
        |line| here.as_ref().is_some_and(|(its_file, its_line)| its_file.ends_with(file) && *its_line == line);
    let near = (1u32..).zip(&lines).filter(|(line, _)| line.abs_diff(middle) <= AROUND);
    let shown = near.map(|(line, text)| format!("{} {}", if is_here(line) { '>' } else { ' ' }, numbered(line, text)));
    Some(shown.map(|line| format!("{}\n", line.trim_end())).collect::<String>()).filter(|text| !text.is_empty())
}

pub(super) fn backtrace(stepper: &Stepper, buffers: &[Buffer], focus: Focus) -> String {
    /// A runaway recursion has thousands.
    const MOST: usize = 64;
    let line = |(depth, call): (usize, &Call)| {
        let thread = Thread::new(stepper, buffers, focus.lane, depth);
        let parameters = thread.locals().filter(|variable| variable.is_parameter);
        let values: Vec<_> =
            parameters.map(|it| format!("{} = {}", it.name, thread.show_variable(it, BRIEF))).collect();
        let mark = if depth == focus.depth { '>' } else { ' ' };
        format!("{mark} #{depth} {}({}) {}\n", call.function, values.join(", "), whereabouts(call))
    };
    match calls::calls(stepper, focus.lane) {
        calls if calls.is_empty() => place(stepper, focus),
        calls => {
            let more = (calls.len() > MOST).then(|| format!("  and {} more", calls.len() - MOST));
            calls.iter().enumerate().take(MOST).map(line).chain(more).collect()
        }
    }
}

pub(super) fn locals(stepper: &Stepper, buffers: &[Buffer], focus: Focus) -> Shown {
    calls::symbols(stepper).ok_or("variables need code built with -G; `registers` shows what this code has")?;
    let thread = Thread::new(stepper, buffers, focus.lane, focus.depth);
    let lines: String =
        thread.locals().map(|it| format!("{} = {}\n", it.name, thread.show_variable(it, BRIEF))).collect();
    Ok(if lines.is_empty() { "there are no variables here".to_owned() } else { lines })
}

/// An expression in each lane of the current warp, with a dash where it has no value.
pub(super) fn in_every_lane(
    stepper: &Stepper,
    buffers: &[Buffer],
    focus: Focus,
    what: &Expression,
    style: Style,
) -> Shown {
    /// Longer values get a line each.
    const SHORT: usize = 18;
    let depth = calls::calls(stepper, focus.lane).len().saturating_sub(focus.depth);
    let in_lane = |lane| {
        // Lanes may be in different calls, so the same one is counted from the kernel.
        let inner = calls::calls(stepper, lane).len().checked_sub(depth).unwrap_or(usize::MAX);
        Thread::new(stepper, buffers, lane, inner).show(what, style)
    };
    let shown: Vec<Shown> = (0..show::current(stepper).threads.count_ones() as usize).map(in_lane).collect();
    if shown.iter().all(Result::is_err) {
        return shown.into_iter().cycle().nth(focus.lane).unwrap_or(Ok(String::new()));
    }
    let values: Vec<String> = shown.into_iter().map(|value| value.unwrap_or_else(|_| "-".to_owned())).collect();
    Ok(match values.iter().all(|value| value.len() <= SHORT && !value.contains(' ')) {
        true => show::rows(&values, |lane| format!("lane {lane:>2}")),
        false => values.iter().enumerate().map(|(lane, value)| format!("lane {lane:>2}: {value}\n")).collect(),
    })
}

/// Where each warp of the block is.
pub(super) fn warps(stepper: &Stepper) -> String {
    let Some(symbols) = calls::symbols(stepper) else { return show::warps(stepper) };
    let line = |(index, warp): (u32, WarpState)| {
        let state = match warp.address {
            None => "finished".to_owned(),
            Some(address) if symbols.frame_at(0).is_some_and(|frame| address < frame.body) => "not begun".to_owned(),
            // A waiting warp is already past its barrier.
            Some(address) => {
                let line = stepper.kernel().info().line_at(address - u32::from(warp.barrier.is_some()));
                let place = line.map_or_else(|| format!("{address:#x}"), ToString::to_string);
                let waiting = if warp.barrier.is_some() { "waits at the barrier " } else { "" };
                format!("active {:08x}: {waiting}at {place}", warp.active)
            }
        };
        format!("{} warp {index}, {state}\n", if index == stepper.place().1 { '>' } else { ' ' })
    };
    (0..).zip(stepper.warps()).map(line).collect()
}
