//! Bytes for instructions, from iced-x86, with labels that are filled in at the end.

use super::machine::Condition;
use iced_x86::{Code, Encoder, FastFormatter, IcedError, Instruction, MemoryOperand, OpKind, Register};
use std::fmt::Write;

pub(super) type Outcome<T = ()> = Result<T, IcedError>;

#[derive(Clone, Copy)]
pub(super) struct Label(usize);

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Memory(MemoryOperand),
    /// The memory at a label.
    Label(Label),
    Only {
        lanes: Register,
        zeroing: bool,
    },
    /// Constants: of 8 bits, of 32, of 32 extended to 64, and of 64.
    Byte(u8),
    Word(i32),
    Long(i32),
    Whole(i64),
}

impl Operand {
    pub fn register(self) -> Register {
        if let Operand::Register(register) = self { register } else { Register::None }
    }
}

pub(super) fn at(base: Register, offset: usize) -> Operand {
    Operand::Memory(MemoryOperand::with_base_displ(base, offset as i64))
}

/// Four bytes that are to hold the distance to a label.
struct Hole {
    place: usize,
    from: usize,
    to: Label,
}

pub(super) struct Assembler {
    encoder: Encoder,
    length: usize,
    labels: Vec<usize>,
    holes: Vec<Hole>,
    listing: Option<(String, FastFormatter)>,
}

impl Assembler {
    pub fn new(list: bool) -> Assembler {
        let listing = list.then(|| (String::new(), FastFormatter::new()));
        Assembler { encoder: Encoder::new(64), length: 0, labels: Vec::new(), holes: Vec::new(), listing }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0] = self.length;
        self.list(|text, _| write!(text, "L{}:", label.0));
    }

    fn list(&mut self, line: impl FnOnce(&mut String, &mut FastFormatter) -> std::fmt::Result) {
        if let Some((text, formatter)) = &mut self.listing {
            let _ = write!(text, "\n{:5x}  ", self.length).and_then(|()| line(text, formatter));
        }
    }

    pub fn emit(&mut self, code: Code, operands: &[Operand]) -> Outcome {
        self.instruction(code, false, operands)
    }

    pub fn locked(&mut self, code: Code, operands: &[Operand]) -> Outcome {
        self.instruction(code, true, operands)
    }

    fn instruction(&mut self, code: Code, locked: bool, operands: &[Operand]) -> Outcome {
        let (mut inst, mut label) = (Instruction::new(), None);
        inst.set_code(code);
        inst.set_has_lock_prefix(locked);
        for (&operand, at) in operands.iter().zip(0..) {
            match operand {
                Operand::Register(register) => inst.try_set_op_register(at, register)?,
                Operand::Memory(memory) => set_memory(&mut inst, at, memory),
                Operand::Label(to) => {
                    set_memory(&mut inst, at, MemoryOperand::with_base(Register::RIP));
                    label = Some(to);
                }
                Operand::Only { lanes, zeroing } => {
                    inst.set_op_mask(lanes);
                    inst.set_zeroing_masking(zeroing);
                }
                Operand::Byte(value) => set_constant(&mut inst, at, OpKind::Immediate8, value.into())?,
                Operand::Word(value) => set_constant(&mut inst, at, OpKind::Immediate32, value.into())?,
                Operand::Long(value) => set_constant(&mut inst, at, OpKind::Immediate32to64, value.into())?,
                Operand::Whole(value) => set_constant(&mut inst, at, OpKind::Immediate64, value)?,
            }
        }
        self.list(|text, formatter| {
            formatter.format(&inst, text);
            label.map_or(Ok(()), |label| write!(text, "  ; L{}", label.0))
        });
        let start = self.length;
        self.length += self.encoder.encode(&inst, 0)?;
        if let Some(to) = label {
            let place = start + self.encoder.get_constant_offsets().displacement_offset();
            self.holes.push(Hole { place, from: self.length, to });
        }
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.encoder.write_u8(byte));
        self.length += bytes.len();
    }

    fn hole(&mut self, from: usize, to: Label) {
        self.holes.push(Hole { place: self.length, from, to });
        self.bytes(&[0; 4]);
    }

    pub fn jump(&mut self, condition: Option<Condition>, to: Label) {
        const NAMES: [&str; 16] =
            ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
        self.list(|text, _| write!(text, "j{} L{}", condition.map_or("mp", |it| NAMES[usize::from(it.0)]), to.0));
        match condition {
            Some(condition) => self.bytes(&[0x0f, 0x80 | condition.0]),
            None => self.bytes(&[0xe9]),
        }
        self.hole(self.length + 4, to);
    }

    /// A table of the distances from itself to some labels.
    pub fn distances(&mut self, table: Label, targets: &[Label]) {
        self.place(table);
        targets.iter().for_each(|&to| self.hole(self.labels[table.0], to));
    }

    /// Bytes that are aligned to their number.
    pub fn data(&mut self, label: Label, bytes: &[u8]) {
        const TRAP: u8 = 0xcc;
        while !self.length.is_multiple_of(bytes.len()) {
            self.bytes(&[TRAP]);
        }
        self.place(label);
        self.list(|text, _| write!(text, "{bytes:02x?}"));
        self.bytes(bytes);
    }

    pub fn finish(mut self) -> (Vec<u8>, Option<String>) {
        let mut bytes = self.encoder.take_buffer();
        for Hole { place, from, to } in self.holes {
            let distance = self.labels[to.0].wrapping_sub(from) as u32;
            bytes[place..place + 4].copy_from_slice(&distance.to_le_bytes());
        }
        (bytes, self.listing.map(|(text, _)| text + "\n"))
    }
}

fn set_memory(inst: &mut Instruction, at: u32, memory: MemoryOperand) {
    inst.set_op_kind(at, OpKind::Memory);
    inst.set_is_broadcast(memory.is_broadcast);
    inst.set_memory_base(memory.base);
    inst.set_memory_index(memory.index);
    inst.set_memory_index_scale(memory.scale);
    inst.set_memory_displ_size(u32::from(memory.displacement != 0));
    inst.set_memory_displacement64(memory.displacement as u64);
}

fn set_constant(inst: &mut Instruction, at: u32, kind: OpKind, value: i64) -> Outcome {
    inst.try_set_op_kind(at, kind)?;
    inst.try_set_immediate_i64(at, value)
}
