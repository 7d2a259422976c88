//! What the debugger prints in the terms of the machine.

use warplift_jit_runtime::stepper::{Space, Stepper, WarpState};

use super::command::{Memory, Printed, number};
use crate::element::Element;
use crate::error::unknown;

/// An answer, or why there is none.
pub(super) type Shown = Result<String, String>;

const PER_LINE: usize = 8;
const ELEMENTS_BY_DEFAULT: u64 = 32;
const MOST_ELEMENTS: u64 = 1 << 16;
/// Instructions that `disassemble` shows on each side.
const AROUND: usize = 5;

/// A named allocation.
pub(super) struct Buffer {
    pub(super) name: String,
    pub(super) address: u64,
    pub(super) bytes: u64,
    pub(super) element: Option<Element>,
}

pub(super) fn current(stepper: &Stepper) -> WarpState {
    stepper.warps().swap_remove(stepper.place().1 as usize)
}

pub(super) fn instruction(stepper: &Stepper, address: u32) -> String {
    let source = stepper.kernel().info().line_at(address).map(|line| format!("  ({line})"));
    format!("/*{address:04x}*/ {}{}", stepper.text_at(address), source.unwrap_or_default())
}

fn activity(stepper: &Stepper, warp: &WarpState) -> String {
    let Some(address) = warp.address else { return "finished".to_owned() };
    let waiting = warp.barrier.map(|barrier| format!("waits for barrier {barrier}, then "));
    format!("active {:08x}: {}{}", warp.active, waiting.unwrap_or_default(), instruction(stepper, address))
}

pub(super) fn place(stepper: &Stepper, lane: usize) -> String {
    let ([x, y, z], warp, _) = stepper.place();
    format!("block ({x},{y},{z}), warp {warp}, lane {lane}, {}", activity(stepper, &current(stepper)))
}

pub(super) fn warps(stepper: &Stepper) -> String {
    let mark = |index| if index == stepper.place().1 { '>' } else { ' ' };
    let line =
        |(index, warp): (u32, WarpState)| format!("{} warp {index}, {}\n", mark(index), activity(stepper, &warp));
    (0..).zip(stepper.warps()).map(line).collect()
}

pub(super) fn stack(stepper: &Stepper) -> String {
    let line = |(kind, address, lanes)| format!("{kind:<8} waiting {lanes:08x}: {}\n", instruction(stepper, address));
    let lines: String = current(stepper).stack.into_iter().map(line).collect();
    if lines.is_empty() { "the reconvergence stack is empty".to_owned() } else { lines }
}

pub(super) fn listing(stepper: &Stepper) -> String {
    let (addresses, here) = (stepper.addresses(), stepper.place().2);
    let first = addresses.partition_point(|&(address, _)| address < here).saturating_sub(AROUND);
    let line =
        |&(at, _): &(u32, bool)| format!("{} {}\n", if at == here { '>' } else { ' ' }, instruction(stepper, at));
    addresses[first..].iter().take(2 * AROUND + 1).map(line).collect()
}

pub(super) fn registers(stepper: &Stepper, lane: usize) -> String {
    let line = |(name, lanes): (String, [u32; 32])| {
        let [integer, float] = [Element::I32, Element::F32].map(|element| element.show(lanes[lane].into()));
        format!("{name:<4} {:#010x} {integer:>11}  {float}\n", lanes[lane])
    };
    let set: Vec<_> = stepper.predicates().into_iter().filter(|it| it.1 >> lane & 1 != 0).map(|it| it.0).collect();
    let set = if set.is_empty() { "none".to_owned() } else { set.join(" ") };
    stepper.registers().into_iter().map(line).collect::<String>() + &format!("true predicates: {set}")
}

/// A register in each lane. A 64-bit type takes the next register too.
pub(super) fn register(stepper: &Stepper, name: &str, wide: bool) -> Option<[u64; 32]> {
    let all = stepper.registers();
    let named = |name: &str| all.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
    let low = named(name)?;
    let next = name.get(1..).and_then(|digits| digits.parse::<u32>().ok()).filter(|_| wide);
    let high = next.and_then(|number| named(&format!("R{}", number + 1))).unwrap_or_default();
    Some(std::array::from_fn(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane])))
}

fn value(element: Option<Element>, bits: u64) -> String {
    element.map_or_else(|| format!("{bits:#010x}"), |it| it.show(bits & u64::MAX >> (64 - 8 * it.size())))
}

