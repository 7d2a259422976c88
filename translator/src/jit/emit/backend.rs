//! Chooses a code generator for the host, and takes a program through to position-independent machine code.

use super::{Emitter, prefetch};
use crate::eval::Host;
use crate::ir::{LANES, Program};
use crate::jit::dag::Abilities;
use crate::jit::graph::Graph;
use crate::jit::plan::Plan;
use crate::jit::request::Request;
use crate::jit::segment::Setting;
use crate::jit::shape::WAITING_WORDS;
use crate::jit::tables::Tables;
use crate::jit::x86::{self, Vectors};
use crate::state::Warp;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

/// Why there is no generated code. The interpreter can still run the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CompileError {
    /// The host or the program is past what the compiler handles.
    Limit(&'static str),
    /// The caller asked for it to stop.
    Cancelled,
    /// Cranelift refused what it was given.
    Internal(String),
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            CompileError::Limit(why) => f.write_str(why),
            CompileError::Cancelled => f.write_str("compiling was cancelled"),
            CompileError::Internal(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for CompileError {}

pub(super) fn error(cause: impl std::fmt::Debug) -> CompileError {
    CompileError::Internal(format!("{cause:?}"))
}

/// A [`crate::jit::Function`]'s bytes, which run from any address that is a multiple of 64.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The machine code.
    pub code: Vec<u8>,
    /// What goes with it.
    pub tables: Tables,
    /// Cranelift's IR and assembly, if they were asked for.
    pub listing: Option<String>,
}

/// The code generator for this host.
pub struct Backend {
    pub(super) isa: OwnedTargetIsa,
    /// Whether the host has vector FMA, rounding and shuffles of bytes, for which Cranelift would otherwise call a library.
    pub(super) modern: bool,
    /// Whether it has x86's blend instruction.
    pub(super) blends: bool,
    widest: Option<Vectors>,
}

impl Backend {
    /// Fails on a processor for which there is no code generator.
    pub fn new(host: Host) -> Result<Backend, CompileError> {
        let mut flags = settings::builder();
        // Cranelift's optimiser would move arithmetic away from its loads; the DAG has already done what pays.
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", verify),
            ("enable_pinned_reg", "true"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).map_err(error)?;
        }
        let isa = cranelift_native::builder_with_options(host.has_avx2() || cfg!(not(target_arch = "x86_64")))
            .map_err(error)?;
        let isa = isa.finish(settings::Flags::new(flags)).map_err(error)?;
        if isa.pointer_type() != I64 || cfg!(not(any(target_arch = "x86_64", target_arch = "aarch64"))) {
            return Err(CompileError::Limit("there is no code generator for this processor"));
        }
        let modern = host.has_avx2() || cfg!(target_arch = "aarch64") && !host.is_baseline();
        let widest = if host.has_avx512() { Vectors::Avx512 } else { Vectors::Avx2 };
        let widest = (!host.is_narrow() && isa.default_call_conv() == CallConv::SystemV).then_some(widest);
        Ok(Backend { isa, modern, blends: host.has_avx2(), widest })
    }

    /// Text that differs between any two back ends whose code differs.
    pub fn fingerprint(&self) -> String {
        let features: Vec<_> = self.isa.isa_flags().iter().map(ToString::to_string).collect();
        let versions = [env!("WARPLIFT_TRANSLATOR_SOURCE"), cranelift_codegen::VERSION];
        format!(
            "{versions:?} {} {features:?} {:?} {}",
            self.isa.triple(),
            (self.modern, self.widest),
            size_of::<Warp>()
        )
    }

    /// Compiles a program, with a listing if asked. It stops soon after `go_on` says no.
    pub fn compile(
        &self,
        program: &Program,
        request: &Request,
        list: bool,
        go_on: &dyn Fn() -> bool,
    ) -> Result<Compiled, CompileError> {
        let graph = Graph::new(program, &request.root.clone().unwrap_or_default());
        let abilities = Abilities { modern: self.modern, shifts: self.widest.is_some(), exact_sfu: request.exact_sfu };
        let mut plan = Plan::new(program, graph, Setting::new(request, abilities));
        if plan.nodes.iter().flatten().any(|node| node.state.waiting.len() > WAITING_WORDS) {
            return Err(CompileError::Limit("too many sides of branches can be waiting at once"));
        }
        // A chunk's lanes must be of one group.
        let fits = |widest: Vectors| widest.lanes() * plan.setting.patterns.groups <= LANES;
        let wide = self.widest.map(|widest| if fits(widest) { widest } else { Vectors::Avx2 });
        let (mut func, mut builder) = (ir::Function::new(), FunctionBuilderContext::new());
        func.signature = self.signature(&[I64], &[I32]);
        let (tables, intrinsics) =
            Emitter::new(self, wide, &mut plan, FunctionBuilder::new(&mut func, &mut builder)).function();
        if !go_on() {
            return Err(CompileError::Cancelled);
        }
        let ir = list.then(|| func.display().to_string());
        let (code, assembly) = match wide {
            Some(vectors) => {
                if self.isa.flags().enable_verifier() {
                    cranelift_codegen::verify_function(&func, &*self.isa).map_err(error)?;
                }
                x86::compile(&func, &intrinsics, vectors, list).map_err(CompileError::Internal)?
            }
            None => self.with_cranelift(func, list)?,
        };
        Ok(Compiled { code, tables, listing: ir.zip(assembly).map(|(ir, assembly)| format!("{ir}\n{assembly}")) })
    }

    fn with_cranelift(&self, func: ir::Function, list: bool) -> Result<(Vec<u8>, Option<String>), CompileError> {
        let mut context = cranelift_codegen::Context::for_function(func);
        context.set_disasm(list);
        let code = context.compile(&*self.isa, &mut ControlPlane::default()).map_err(|failure| error(failure.inner))?;
        if !code.buffer.relocs().is_empty() {
            return Err(error("the code would call a library"));
        }
        let mut bytes = code.code_buffer().to_vec();
        prefetch::rewrite(&mut bytes, code.buffer.traps())?;
        Ok((bytes, code.vcode.clone()))
    }

    pub(super) fn signature(&self, params: &[ir::Type], returns: &[ir::Type]) -> ir::Signature {
        let list = |types: &[ir::Type]| types.iter().copied().map(AbiParam::new).collect();
        ir::Signature { params: list(params), returns: list(returns), call_conv: self.isa.default_call_conv() }
    }
}
