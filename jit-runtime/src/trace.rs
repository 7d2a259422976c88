//! Traces: a line of JSON for each instruction that a warp executes.

use crate::observe::{Executed, Observer};
use crate::state::Context;
use crate::{Error, Kernel, Result, Trace};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use warplift_loader::names;
use warplift_translator::ir::{LANES, Op, Space, Value};
use warplift_translator::lift::{predicate_name, register_name};

const BUFFER_BYTES: usize = 64 << 10;

impl Trace {
    fn wants(&self, kernel: &Kernel) -> bool {
        let symbol = kernel.info().name.as_str();
        self.kernel.as_ref().is_none_or(|wanted| names::find_all("kernel", wanted, [symbol]).is_ok())
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::Invalid(format!("can't write the trace to {}: {error}", self.path.display()))
    }
}

/// A device's trace file.
pub(crate) struct TraceFile {
    trace: Trace,
    output: Mutex<Output>,
}

/// Only whole lines are written, so that devices and processes can share a file.
struct Output {
    file: Box<dyn Write + Send>,
    /// How many lines have been added since the last launch ended.
    count: u64,
    lines: Vec<u8>,
    error: Option<io::Error>,
}

impl Output {
    fn flush(&mut self) {
        if self.error.is_none() {
            self.error = self.file.write_all(&self.lines).and_then(|()| self.file.flush()).err();
        }
        self.lines.clear();
    }
}

impl TraceFile {
    pub fn open(trace: &Trace) -> Result<TraceFile> {
        let file: Box<dyn Write + Send> = if trace.is_to_standard_output() {
            Box::new(io::stdout())
        } else {
            Box::new(
                File::options().append(true).create(true).open(&trace.path).map_err(|error| trace.failure(&error))?,
            )
        };
        Ok(TraceFile {
            trace: trace.clone(),
            output: Mutex::new(Output { file, count: 0, lines: Vec::new(), error: None }),
        })
    }

    /// `None` if the launch's kernel isn't wanted.
    pub fn tracer<'a>(&'a self, context: &'a Context<'a>) -> Option<Tracer<'a>> {
        self.trace.wants(context.kernel).then_some(Tracer { file: self, context, block: [0; 3] })
    }

    /// Writes what is left, and gives the number of the launch's lines.
    pub fn finish_launch(&self) -> Result<u64> {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        output.flush();
        output.error.take().map_or(Ok(std::mem::take(&mut output.count)), |error| Err(self.trace.failure(&error)))
    }
}

pub(crate) struct Tracer<'a> {
    file: &'a TraceFile,
    context: &'a Context<'a>,
    block: [u32; 3],
}

impl Observer for Tracer<'_> {
    fn start_block(&mut self, view: &crate::view::View) {
        self.block = view.block_index;
    }

    fn sees_arithmetic(&self, warp: u32) -> bool {
        let trace = &self.file.trace;
        trace.block.is_none_or(|block| block == self.block) && trace.warp.is_none_or(|wanted| wanted == warp)
    }

    fn executed(&mut self, executed: &Executed) {
        if !self.sees_arithmetic(executed.warp.index) {
            return;
        }
        let mut output = self.file.output.lock().unwrap_or_else(PoisonError::into_inner);
        if output.error.is_some() {
            return;
        }
        let line = Line::new(self.context, executed);
        if line.continued && line.registers.is_empty() && line.predicates.is_empty() && line.memory.is_empty() {
            return;
        }
        serde_json::to_writer(&mut output.lines, &line).expect("a line is plain data, and goes to memory");
        output.lines.push(b'\n');
        output.count += 1;
        if output.lines.len() >= BUFFER_BYTES {
            output.flush();
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    kernel: &'a str,
    launch: u32,
    block: [u32; 3],
    warp: u32,
    address: u32,
    instruction: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    continued: bool,
    active: Mask,
    executed: Mask,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    registers: BTreeMap<String, PerLane<u32>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    predicates: BTreeMap<String, Mask>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    memory: Vec<Transfer>,
}

#[derive(Serialize)]
struct Transfer {
    access: &'static str,
    space: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    bank: Option<u8>,
    bytes: u32,
    addresses: PerLane<u64>,
    /// For each word, what was loaded or stored, or what an atomic found.
    values: Vec<PerLane<u32>>,
}

struct Mask(u32);

impl Serialize for Mask {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("{:08x}", self.0))
    }
}

/// Values, and the lanes that have one. The others are `null`.
struct PerLane<T>([T; LANES], u32);

impl<T: Serialize> Serialize for PerLane<T> {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().enumerate().map(|(lane, value)| (self.1 >> lane & 1 != 0).then_some(value)))
    }
}

impl<'a> Line<'a> {
    fn new(context: &'a Context, executed: &Executed) -> Line<'a> {
        let (prepared, address) = (context.prepared, executed.inst.address);
        let mut line = Line {
            kernel: &prepared.name,
            launch: executed.view.grid,
            block: executed.view.block_index,
            warp: executed.warp.index,
            address,
            instruction: prepared.text_at(address),
            source: context.kernel.info().line_at(address).map(ToString::to_string),
            continued: !executed.inst.first,
            active: Mask(executed.warp.mask),
            executed: Mask(executed.lanes),
            registers: BTreeMap::new(),
            predicates: BTreeMap::new(),
            memory: Vec::new(),
        };
        for (index, op) in executed.inst.ops.iter().enumerate().filter(|_| executed.lanes != 0) {
            match *op {
                Op::SetReg(reg, value) => {
                    let values = PerLane(executed.word(value, 0).0, executed.lanes);
                    line.registers.insert(register_name(prepared.generation, reg), values);
                }
                Op::SetPred(pred, value) => {
                    let name = predicate_name(prepared.generation, pred);
                    line.predicates.extend(name.map(|name| (name, Mask(executed.holds(value)))));
                }
                _ => line.add_transfers(executed, index, op),
            }
        }
        line
    }

    fn add_transfers(&mut self, executed: &Executed, index: usize, op: &Op) {
        let Some(access) = op.access() else { return };
        let word = |word: usize| match op {
            Op::Store(_, values) | Op::StoreUnlock(_, values) => {
                executed.word(values[word], 0).0.map(|bits| bits & u32::MAX >> (32 - 8 * access.width.bytes().min(4)))
            }
            _ => executed.word(Value(index as u16), word).0,
        };
        for (space, lanes, addresses) in executed.by_space(access) {
            let (space, bank) = match space {
                Space::Global | Space::Generic => ("global", None),
                Space::Shared => ("shared", None),
                Space::Local => ("local", None),
                Space::Constant(bank) => ("constant", Some(bank)),
            };
            let verb = match op {
                Op::Load(_) | Op::LoadLock(_) => "load",
                Op::Store(..) | Op::StoreUnlock(..) => "store",
                _ => "atomic",
            };
            let values = (0..access.width.words().into()).map(|index| PerLane(word(index), lanes)).collect();
            let (bytes, addresses) = (access.width.bytes(), PerLane(addresses, lanes));
            self.memory.push(Transfer { access: verb, space, bank, bytes, addresses, values });
        }
    }
}
