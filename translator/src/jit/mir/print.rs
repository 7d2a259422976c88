//! The middle IR as text.

use super::{Access, Class, Home, Id, Op, Region, Spot};
use crate::analyze::Var;
use crate::ir::{FloatMode, Func, Rounding};
use crate::jit::shape::{MAX_GROUPS, Pattern, Patterns};
use std::fmt::{self, Display, Formatter};

impl Display for Id {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.pred() {
            Some(pred) => write!(f, "p{pred}"),
            None => write!(f, "r{}", self.index()),
        }
    }
}

impl Display for Home {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Home::Var(var) => write!(f, "{var}"),
            Home::Base(var, group) => write!(f, "{var}.base{group}"),
            Home::ThreadIndex { axis, lane } => write!(f, "thread_index({axis})[{lane}]"),
            Home::Place(special) => f.write_str(&lower_case(special)),
            other => f.write_str(&lower_case(other)),
        }
    }
}

/// A value's `Debug` text, in the style of a mnemonic.
fn lower_case(value: &impl fmt::Debug) -> String {
    let mut text = String::new();
    for character in format!("{value:?}").chars().filter(|&character| character != ' ') {
        if character.is_uppercase() && text.ends_with(|last: char| last.is_lowercase()) {
            text.push('_');
        }
        text.push(character);
    }
    text.to_lowercase()
}

fn mnemonic(func: Func) -> String {
    const RELATIONS: [&str; 8] = ["never", "lt", "eq", "le", "gt", "ne", "ge", "ordered"];
    let with_mode = |name: &str, FloatMode { rounding, flush }| {
        let rounding =
            if rounding == Rounding::Nearest { String::new() } else { format!(".{}", lower_case(&rounding)) };
        format!("{name}{rounding}{}", if flush { ".flush" } else { "" })
    };
    let relation = |bits: u8| format!("{}{}", RELATIONS[usize::from(bits & 7)], if bits > 7 { "|nan" } else { "" });
    match func {
        Func::FAdd(mode) => with_mode("fadd", mode),
        Func::FMul(mode) => with_mode("fmul", mode),
        Func::FFma(mode) => with_mode("ffma", mode),
        Func::Compare(holds, sign) => format!("compare({},{})", relation(holds.0), lower_case(&sign)),
        Func::FCompare(holds) => format!("fcompare({})", relation(holds.0)),
        Func::DCompare(holds) => format!("dcompare({})", relation(holds.0)),
        _ => lower_case(&func),
    }
}

struct Printer<'a> {
    region: &'a Region,
    patterns: &'a Patterns,
}

impl Region {
    /// One line for each operation that matters. Constants are written where they are used.
    pub fn display<'a>(&'a self, patterns: &'a Patterns) -> impl Display + 'a {
        Printer { region: self, patterns }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut region = self.region.clone();
        region.retain(&region.reachable_from(|id| region[id].op.is_effect()));
        let printer = Printer { region: &region, ..*self };
        for id in region.ids().filter(|&id| region.constant(id).is_none()) {
            let value = region[id];
            let note = match value.class {
                _ if value.op.is_effect() => "",
                Class::Uniform => "  ; uniform",
                Class::Mask => "  ; mask",
                Class::Vector => "",
            };
            let result = if value.op.is_effect() { String::new() } else { format!("{id} = ") };
            writeln!(f, "    {result}{}{note}", printer.op(value.op))?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn value(&self, id: Id) -> String {
        match self.region[id].op {
            Op::Const(bits) if bits < 256 => bits.to_string(),
            Op::Const(bits) => format!("{bits:#x}"),
            Op::Lanes(0) => "none".into(),
            Op::Lanes(u32::MAX) => "all".into(),
            Op::Lanes(lanes) => format!("lanes({lanes:#x})"),
            _ => id.to_string(),
        }
    }

    fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.value(id)).collect::<Vec<_>>().join(", ")
    }

    fn only_in(&self, lanes: Id) -> String {
        if self.region.is_all(lanes) { String::new() } else { format!(" in {}", self.value(lanes)) }
    }

