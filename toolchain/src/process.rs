//! Runs a compiler to its end, or stops it.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use warplift_loader::Error;

const TIME_LIMIT: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(2);
const MAX_MESSAGE_BYTES: u64 = 16 << 10;

/// Gives all that the program printed, which is an [`Error::Compile`] if it failed.
pub(crate) fn run(command: &mut Command) -> Result<String, Error> {
    run_keeping(command, MAX_MESSAGE_BYTES)
}

/// As [`run`], with another limit on what is kept of its printing.
pub(crate) fn run_keeping(command: &mut Command, bytes: u64) -> Result<String, Error> {
    let program = Path::new(command.get_program()).display().to_string();
    let mut log = tempfile::tempfile()?;
    // Under `exec`, our CUDA libraries are preloaded into the user's program, not into its compilers.
    command.env_remove("LD_PRELOAD").stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.spawn().map_err(|cause| Error::MissingTool(format!("{program} can't be run: {cause}")))?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            return Err(Error::Compile(format!("{program} was stopped after {} seconds", TIME_LIMIT.as_secs())));
        }
        std::thread::sleep(POLL);
    };
    let mut printed = Vec::new();
    log.rewind()?;
    log.take(bytes).read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed).trim_end().to_owned();
    match (status.success(), printed.is_empty()) {
        (true, _) => Ok(printed),
        (false, true) => Err(Error::Compile(format!("{program} failed ({status})"))),
        (false, false) => Err(Error::Compile(printed)),
    }
}
