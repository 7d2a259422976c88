//! PTX text to a syntax tree. A function's body is parsed only when it is asked for.

mod body;
mod declaration;
mod expression;
mod lexer;
mod parser;
mod section;
mod tree;
mod unit;

pub use body::parse_body;
pub use section::parse_section;
pub use tree::*;
pub use unit::parse_unit;
