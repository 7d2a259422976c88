//! Machine code for Cranelift IR whose vectors have 256 or 512 bits, where Cranelift's own back ends stop at 128.
//!
//! It takes only the IR that `emit` makes, and relies on three things there: every value is defined before its uses
//! in the layout; nothing made from the pinned register is used once that has changed; and there is one stack slot.

mod allocate;
mod assembler;
mod blocks;
mod boolean;
mod encode;
mod facts;
mod logic;
mod machine;
mod memory;
mod scalar;
mod select;
mod shuffle;
mod vector;

use super::{Features, Input, MachineCode, Target};
use crate::jit::error::CompileError;

/// The instruction set, and with it the size of every vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vectors {
    Avx2,
    Avx512,
}

impl Vectors {
    fn lanes(self) -> usize {
        self.pick(8, 16)
    }

    fn registers(self) -> usize {
        self.pick(16, 32)
    }

    fn pick<T>(self, avx2: T, avx512: T) -> T {
        if self == Vectors::Avx2 { avx2 } else { avx512 }
    }
}

impl Target for Vectors {
    fn features(&self) -> Features {
        let (lanes, registers, mask_registers) = (self.lanes(), self.registers(), *self == Vectors::Avx512);
        Features { lanes, registers, modern: true, blends: true, wide: true, mask_registers }
    }

    fn name(&self) -> String {
        format!("{self:?}")
    }

    fn compile(&self, input: Input) -> Result<MachineCode, CompileError> {
        let code = select::select(&input.function, &input.intrinsics, *self).map_err(CompileError::Internal)?;
        let allocation = allocate::allocate(&code, input.verifies).map_err(CompileError::Internal)?;
        let (bytes, assembly) = encode::encode(&code, &allocation, input.lists).map_err(CompileError::internal)?;
        Ok(MachineCode { bytes, assembly })
    }
}
