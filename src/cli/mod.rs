//! The command line. Each command is one file with an `Args` and a `run`.

#[macro_use]
mod output;
mod options;
mod outcome;
mod program;
mod selection;
mod source;
mod terminal;

mod asm;
mod bench;
mod cache;
mod compile;
mod completions;
mod debug;
mod decode;
mod devices;
mod diff;
mod disasm;
mod doctor;
#[cfg_attr(not(all(feature = "exec", target_os = "linux")), path = "exec/unavailable.rs")]
mod exec;
mod info;
mod init;
mod run;
mod schema;
mod test;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use outcome::{Outcome, Status};

const EXIT_STATUS: &str = "Exit status: 0 success, 1 a test failed or two builds differ, 2 bad input or usage, \
                           3 a kernel faulted or a check found something.";

/// Runs CUDA, OpenCL and NVIDIA Tesla and Fermi machine code on an ordinary CPU
#[derive(Parser)]
#[command(name = "warplift", bin_name = "warplift", version, after_help = EXIT_STATUS, max_term_width = 120)]
#[command(args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a launch file, a whole CUDA program from source, or one kernel of a module
    Run(run::Args),
    /// Run launch files, and compare their results with the expected ones
    Test(test::Args),
    /// Run an unmodified CUDA program on the emulated card
    Exec(exec::Args),
    /// Step through the kernels of a launch file or of a whole CUDA program
    Debug(debug::Args),
    /// Write a first launch file from a kernel's parameters
    Init(init::Args),
    /// Tell whether two builds of a kernel give the same results
    Diff(diff::Args),
    /// Time the engines side by side
    Bench(bench::Args),
    /// List the images in a file, with their kernels and symbols, or extract one
    Info(info::Args),
    /// Print a file's kernels as assembly
    Disasm(disasm::Args),
    /// Print the instructions that standard input gives in hexadecimal
    Decode(decode::Args),
    /// Assemble a cubin
    Asm(asm::Args),
    /// Compile CUDA, OpenCL or PTX to a cubin
    Compile(compile::Args),
    /// Build CUDA programs, with nvcc's command line
    Nvcc(exec::NvccArgs),
    /// Write a folder that Makefiles and CMake take for a CUDA toolkit
    Toolkit(exec::ToolkitArgs),
    /// Say which tools for compiling source are installed, and how to get the rest
    Doctor(doctor::Args),
    /// List the cards that can be emulated
    Devices(devices::Args),
    /// Show or clear the disk cache
    Cache(cache::Args),
    /// Print the JSON Schema of launch files
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Run(args) => run::run(args),
            Self::Test(args) => test::run(args),
            Self::Exec(args) => exec::run(args),
            Self::Debug(args) => debug::run(args),
            Self::Init(args) => init::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Info(args) => info::run(args),
            Self::Disasm(args) => disasm::run(args),
            Self::Decode(args) => decode::run(args),
            Self::Asm(args) => asm::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Nvcc(args) => exec::nvcc(args),
            Self::Toolkit(args) => exec::toolkit(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Devices(args) => devices::run(args),
            Self::Cache(args) => cache::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run().unwrap_or_else(outcome::Failure::report).code(),
        Err(usage) => {
            // Nobody is left to tell if the help itself can't be printed.
            let _ = usage.print();
            if usage.use_stderr() { Status::BadInput } else { Status::Success }.code()
        }
    }
}
