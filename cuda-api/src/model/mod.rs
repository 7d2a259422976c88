//! What CUDA's two interfaces share: contexts and the things that live in them.
//!
//! Every call finishes its work before it returns, which is one of the orders that streams allow. A context's lock is
//! taken before any table's, and never while another context's is held.

pub(crate) mod array;
pub(crate) mod attribute;
pub(crate) mod context;
pub(crate) mod copy;
pub(crate) mod launch;
pub(crate) mod managed;
pub(crate) mod module;
pub(crate) mod names;
pub(crate) mod object;
pub(crate) mod pinned;
pub(crate) mod stand_in;
pub(crate) mod table;
pub(crate) mod texture;
pub(crate) mod thread;
