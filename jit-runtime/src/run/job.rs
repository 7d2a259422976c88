//! A launch, with the code that runs it.

use crate::check::Roles;
use crate::estimate::Steps;
use crate::interp::{self, Code};
use crate::jit::{Variant, Variants};
use crate::state::{Context, Prepared};
use crate::{Kernel, Options, Profile, Reason, Result, Totals};
use std::sync::Arc;

/// A kernel in the forms that the engines run, which are kept from its first launch on.
pub(crate) struct Runnable {
    pub prepared: Arc<Prepared>,
    code: Code,
    variants: Variants,
    /// What the race check and the estimate need to know of it, if they are on.
    pub roles: Option<Roles>,
    pub steps: Option<Steps>,
}

impl Runnable {
    pub fn new(kernel: &Kernel, profile: &Profile, options: &Options) -> Result<Runnable> {
        let prepared = Arc::new(Prepared::new(kernel, profile, options)?);
        let code = interp::lower(&prepared.program, options.sfu, options.observes() || options.estimate);
        let roles = options.checks.race.then(|| Roles::new(&prepared.program));
        let steps = options.estimate.then(|| Steps::new(&prepared, profile.sm));
        Ok(Runnable { prepared, code, variants: Variants::default(), roles, steps })
    }
}

/// One launch, ready to be scheduled.
pub(crate) struct Job<'a> {
    pub context: Context<'a>,
    pub code: &'a Code,
    /// The generated code, unless the launch is only interpreted.
    pub variant: Option<Arc<Variant>>,
    /// Whether it keeps to one host thread.
    pub is_serial: bool,
}

impl<'a> Job<'a> {
    pub fn new(mut context: Context<'a>, runnable: &'a Runnable) -> Job<'a> {
        context.uniforms = runnable.code.uniform_rows(&context.view);
        let variant = (!context.options.observes()).then(|| runnable.variants.get(&context)).flatten();
        let is_serial = context.options.is_serial() || runnable.roles.as_ref().is_some_and(Roles::needs_one_thread);
        Job { context, code: &runnable.code, variant, is_serial }
    }

    /// What the launch adds to its device's totals, now that it has ended and has interpreted so much.
    pub fn totals(&self, interpreted: u64) -> Totals {
        let (clock, mut totals) = (&self.context.clock, Totals { interpreted, ..Totals::default() });
        totals.blocked_time = clock.blocked();
        totals.kernel_time = clock.elapsed().saturating_sub(totals.blocked_time);
        totals.compile_time = totals.blocked_time;
        match self.variant.as_ref().map(|variant| variant.take_report(interpreted)) {
            Some(report) => {
                (totals.reasons, totals.compile_time) = (report.reasons, clock.blocked() + report.background)
            }
            None => totals.reasons[Reason::Options as usize] = interpreted,
        }
        totals
    }
}
