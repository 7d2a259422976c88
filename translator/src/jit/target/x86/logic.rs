//! AVX-512's one instruction for any bitwise function of three vectors.

use super::Vectors;
use super::machine::{Arg, Size};
use super::select::Selector;
use cranelift_codegen::ir::{Opcode, Value};
use iced_x86::Code::EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
use regalloc2::VReg;
use smallvec::SmallVec;

/// Each operand's column of the truth table.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The most instructions to make into one.
const MOST_ABSORBED: usize = 6;

type Inputs = SmallVec<[Value; 4]>;

impl<'a> Selector<'a> {
    /// A bitwise instruction together with some that it alone reads, if they have three inputs at most.
    pub fn ternary_logic(&mut self, opcode: Opcode, args: &[Value]) -> Option<VReg> {
        (self.vectors == Vectors::Avx512 && self.is_bitwise(opcode, args)).then_some(())?;
        let given = self.distinct(args.iter().copied());
        let mut inputs = self.widened(given.clone(), COLUMNS.len());
        (inputs != given).then_some(())?;
        // The first is overwritten, and only the last may be in memory.
        inputs.sort_by_key(|&input| (self.is_in_memory(input), self.is_wanted_later(input)));
        let table = self.table_of(opcode, args, &inputs);
        Some(self.apply_table(table, &inputs, None))
    }

    /// `total | value` in the lanes of a mask register, and `total` in the others.
    pub fn masked_union(&mut self, total: Value, masked: Value) -> Option<VReg> {
        let both = self.made_by(masked, Opcode::Band).filter(|_| self.has_one_use(masked))?;
        let &[lanes, value] = both else { return None };
        let (lanes, value) = if self.facts.masks[lanes] { (lanes, value) } else { (value, lanes) };
        let is_vector = |value| !self.facts.masks[value];
        (self.facts.masks[lanes] && is_vector(value) && is_vector(total)).then_some(())?;
        let others = self.widened(self.distinct([value]), COLUMNS.len() - 1);
        let inputs = self.distinct([total].into_iter().chain(others));
        let table = COLUMNS[0] | self.column_of(value, &inputs);
        let only = Arg::Only { lanes: self.own(lanes), zeroing: false };
        Some(self.apply_table(table, &inputs, Some(only)))
    }

    fn apply_table(&mut self, table: u8, inputs: &[Value], only: Option<Arg>) -> VReg {
        let first = self.reg(inputs[0]);
        let unused = Arg::Read(first, Size::Zmm);
        let second = inputs.get(1).map_or(unused, |&input| self.read(input));
        let third = inputs.get(2).map_or(second, |&input| self.read_or_load(input));
        let rest: SmallVec<[Arg; 4]> = [second, third, Arg::Byte(table)].into_iter().chain(only).collect();
        self.update(EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, Size::Zmm, first, &rest)
    }

    /// Whether an instruction works on the bits of vectors, and has no better form.
    fn is_bitwise(&self, opcode: Opcode, args: &[Value]) -> bool {
        let is_rotation = || self.rotation(args[0], args[1]).or(self.rotation(args[1], args[0])).is_some();
        matches!(opcode, Opcode::Band | Opcode::Bor | Opcode::Bxor | Opcode::Bnot)
            && args.iter().all(|&arg| !self.facts.masks[arg])
            && !(opcode == Opcode::Bor && is_rotation())
    }

    fn distinct(&self, values: impl IntoIterator<Item = Value>) -> Inputs {
        let mut found = Inputs::new();
        for value in values.into_iter().map(|value| self.source(value)) {
            if !found.contains(&value) {
                found.push(value);
            }
        }
        found
    }

    /// Replaces inputs with their own operands, while there are no more than `most`.
    fn widened(&self, mut inputs: Inputs, most: usize) -> Inputs {
        for _ in 0..MOST_ABSORBED {
            let absorbing = |&input: &Value| {
                let (opcode, args) = self.instruction_of(input).filter(|_| self.has_one_use(input))?;
                self.is_bitwise(opcode, args).then_some(())?;
                let others = inputs.iter().copied().filter(|&other| other != input);
                Some(self.distinct(others.chain(args.iter().copied()))).filter(|wider| wider.len() <= most)
            };
            let Some(wider) = inputs.iter().find_map(absorbing) else { break };
            inputs = wider;
        }
        inputs
    }

    fn instruction_of(&self, value: Value) -> Option<(Opcode, &'a [Value])> {
        self.definition(value).map(|data| (data.opcode(), data.arguments(&self.func.dfg.value_lists)))
    }

    fn column_of(&self, value: Value, inputs: &[Value]) -> u8 {
        if let Some(place) = inputs.iter().position(|&input| input == self.source(value)) {
            return COLUMNS[place];
        }
        let (opcode, args) = self.instruction_of(value).expect("what isn't an input was absorbed");
        self.table_of(opcode, args, inputs)
    }

    fn table_of(&self, opcode: Opcode, args: &[Value], inputs: &[Value]) -> u8 {
        let column = |at: usize| self.column_of(args[at], inputs);
        match opcode {
            Opcode::Band => column(0) & column(1),
            Opcode::Bor => column(0) | column(1),
            Opcode::Bxor => column(0) ^ column(1),
            _ => !column(0),
        }
    }
}
