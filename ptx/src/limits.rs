//! Limits of size and nesting, past which PTX is refused.

/// The text of one unit.
pub const UNIT_BYTES: usize = 256 << 20;
/// Braces, parentheses and operators within each other.
pub const NESTING: usize = 64;
/// The statements of one function.
pub const STATEMENTS: usize = 2_000_000;
/// The words of registers, parameters and intermediate results in one function.
pub const VALUES: u64 = 8_000_000;
/// The instructions of one kernel with all that it calls, so that a branch can reach any.
pub const INSTRUCTIONS: u64 = 900_000;
/// One parameter or result of a device function, and all the parameters of a kernel.
pub const PARAM_BYTES: u64 = 4096;
/// One function's local memory.
pub const FRAME_BYTES: u64 = 512 << 10;
/// One kernel's static shared memory. A launch checks it against the card's own, which is less.
pub const SHARED_BYTES: u64 = 256 << 10;
/// The alignment of a variable.
pub const ALIGNMENT: u64 = 4096;
/// All the variables that have an initialiser.
pub const INITIALISED_BYTES: u64 = 128 << 20;