    fn affine(&self, bases: [Id; MAX_GROUPS], pattern: Pattern) -> String {
        let alike = bases == [bases[0]; MAX_GROUPS];
        let bases =
            if alike { self.value(bases[0]) } else { format!("({})", self.list(&bases[..self.patterns.groups])) };
        let lanes = self.patterns.get(pattern).map(|add| add as i32);
        let step = lanes[1].wrapping_sub(lanes[0]);
        match (lanes[0], step) {
            _ if lanes.windows(2).any(|pair| pair[1].wrapping_sub(pair[0]) != step) => format!("{bases} + {lanes:?}"),
            (0, 0) => bases,
            (first, 0) => format!("{bases} + {first}"),
            (0, _) => format!("{bases} + {step}*lane"),
            (first, _) => format!("{bases} + {first} + {step}*lane"),
        }
    }

    fn access(&self, Access { spot, width, lanes }: Access) -> String {
        let address = match spot {
            Spot::Guest { low, high, .. } => format!("{}:{}", self.value(high), self.value(low)),
            Spot::Fixed { roots, distances, .. } => self.affine(roots, distances),
            Spot::Scattered { root, offsets, add, .. } => {
                format!("{} + {add} + each {}", self.value(root), self.value(offsets))
            }
        };
        format!("{} {}[{address}]{}", lower_case(&width), lower_case(&spot.area()), self.only_in(lanes))
    }

    fn op(&self, op: Op) -> String {
        let plain = |name: &str| format!("{name} {}", self.list(&op.operands()));
        match op {
            Op::Const(_) | Op::Lanes(_) | Op::Nothing => "nothing".into(),
            Op::Scalar(home, _) | Op::Pred(home, _) | Op::Row(home) => format!("get {home}"),
            Op::Affine(bases, pattern) => format!("affine {}", self.affine(bases, pattern)),
            Op::Ramp(ramp) => {
                plain(&format!("ramp({},{})", 1 << ramp.step_log, if ramp.or_equal { "le" } else { "lt" }))
            }
            Op::Room(area, bytes) => format!("room {}, {bytes}", lower_case(&area)),
            Op::Ballot(_) => plain("ballot"),
            Op::Shuffle(home, _) => plain(&format!("shuffle {home},")),
            Op::Pure(func, _) => plain(&mnemonic(func)),
            Op::Float(func, operands, lanes) => {
                format!("card.{} {}{}", mnemonic(func), self.list(&operands[..func.arity()]), self.only_in(lanes))
            }
            Op::Canonical(_) => plain("canonical"),
            Op::Truncate(_) => plain("truncate"),
            Op::Pack(..) => plain("pack"),
            Op::Word(_, index) => plain(&format!("word{index}")),
            Op::Load(access) => format!("load {}", self.access(access)),
            Op::Guard(guard) => {
                let (value, lanes) = (self.value(guard.value), self.only_in(guard.lanes));
                format!("guard {value} {}{lanes} for {}", lower_case(&guard.test), lower_case(&guard.guess))
            }
            Op::Store(store) => {
                let name =
                    store.atomic.map_or("store".into(), |atomic| format!("atomic.{}", lower_case(&atomic.combine)));
                let result =
                    store.atomic.and_then(|atomic| atomic.result).map_or(String::new(), |var| format!(" to {var}"));
                format!("{name} {}, {}{result}", self.access(store.access), self.list(store.words()))
            }
            Op::Set(var, value, _) => format!("set {var}, {}", self.value(value)),
            Op::SetRow(output) | Op::SetWord(output) => {
                let old = output.old.map_or(String::new(), |old| format!(" or {} if inactive", self.value(old)));
                format!("put {}, {}{old}", output.home, self.value(output.value))
            }
            Op::Exit(_) => plain("exit"),
            Op::Branch(_) => plain("branch"),
            Op::Burn(lanes, fuel) => format!("burn {fuel}{}", self.only_in(lanes)),
        }
    }
}
