//! The options of every command that may compile source.

use std::path::PathBuf;

use warplift_toolchain::CompileOptions;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Source", about = None, long_about = None)]
pub(super) struct SourceOptions {
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    pub(super) defines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    pub(super) include_dirs: Vec<PathBuf>,
    /// Leave kernels unoptimised, and keep their variables for the debugger
    #[arg(short = 'G', long)]
    pub(super) device_debug: bool,
}

impl SourceOptions {
    pub(super) fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.defines = self.defines.clone();
        options.include_dirs = self.include_dirs.clone();
        options.debug = self.device_debug;
        options
    }
}
