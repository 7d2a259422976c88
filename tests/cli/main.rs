//! The command line as a user meets it: launch files, messages and exit statuses.

mod bless;
mod commands;
mod data;
mod debugger;
mod devices;
mod examples;
mod launch_files;
mod mistakes;
#[cfg(unix)]
mod processes;
mod profiling;
mod regressions;
mod strangers;
mod suites;
mod support;
