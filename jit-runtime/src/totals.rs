//! What a device has done so far.

use std::time::Duration;

/// What a device has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// Launches that started.
    pub launches: u64,
    /// Wall time inside launches, less any time blocked on compilation.
    pub kernel_time: Duration,
    /// Time spent decoding, lifting and compiling.
    pub compile_time: Duration,
    /// Warp instructions that the interpreter ran. Generated code doesn't count its own.
    pub interpreted: u64,
    /// Under [`crate::Options::estimate`], what the card would have taken for the launches.
    pub estimated_kernel_time: Duration,
    /// The same for the copies and the fills.
    pub estimated_copy_time: Duration,
    /// The part of `compile_time` for which launches waited.
    #[doc(hidden)]
    pub blocked_time: Duration,
    /// `interpreted`, by [`Reason`].
    #[doc(hidden)]
    pub reasons: Reasons,
    /// Lines of the trace.
    #[doc(hidden)]
    pub traced: u64,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Totals) {
        self.launches += other.launches;
        self.kernel_time += other.kernel_time;
        self.compile_time += other.compile_time;
        self.interpreted += other.interpreted;
        self.estimated_kernel_time += other.estimated_kernel_time;
        self.estimated_copy_time += other.estimated_copy_time;
        self.blocked_time += other.blocked_time;
        self.reasons.iter_mut().zip(other.reasons).for_each(|(sum, count)| *sum += count);
        self.traced += other.traced;
    }
}

/// Warp instructions for each [`Reason`].
pub type Reasons = [u64; Reason::ALL.len()];

/// Why the interpreter ran an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    /// The options call for it.
    Options,
    /// The kernel hadn't run enough to repay compiling.
    #[default]
    Cold,
    /// The compiler was still at work.
    Compiling,
    /// Generated code handed the warp over.
    Exit,
    /// The kernel, or the host, is past the compiler's limits.
    Limit,
    /// The compiler has a bug.
    Failure,
}

impl Reason {
    /// Every reason, in the order of `Reasons`.
    pub const ALL: [Reason; 6] =
        [Reason::Options, Reason::Cold, Reason::Compiling, Reason::Exit, Reason::Limit, Reason::Failure];

    /// Words to follow a number of instructions.
    pub fn describe(self) -> &'static str {
        match self {
            Reason::Options => "as the options ask",
            Reason::Cold => "in kernels that had not yet run enough to repay compiling",
            Reason::Compiling => "while their kernels were being compiled",
            Reason::Exit => "on paths that compiled code leaves out",
            Reason::Limit => "in code past the compiler's limits",
            Reason::Failure => "in code that the compiler failed on, which is a bug (`--dump` has the error)",
        }
    }
}
