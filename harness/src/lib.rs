//! Launch files: reading them, running them, and comparing their results.
//!
//! ```no_run
//! use warplift_harness::{Case, Hooks, Settings, Status};
//!
//! let case = Case::open("saxpy/case.toml", &[])?;
//! for build in case.builds() {
//!     let verdict = warplift_harness::test(&case, build, &Settings::default(), &Hooks::default());
//!     assert_eq!(verdict.status, Status::Pass, "{}", verdict.message);
//! }
//! # Ok::<(), warplift_harness::Error>(())
//! ```

#![forbid(unsafe_code)]

mod array;
mod bench;
mod bless;
mod case;
#[doc(hidden)]
pub mod debug;
mod diff;
mod discover;
mod error;
mod files;
mod init;
mod junit;
mod quick;
mod run;
mod suite;
mod verdict;

pub use array::compare::Tolerances;
pub use array::{Element, Layout};
pub use bench::bench;
pub use case::schema::schema;
pub use case::{Build, Case};
pub use diff::{Diff, KernelCounts, diff};
pub use discover::{discover, has_launch, is_toml};
pub use error::Error;
pub use init::{ModuleFile, first_launch_file};
pub use junit::write_junit;
pub use quick::Quick;
pub use run::{Hooks, Run, Stop};
pub use suite::Suite;
pub use verdict::{Status, Verdict, test};
pub use warplift_driver::settings::Settings;
pub use warplift_driver::{estimate, findings, report, settings, write_atomic};
