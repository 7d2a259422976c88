//! Code generators, which turn Cranelift IR into position-independent machine code for vectors of one width.

mod cranelift;
mod intrinsic;
mod x86;

pub(super) use cranelift::PREFETCH_MARK;
pub(super) use intrinsic::Intrinsic;

use super::error::CompileError;
use crate::eval::Host;
use cranelift_codegen::ir::{AbiParam, Function, Signature, Type};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};

/// What a target's IR may contain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Features {
    /// The words in a vector.
    pub lanes: usize,
    /// How many vector registers to plan for.
    pub registers: usize,
    /// Whether it has vector FMA, rounding and shuffles of bytes.
    pub modern: bool,
    /// Whether it has x86's blend, conversion and comparisons.
    pub blends: bool,
    /// Whether its vectors are wider than Cranelift's own, so that it has the [`Intrinsic`]s.
    pub wide: bool,
    /// Whether booleans have registers of their own, which make any masked store cheap.
    pub mask_registers: bool,
}

pub(super) struct Input {
    pub function: Function,
    /// What each function that it calls by name stands for.
    pub intrinsics: Vec<Intrinsic>,
    /// Whether to check the allocation of registers, and whether to list the assembly.
    pub verifies: bool,
    pub lists: bool,
}

pub(super) struct MachineCode {
    pub bytes: Vec<u8>,
    pub assembly: Option<String>,
}

pub(super) trait Target: Send + Sync {
    fn features(&self) -> Features;

    /// Text that differs between any two targets whose code differs.
    fn name(&self) -> String;

    fn compile(&self, input: Input) -> Result<MachineCode, CompileError>;
}

/// A host's targets, widest first, with Cranelift's description of it. The last has vectors of four words.
pub(super) fn for_host(host: Host) -> Result<(Vec<Box<dyn Target>>, OwnedTargetIsa), CompileError> {
    let narrow = cranelift::Cranelift::new(host)?;
    let isa = narrow.isa.clone();
    let wide = wide(host.has_avx512()).filter(|_| !host.is_narrow());
    Ok((wide.chain([Box::new(narrow) as Box<dyn Target>]).collect(), isa))
}

/// The targets for x86-64 with AVX2, and perhaps AVX-512, widest first.
pub(super) fn wide(avx512: bool) -> impl Iterator<Item = Box<dyn Target>> {
    let vectors = avx512.then_some(x86::Vectors::Avx512).into_iter().chain([x86::Vectors::Avx2]);
    vectors.map(|vectors| Box::new(vectors) as Box<dyn Target>)
}

/// In the convention of [`super::Function`].
pub(super) fn signature(params: &[Type], returns: &[Type]) -> Signature {
    let list = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    let is_apple = cfg!(all(target_arch = "aarch64", target_vendor = "apple"));
    let call_conv = if is_apple { CallConv::AppleAarch64 } else { CallConv::SystemV };
    Signature { params: list(params), returns: list(returns), call_conv }
}
