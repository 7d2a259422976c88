//! What depends on the width of the host's vectors: their types, their constants, and moves between lanes.

use super::clif::Clif;
use crate::jit::target::{Intrinsic, signature};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{F32, F64, I8X16, I32};
use cranelift_codegen::ir::{
    ConstantData, Endianness, ExtFuncData, ExternalName, FuncRef, Inst, InstBuilder, MemFlagsData, Type, Value,
};
use smallvec::SmallVec;
use std::array::from_fn;

/// Something for each lane of a chunk.
pub(super) type PerLane<T> = SmallVec<[T; 16]>;

impl Clif<'_> {
    /// How many chunks make a warp.
    pub(super) fn chunks(&self) -> usize {
        self.patterns.lanes / self.lanes
    }

    pub(super) fn vector_bytes(&self) -> usize {
        4 * self.lanes
    }

    /// A bit for the first lane of every chunk.
    pub(super) fn first_lanes(&self) -> u32 {
        self.patterns.present() / ((1 << self.lanes) - 1)
    }

    fn vector_of(&self, lane: Type) -> Type {
        lane.by(self.vector_bytes() as u32 / lane.bytes()).expect("Cranelift has types up to 512 bits")
    }

    pub(super) fn ints(&self) -> Type {
        self.vector_of(I32)
    }

    pub(super) fn floats(&self) -> Type {
        self.vector_of(F32)
    }

    pub(super) fn doubles(&self) -> Type {
        self.vector_of(F64)
    }

    pub(super) fn cast(&mut self, value: Value, to: Type) -> Value {
        let from = self.b.func.dfg.value_type(value);
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if from == to { value } else { self.b.ins().bitcast(to, flags, value) }
    }

    pub(super) fn as_ints(&mut self, value: Value) -> Value {
        self.cast(value, self.ints())
    }

    pub(super) fn as_floats(&mut self, value: Value) -> Value {
        self.cast(value, self.floats())
    }

    pub(super) fn constants(&mut self, kind: Type, lane: impl Fn(usize) -> u32) -> Value {
        let lanes: PerLane<u32> = (0..self.lanes).map(lane).collect();
        if let Some(known) = self.shared_constants.iter().flatten().find(|known| known.0 == kind && known.1 == lanes) {
            return known.2;
        }
        let bytes: ConstantData = lanes.iter().flat_map(|word| word.to_le_bytes()).collect();
        let constant = self.b.func.dfg.constants.insert(bytes);
        let value = self.b.ins().vconst(kind, constant);
        if let Some(shared) = &mut self.shared_constants {
            shared.push((kind, lanes, value));
        }
        value
    }

    pub(super) fn constant(&mut self, bits: u32) -> Value {
        self.constants(self.ints(), |_| bits)
    }

    pub(super) fn float(&mut self, value: f32) -> Value {
        self.constants(self.floats(), |_| value.to_bits())
    }

    /// Bytes chosen from `a`, then `b`, in the same way within every 16.
    pub(super) fn shuffle_bytes(&mut self, a: Value, b: Value, bytes: [u8; 16]) -> Value {
        if self.target.wide {
            let sources =
                [(a, 0), (b, 1)].into_iter().filter(|&(_, which)| bytes.iter().any(|byte| byte / 16 == which));
            let own = |which| bytes.map(|byte| if byte / 16 == which { byte % 16 } else { 0x80 });
            let parts: Vec<_> =
                sources.map(|(from, which)| self.intrinsic(Intrinsic::ShuffleBytes(own(which)), &[from])).collect();
            return parts[1..].iter().fold(parts[0], |so_far, &part| self.b.ins().bor(so_far, part));
        }
        let first = self.cast(a, I8X16);
        let second = if a == b { first } else { self.cast(b, I8X16) };
        let choice = self.b.func.dfg.immediates.push(ConstantData::from(&bytes[..]));
        let shuffled = self.b.ins().shuffle(first, second, choice);
        self.as_ints(shuffled)
    }

    /// For each lane, a word chosen from `a`, then `b`.
    pub(super) fn shuffle(&mut self, a: Value, b: Value, word: impl Fn(usize) -> usize) -> Value {
        if self.target.wide {
            return self.intrinsic(Intrinsic::Shuffle(from_fn(|lane| word(lane % self.lanes) as u8)), &[a, b]);
        }
        self.shuffle_bytes(a, b, from_fn(|byte| (word(byte / 4) * 4 + byte % 4) as u8))
    }

    /// Transposes every square of four lanes of four vectors.
    pub(super) fn transpose(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 4] {
        let lanes = self.lanes;
        let mut mix = |a, b, words: [usize; 4]| {
            self.shuffle(a, b, |at| words[at % 4] / 4 * lanes + at / 4 * 4 + words[at % 4] % 4)
        };
        let pairs = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|choice| [mix(a, b, choice), mix(c, d, choice)]);
        from_fn(|row| mix(pairs[row / 2][0], pairs[row / 2][1], if row % 2 == 0 { [0, 1, 4, 5] } else { [2, 3, 6, 7] }))
    }

    /// Only wide vectors have these.
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        let call = self.effect(intrinsic, args);
        self.b.inst_results(call)[0]
    }

    pub(super) fn effect(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Inst {
        let type_of = |this: &Self, value| this.b.func.dfg.value_type(value);
        let args: SmallVec<[Value; 4]> =
            args.iter().map(|&arg| if type_of(self, arg).is_vector() { self.as_ints(arg) } else { arg }).collect();
        let known = self.intrinsics.iter().position(|&other| other == intrinsic).map(FuncRef::new);
        let function = known.unwrap_or_else(|| {
            let params: Vec<_> = args.iter().map(|&arg| type_of(self, arg)).collect();
            let returns = Vec::from_iter(intrinsic.has_result().then(|| self.ints()));
            let signature = self.b.import_signature(signature(&params, &returns));
            self.intrinsics.push(intrinsic);
            let name = ExternalName::testcase(format!("{intrinsic:?}"));
            self.b.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
        });
        self.b.ins().call(function, &args)
    }
}
