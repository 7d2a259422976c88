//! Loads, stores, atomics and calls.

use super::Vectors;
use super::machine::{ARGUMENTS, Address, Arg, Kind, PINNED, RAX, Size};
use super::select::Selector;
use super::vector::STORE;
use crate::ir::Sign;
use crate::jit::target::intrinsic::Intrinsic;
use cranelift_codegen::ir::immediates::Offset32;
use cranelift_codegen::ir::{self, AtomicRmwOp, InstructionData, Opcode, Value};
use iced_x86::Code::*;
use regalloc2::VReg;

impl Selector<'_> {
    pub fn scalar_load(&mut self, data: &InstructionData, size: Size) -> Option<VReg> {
        let &InstructionData::Load { opcode, arg, offset, .. } = data else { return None };
        let (code, size) = match (opcode, size) {
            (Opcode::Load, _) => (size.pick(Mov_r32_rm32, Mov_r64_rm64), size),
            (Opcode::Uload8, _) => (Movzx_r32_rm8, Size::Word),
            (Opcode::Uload16, _) => (Movzx_r32_rm16, Size::Word),
            (Opcode::Uload32, _) => (Mov_r32_rm32, Size::Word),
            (Opcode::Sload8, Size::Word) => (Movsx_r32_rm8, size),
            (Opcode::Sload16, Size::Word) => (Movsx_r32_rm16, size),
            (Opcode::Sload32, _) => (Movsxd_r64_rm32, size),
            _ => return None,
        };
        let from = self.memory(arg, offset.into());
        Some(self.make(code, size, &[from]))
    }

    /// An instruction that does more than give a result.
    pub fn effect(&mut self, inst: ir::Inst, data: &InstructionData, args: &[Value]) -> Option<Option<VReg>> {
        match *data {
            InstructionData::Store { opcode, args: [value, address], offset, .. } => {
                let to = self.memory(address, offset.into());
                match self.added_to(value, address, offset).filter(|_| opcode == Opcode::Store) {
                    Some(more) => self.add_in_memory(to, more),
                    None => self.store(opcode, value, to)?,
                }
            }
            InstructionData::Unary { opcode: Opcode::SetPinnedReg, arg } => {
                let value = self.memory(arg, 0);
                self.emit(Lea_r64_m, &[Arg::Fixed(PINNED, Size::Long), value]);
            }
            InstructionData::AtomicRmw { args: [address, value], op, .. } => {
                (self.facts.uses[self.func.dfg.first_result(inst)] == 0).then_some(())?;
                self.atomic(op, address, value)?;
            }
            InstructionData::AtomicCas { args: [address, expected, new], .. } => {
                let (found, expected) = (self.fresh(Size::Word), self.reg(expected));
                let args =
                    [self.memory(address, 0), self.read(new), Arg::ReadIn(expected, RAX), Arg::WriteIn(found, RAX)];
                self.push(Kind::CompareExchange, &args);
                return Some(Some(found));
            }
            InstructionData::CallIndirect { .. } => return self.call(args[0], &args[1..]).map(Some),
            _ => return None,
        }
        Some(None)
    }

    /// What a word adds to the one that is at an address.
    fn added_to(&self, sum: Value, address: Value, offset: Offset32) -> Option<Value> {
        let &[old, more] = self.made_by(sum, Opcode::Iadd)? else { return None };
        let &InstructionData::Load { arg, offset: other, .. } = self.definition(old)? else { return None };
        let alone = self.size(sum) == Size::Word && self.has_one_use(sum) && self.is_in_memory(old);
        (alone && (arg, other) == (address, offset)).then_some(more)
    }

    fn add_in_memory(&mut self, place: Arg, more: Value) {
        let (code, more) = match self.immediate(more) {
            Some(constant) => (Add_rm32_imm32, Arg::Immediate(constant, Size::Word)),
            None => (Add_rm32_r32, self.read(more)),
        };
        self.emit(code, &[place, more]);
    }

    fn store(&mut self, opcode: Opcode, value: Value, to: Arg) -> Option<()> {
        let (code, size) = match (opcode, self.size(value), self.immediate(value)) {
            (Opcode::Istore8, ..) => (Mov_rm8_r8, Size::Byte),
            (Opcode::Istore16, ..) => (Mov_rm16_r16, Size::Half),
            (Opcode::Store, size, Some(constant)) => {
                self.emit(size.pick(Mov_rm32_imm32, Mov_rm64_imm32), &[to, Arg::Immediate(constant, size)]);
                return Some(());
            }
            (Opcode::Store, size @ (Size::Word | Size::Long), _) => (size.pick(Mov_rm32_r32, Mov_rm64_r64), size),
            (Opcode::Store, size, _) => (self.vectors.code(STORE), size),
            _ => return None,
        };
        let value = Arg::Read(self.reg(value), size);
        self.emit(code, &[to, value]);
        Some(())
    }

    fn atomic(&mut self, op: AtomicRmwOp, address: Value, value: Value) -> Option<()> {
        let kind = match op {
            AtomicRmwOp::Add => Kind::Locked(Add_rm32_r32),
            AtomicRmwOp::And => Kind::Locked(And_rm32_r32),
            AtomicRmwOp::Or => Kind::Locked(Or_rm32_r32),
            AtomicRmwOp::Xor => Kind::Locked(Xor_rm32_r32),
            AtomicRmwOp::Smin => Kind::Extreme(Cmovg_r32_rm32),
            AtomicRmwOp::Smax => Kind::Extreme(Cmovl_r32_rm32),
            AtomicRmwOp::Umin => Kind::Extreme(Cmova_r32_rm32),
            AtomicRmwOp::Umax => Kind::Extreme(Cmovb_r32_rm32),
            _ => return None,
        };
        let mut args = vec![self.memory(address, 0), self.read(value)];
        if matches!(kind, Kind::Extreme(_)) {
            args.extend([
                Arg::WriteEarly(self.fresh(Size::Word), Size::Word),
                Arg::ScratchIn(self.fresh(Size::Word), RAX),
            ]);
        }
        self.push(kind, &args);
        Some(())
    }

    /// Gives the result as a byte, which is the only kind that the helpers have.
    fn call(&mut self, function: Value, arguments: &[Value]) -> Option<VReg> {
        let mut args = vec![Arg::Read(self.reg(function), Size::Long)];
        for (&value, &place) in arguments.iter().zip(ARGUMENTS.get(..arguments.len())?) {
            args.push(Arg::ReadIn(self.reg(value), place));
        }
        let result = self.fresh(Size::Byte);
        args.push(Arg::WriteIn(result, RAX));
        self.push(Kind::Call, &args);
        Some(self.make(Movzx_r32_rm8, Size::Word, &[Arg::Read(result, Size::Byte)]))
    }

    pub fn intrinsic_load(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<VReg> {
        let full = self.full();
        Some(match (intrinsic, args) {
            (Intrinsic::LoadExtended { bytes, sign }, &[address]) => {
                let pair = match (bytes, sign) {
                    (1, Sign::Unsigned) => (VEX_Vpmovzxbd_ymm_xmmm64, EVEX_Vpmovzxbd_zmm_k1z_xmmm128),
                    (1, Sign::Signed) => (VEX_Vpmovsxbd_ymm_xmmm64, EVEX_Vpmovsxbd_zmm_k1z_xmmm128),
                    (_, Sign::Unsigned) => (VEX_Vpmovzxwd_ymm_xmmm128, EVEX_Vpmovzxwd_zmm_k1z_ymmm256),
                    (_, Sign::Signed) => (VEX_Vpmovsxwd_ymm_xmmm128, EVEX_Vpmovsxwd_zmm_k1z_ymmm256),
                };
                let from = self.memory(address, 0);
                self.make(self.vectors.code(pair), full, &[from])
            }
            (Intrinsic::LoadFirst(words), &[address]) => self.load_first(words, address),
            (Intrinsic::LoadQuads, [first, rest @ ..]) => {
                let from = self.memory(*first, 0);
                let start = self.make(
                    self.vectors.pick(VEX_Vmovdqu_xmm_xmmm128, EVEX_Vmovdqu32_xmm_k1z_xmmm128),
                    Size::Xmm,
                    &[from],
                );
                let code =
                    self.vectors.pick(VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8);
                rest.iter().zip(1..).fold(start, |so_far, (&address, place)| {
                    let args = [Arg::Read(so_far, full), self.memory(address, 0), Arg::Byte(place)];
                    self.make(code, full, &args)
                })
            }
            (Intrinsic::Gather, &[base, offsets]) => {
                let offsets = self.reg(offsets);
                self.gather(
                    self.vectors.pick(VEX_Vpgatherdd_ymm_vm32y_ymm, EVEX_Vpgatherdd_zmm_k1_vm32z),
                    base,
                    offsets,
                    full,
                )
            }
            (Intrinsic::GatherDoubles { upper }, &[base, offsets]) => {
                let offsets = self.half_of(offsets, upper);
                let code = self.vectors.pick(VEX_Vpgatherdq_ymm_vm32x_ymm, EVEX_Vpgatherdq_zmm_k1_vm32y);
                self.gather(code, base, offsets, self.half())
            }
            _ => return None,
        })
    }

    fn load_first(&mut self, words: u8, address: Value) -> VReg {
        let from = self.memory(address, 0);
        if self.vectors == Vectors::Avx2 {
            let wanted: [u8; 32] = std::array::from_fn(|byte| if byte / 4 < words.into() { 0xff } else { 0 });
            let wanted = Arg::Read(self.vector_of(&wanted), Size::Ymm);
            return self.make(VEX_Vpmaskmovd_ymm_ymm_m256, Size::Ymm, &[wanted, from]);
        }
        let bits = Arg::Read(self.number((1 << words) - 1), Size::Word);
        let lanes = self.make(VEX_Kmovw_kr_r32, Size::Mask, &[bits]);
        self.make(EVEX_Vmovdqu32_zmm_k1z_zmmm512, Size::Zmm, &[from, Arg::Only { lanes, zeroing: true }])
    }

    fn gather(&mut self, code: iced_x86::Code, base: Value, offsets: VReg, size: Size) -> VReg {
        let from = Arg::Memory(Address { index: Some((offsets, size, 0)), ..self.unindexed(base, 0) });
        let (full, mask) = (self.full(), self.vectors.pick(Size::Ymm, Size::Mask));
        let (result, lanes) = (self.fresh(full), self.fresh(mask));
        self.push(Kind::Gather(code), &[Arg::WriteEarly(result, full), from, Arg::WriteEarly(lanes, mask)]);
        result
    }

    pub fn intrinsic_effect(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<()> {
        let to = self.memory(args[0], 0);
        match (intrinsic, self.vectors, &args[1..]) {
            (Intrinsic::Prefetch, ..) => self.emit(Prefetcht0_m8, &[to]),
            // Intel's processors make a load of a word wait for a 64-byte store, if it is in the upper half.
            (Intrinsic::StoreForWords, Vectors::Avx512, &[value]) => {
                let (value, upper) = (self.reg(value), self.memory(args[0], 32));
                self.emit(EVEX_Vmovdqu32_ymmm256_k1z_ymm, &[to, Arg::Read(value, Size::Ymm)]);
                self.emit(EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8, &[upper, Arg::Read(value, Size::Zmm), Arg::Byte(1)]);
            }
            (Intrinsic::StoreQuad(place), _, &[value]) => {
                let code =
                    self.vectors.pick(VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti32x4_xmmm128_k1z_zmm_imm8);
                let value = self.read(value);
                self.emit(code, &[to, value, Arg::Byte(place)]);
            }
            (Intrinsic::Store { bytes, .. }, Vectors::Avx512, [value, lanes @ ..]) => {
                let code = match bytes {
                    1 => EVEX_Vpmovdb_xmmm128_k1z_zmm,
                    2 => EVEX_Vpmovdw_ymmm256_k1z_zmm,
                    _ => STORE.1,
                };
                let mut args = vec![to, self.read(*value)];
                args.extend(lanes.iter().map(|&lanes| Arg::Only { lanes: self.mask(lanes), zeroing: false }));
                self.emit(code, &args);
            }
            (Intrinsic::Store { bytes: 4, .. }, _, &[value, lanes]) => {
                let args = [to, self.read(lanes), self.read(value)];
                self.emit(VEX_Vpmaskmovd_m256_ymm_ymm, &args);
            }
            (Intrinsic::Store { bytes: size @ (1 | 2), .. }, _, &[value]) => {
                let args = [
                    self.read(value),
                    self.pooled(&std::array::from_fn::<_, 16, _>(|at| at as u8 / size % 4 * 4 + at as u8 % size)),
                ];
                let packed = self.make(VEX_Vpshufb_ymm_ymm_ymmm256, Size::Ymm, &args);
                let joined =
                    self.shuffle(packed, packed, &std::array::from_fn(|at| at as u8 / size % 2 * 4 + at as u8 % size));
                let code = if size == 1 { VEX_Vmovq_xmmm64_xmm } else { VEX_Vmovdqu_xmmm128_xmm };
                self.emit(code, &[to, Arg::Read(joined, Size::Xmm)]);
            }
            _ => return None,
        }
        Some(())
    }
}
