//! Takes a program through every stage, to position-independent machine code.

use super::emit;
use super::error::CompileError;
use super::mir::Abilities;
use super::plan::{Conditions, Plan};
use super::request::Request;
use super::shape::Patterns;
use super::tables::Tables;
use super::target::{self, Input, Target};
use crate::eval::Host;
use crate::ir::{LANES, Program};
use crate::state::Warp;
use cranelift_codegen::isa::OwnedTargetIsa;

/// regalloc2's checker is slow, so a debug build leaves it out for functions of more Cranelift instructions than this.
const QUICKLY_CHECKED: usize = 1500;

/// A [`super::Function`]'s bytes, which run from any address that is a multiple of 64.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The machine code.
    pub code: Vec<u8>,
    /// What goes with it.
    pub tables: Tables,
    /// Each stage as text, if that was asked for.
    pub listing: Option<Listing>,
}

/// What the compiler made of a program, for people to read.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Each region in the middle IR, after each pass that changed it.
    pub regions: String,
    /// The function in Cranelift IR.
    pub cranelift: String,
    /// Its machine code.
    pub assembly: String,
}

impl std::fmt::Display for Listing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n{}\n{}", self.regions, self.cranelift, self.assembly)
    }
}

/// The compiler, for one kind of host.
pub struct Backend {
    /// Widest first.
    targets: Vec<Box<dyn Target>>,
    isa: OwnedTargetIsa,
    checks_everything: bool,
}

impl Backend {
    /// Fails on a processor for which there is no code generator.
    pub fn new(host: Host) -> Result<Backend, CompileError> {
        let (targets, isa) = target::for_host(host)?;
        Ok(Backend { targets, isa, checks_everything: false })
    }

    /// For x86-64 with AVX2, or else AVX-512, whatever this host is. Its code is for reading and checking.
    pub fn for_x86(avx512: bool) -> Result<Backend, CompileError> {
        Ok(Backend { targets: target::wide(avx512).collect(), ..Backend::new(Host::BASELINE)? })
    }

    /// The same, running every verifier and checker on every function. A debug build runs those that are quick.
    pub fn checking_everything(self) -> Backend {
        Backend { checks_everything: true, ..self }
    }

    /// Text that differs between any two back ends whose code differs.
    pub fn fingerprint(&self) -> String {
        let targets: Vec<_> = self.targets.iter().map(|target| target.name()).collect();
        format!("{} {targets:?} {}", env!("WARPLIFT_TRANSLATOR_SOURCE"), size_of::<Warp>())
    }

    /// The widest target whose vectors hold lanes of only one group.
    fn target(&self, block: [u32; 3]) -> &dyn Target {
        let fitting = self.targets.iter().find(|target| target.features().lanes * Patterns::groups_of(block) <= LANES);
        &**fitting.expect("the narrowest vectors fit any group")
    }

    /// Compiles a program, with a listing if asked. It stops soon after `go_on` says no.
    pub fn compile(
        &self,
        program: &Program,
        request: &Request,
        lists: bool,
        go_on: &dyn Fn() -> bool,
    ) -> Result<Compiled, CompileError> {
        let (target, verifies) = (self.target(request.block), self.checks_everything || cfg!(debug_assertions));
        let features = target.features();
        let abilities = Abilities {
            modern: features.modern,
            wide: features.wide,
            compares_unsigned: features.mask_registers,
            exact_sfu: request.exact_sfu,
        };
        let conditions = Conditions { abilities, vector_lanes: features.lanes, verifies, lists, go_on };
        let program = request.constants.put_in(program);
        let plan = Plan::new(&program, request, &conditions)?;
        let emit::Emitted { function, intrinsics, tables } =
            emit::function(&plan, features, self.isa.frontend_config(), go_on)?;
        let (regions, cranelift) = lists.then(|| (plan.to_string(), function.display().to_string())).unzip();
        drop(plan);
        if verifies {
            cranelift_codegen::verify_function(&function, &*self.isa).map_err(CompileError::internal)?;
        }
        let verifies = self.checks_everything || verifies && function.dfg.num_insts() <= QUICKLY_CHECKED;
        let code = target.compile(Input { function, intrinsics, verifies, lists })?;
        let listing = || Some(Listing { regions: regions?, cranelift: cranelift?, assembly: code.assembly? });
        Ok(Compiled { code: code.bytes, tables, listing: listing() })
    }
}
