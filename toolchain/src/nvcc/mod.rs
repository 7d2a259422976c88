//! Whole programs: nvcc's command line, carried out by clang, the assembler and the host's compiler.
//!
//! A `.cu` file is compiled twice, for the device and then for the host, whose object holds the device's code.

mod architecture;
mod build;
mod complaint;
mod concessions;
mod cuda;
mod device_code;
mod device_link;
mod host;
mod job;
mod options;
mod program;
mod repair;
mod request;
mod shuffles;
mod toolkit;
mod words;

pub use program::Program;
pub use toolkit::Toolkit;

use std::ffi::OsString;
use std::process::Command;
use warplift_loader::Error;

use job::Job;
use request::Mode;

/// What is left for the caller to do.
#[derive(Debug)]
pub enum Ending {
    /// Nothing.
    Done,
    /// To write this to standard output.
    Print(Vec<u8>),
    /// To run the program that was built, for `-run`.
    Run(Command),
}

/// Does what nvcc would with these arguments. Warnings and notes go to `say`.
pub fn run(arguments: Vec<OsString>, toolkit: &Toolkit, say: &dyn Fn(&str)) -> Result<Ending, Error> {
    let request = options::parse(arguments)?;
    match request.mode {
        Mode::Version => Ok(Ending::Print(toolkit::banner().into())),
        Mode::Help => Ok(Ending::Print(options::help().into())),
        Mode::ListArchitectures(prefix) => Ok(Ending::Print(architecture::list(prefix).into())),
        _ => build::run(&Job::new(&request, toolkit, say)?),
    }
}
