//! Why there is no generated code.

/// The interpreter can still run the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CompileError {
    /// The host or the program is past what the compiler handles.
    Limit(&'static str),
    /// The caller asked for it to stop.
    Cancelled,
    /// A verifier or a code generator refused what the compiler had made.
    Internal(String),
}

impl CompileError {
    pub(super) fn internal(cause: impl std::fmt::Debug) -> CompileError {
        CompileError::Internal(format!("{cause:?}"))
    }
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