pub(super) fn rows(values: &[String], label: impl Fn(u64) -> String) -> String {
    let row = |(index, row): (usize, &[String])| format!("{}: {}\n", label((index * PER_LINE) as u64), row.join(" "));
    values.chunks(PER_LINE).enumerate().map(row).collect()
}

/// Whether a name is that of a register, a predicate or a buffer.
pub(super) fn knows(stepper: &Stepper, buffers: &[Buffer], name: &str) -> bool {
    buffers.iter().any(|buffer| buffer.name == name)
        || name.strip_prefix(['R', 'r']).is_some_and(|digits| digits.parse::<u32>().is_ok())
        || register(stepper, name, false).is_some()
        || stepper.predicates().iter().any(|(it, _)| it.eq_ignore_ascii_case(name))
}

pub(super) fn print(stepper: &Stepper, buffers: &[Buffer], what: &Printed) -> Shown {
    if !buffers.iter().any(|buffer| buffer.name == what.name) && what.range.is_none() {
        if let Some(lanes) = register(stepper, &what.name, what.element.is_some_and(|it| it.size() == 8)) {
            let threads = current(stepper).threads.count_ones() as usize;
            let values: Vec<String> = lanes[..threads].iter().map(|&bits| value(what.element, bits)).collect();
            return Ok(rows(&values, |lane| format!("lane {lane:>2}")));
        }
        if let Some((name, lanes)) = stepper.predicates().into_iter().find(|it| it.0.eq_ignore_ascii_case(&what.name)) {
            return Ok(format!("{name} holds in lanes {lanes:08x}"));
        }
        if what.name.strip_prefix(['R', 'r']).is_some_and(|digits| digits.parse::<u32>().is_ok()) {
            return Err(format!("this kernel doesn't use {}", what.name));
        }
    }
    buffer(buffers, what, &mut |address| stepper.read(Space::Generic, 0, address))
}

pub(super) fn buffer(buffers: &[Buffer], what: &Printed, read: &mut dyn FnMut(u64) -> Option<u8>) -> Shown {
    let missing = || unknown("buffer", &what.name, buffers.iter().map(|buffer| buffer.name.as_str()));
    let buffer = buffers.iter().find(|buffer| buffer.name == what.name).ok_or_else(missing)?;
    let element = what.element.or(buffer.element);
    let size = element.map_or(4, Element::size) as u64;
    let count = buffer.bytes / size;
    let range = what.range.clone().unwrap_or(0..count.min(ELEMENTS_BY_DEFAULT));
    if range.end > count || range.start > range.end {
        return Err(format!("the elements of `{}` are 0..{count}", buffer.name));
    }
    let values = elements(buffer.address + range.start * size, range.end - range.start, element, read)?;
    let more = (what.range.is_none() && range.end < count).then(|| format!("and {} more", count - range.end));
    Ok(rows(&values, |index| format!("{}[{}]", buffer.name, range.start + index)) + &more.unwrap_or_default())
}

pub(super) fn examine(stepper: &Stepper, lane: usize, memory: &Memory) -> Shown {
    let wide = memory.space == Space::Generic && stepper.has_wide_addresses();
    let address =
        register(stepper, &memory.address, wide).map_or_else(|| number(&memory.address), |it| Ok(it[lane]))?;
    let values = elements(address, memory.count, memory.element, &mut |at| stepper.read(memory.space, lane, at))?;
    let size = memory.element.map_or(4, Element::size) as u64;
    Ok(rows(&values, |index| format!("{:#x}", address + index * size)))
}

fn elements(
    address: u64,
    count: u64,
    element: Option<Element>,
    read: &mut dyn FnMut(u64) -> Option<u8>,
) -> Result<Vec<String>, String> {
    if count > MOST_ELEMENTS {
        return Err(format!("at most {MOST_ELEMENTS} elements are shown at once"));
    }
    let stored = element.unwrap_or(Element::U32);
    let addresses = (0..count * stored.size() as u64).map(|offset| address.saturating_add(offset));
    let bytes = addresses.map(|at| read(at).ok_or_else(|| format!("there is no memory at {at:#x}")));
    Ok(stored.split(&bytes.collect::<Result<Vec<u8>, _>>()?).map(|bits| value(element, bits)).collect())
}
