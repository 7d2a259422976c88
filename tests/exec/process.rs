//! Streams, signals and the exit status pass through.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::host::{Host, run, warplift};

fn shell(script: &str) -> Command {
    let mut command = warplift();
    command.args(["exec", "--", "sh", "-c", script]);
    command
}

#[test]
fn streams_and_status_are_the_programs() {
    let mut child = shell("read line; echo \"got $line\"; exit 42");
    let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "this").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(42), &b"got this\n"[..]));
}

#[test]
fn a_program_that_never_reaches_us_gets_a_warning() {
    run(&mut shell("true")).succeeded().said("without making a CUDA or OpenCL call");
}

#[test]
fn death_by_a_signal_is_passed_on() {
    assert_eq!(shell("kill -USR2 $$").output().unwrap().status.signal(), Some(12));
}

#[test]
fn signals_reach_the_program() {
    let mut child = shell("trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done");
    let mut child = child.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    run(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())])).succeeded();
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn a_missing_program_is_bad_input() {
    run(warplift().args(["exec", "--", "./no-such-program"])).exited(2).said("no-such-program");
}

#[test]
fn the_debugger_pauses_at_the_first_launch_and_ends_the_program_with_its_script() {
    let ran = Host::dynamic("saxpy", "libcudart.so.8.0").run(&["--debug"]);
    assert_eq!(ran.succeeded().stdout.matches("launch of saxpy").count(), 1, "{ran:?}");
}

#[test]
fn a_thread_with_a_small_stack_runs_both_engines() {
    let ran = Host::dynamic("confined", "libcudart.so.8.0").run(&["--engine", "both", "--summary", "--no-cache"]);
    ran.succeeded().said("launches: 1\n").said(" as the options ask\n");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_program_runs_under_a_limit_on_address_space() {
    let host = Host::dynamic("confined", "libcudart.so.8.0");
    let script = "ulimit -v 2000000; exec \"$0\" exec --check all --no-cache -- \"$1\"";
    run(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_warplift")]).arg(&host.path)).succeeded();
}

#[test]
fn the_next_run_clears_what_a_killed_one_left() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let count = || std::fs::read_dir(&folder).unwrap().count();
    let status = shell("kill -KILL $PPID").env("TMPDIR", folder.path()).status().unwrap();
    assert_eq!((status.signal(), count()), (Some(9), 1));
    run(shell("true").env("TMPDIR", folder.path())).succeeded();
    assert_eq!(count(), 0);
}
