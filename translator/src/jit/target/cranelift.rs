//! Cranelift's own back ends, whose vectors have 128 bits.

use super::{Features, Input, MachineCode, Target};
use crate::eval::Host;
use crate::jit::error::CompileError;
use cranelift_codegen::MachTrap;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::TrapCode;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};

/// Cranelift has no prefetch. So on x86 a load of a byte with this trap code is rewritten as one, of the same length.
pub(in crate::jit) const PREFETCH_MARK: TrapCode = TrapCode::unwrap_user(1);

pub(super) struct Cranelift {
    pub isa: OwnedTargetIsa,
    /// The same, with regalloc2's checker on.
    checking_isa: OwnedTargetIsa,
    features: Features,
}

fn isa(host: Host, checks: bool) -> Result<OwnedTargetIsa, CompileError> {
    let mut flags = settings::builder();
    for (name, value) in [
        // Cranelift's optimiser would move arithmetic away from its loads, and the passes have done what pays.
        ("opt_level", "none"),
        ("enable_verifier", "false"),
        ("regalloc_checker", if checks { "true" } else { "false" }),
        ("enable_pinned_reg", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(CompileError::internal)?;
    }
    let detects = host.has_avx2() || cfg!(not(target_arch = "x86_64"));
    let isa = cranelift_native::builder_with_options(detects).map_err(CompileError::internal)?;
    isa.finish(settings::Flags::new(flags)).map_err(CompileError::internal)
}

impl Cranelift {
    pub fn new(host: Host) -> Result<Cranelift, CompileError> {
        if cfg!(not(any(target_arch = "x86_64", target_arch = "aarch64"))) {
            return Err(CompileError::Limit("there is no code generator for this processor"));
        }
        // Without these, Cranelift would call a library.
        let modern = host.has_avx2() || cfg!(target_arch = "aarch64") && !host.is_baseline();
        let features =
            Features { lanes: 4, registers: 16, modern, blends: host.has_avx2(), wide: false, mask_registers: false };
        Ok(Cranelift { isa: isa(host, false)?, checking_isa: isa(host, true)?, features })
    }
}

impl Target for Cranelift {
    fn features(&self) -> Features {
        self.features
    }

    fn name(&self) -> String {
        let flags: Vec<_> = self.isa.isa_flags().iter().map(ToString::to_string).collect();
        format!("{} {} {flags:?} {:?}", cranelift_codegen::VERSION, self.isa.triple(), self.features)
    }

    fn compile(&self, input: Input) -> Result<MachineCode, CompileError> {
        let mut context = cranelift_codegen::Context::for_function(input.function);
        context.set_disasm(input.lists);
        let isa = if input.verifies { &self.checking_isa } else { &self.isa };
        let code = context
            .compile(&**isa, &mut ControlPlane::default())
            .map_err(|failure| CompileError::internal(failure.inner))?;
        if !code.buffer.relocs().is_empty() {
            return Err(CompileError::internal("the code would call a library"));
        }
        let mut bytes = code.code_buffer().to_vec();
        make_prefetches(&mut bytes, code.buffer.traps())?;
        Ok(MachineCode { bytes, assembly: code.vcode.clone() })
    }
}

/// Turns each marked `movzx r, byte [m]` into `prefetcht0 [m]`. One left as a load could read out of range.
fn make_prefetches(code: &mut [u8], traps: &[MachTrap]) -> Result<(), CompileError> {
    for trap in traps.iter().filter(|trap| trap.code == PREFETCH_MARK) {
        match &mut code[trap.offset as usize..] {
            [0x40..=0x4f, 0x0f, opcode @ 0xb6, operands, ..] | [0x0f, opcode @ 0xb6, operands, ..] => {
                (*opcode, *operands) = (0x18, *operands & 0b11_000_111 | 0b00_001_000);
            }
            _ => return Err(CompileError::internal("a prefetch isn't the instruction that was expected")),
        }
    }
    Ok(())
}
