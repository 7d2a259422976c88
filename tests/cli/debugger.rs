//! `warplift debug`, with scripts on standard input.

use crate::support::{Said, Scratch, WARPLIFT};

fn debug(folder: &str, options: &[&str], script: &str) -> Said {
    let scratch = Scratch::like(folder);
    scratch.write("script", script);
    let mut command = scratch.program(WARPLIFT);
    command.args(["debug", "case.toml"]).args(options).stdin(std::fs::File::open(scratch.path("script")).unwrap());
    Said::from(command.output().unwrap())
}

#[test]
fn a_breakpoint_waits_for_its_block_and_warp() {
    let script =
        "break reduce.cu:8 block 2 warp 3\ncontinue\nx shared 0x3fc 1 i32\nprint R0 i32\ncontinue\nprint in[1023]";
    let parts = ["block (2,0,0), warp 3,", "0x3fc: 1\n", "lane  0: 96 97", "reduce has finished", "in[1023]: 1"];
    debug("examples/find-a-bug", &[], script).is(0, &parts);
}

#[test]
fn stepping_over_a_barrier_lets_the_other_warps_catch_up() {
    let said = debug("examples/find-a-bug", &[], "block 1\nwarp 5\nbreak 6 warp 5\ncontinue\nstep\nwarps").is(0, &[]);
    let (_, warps) = said.out.split_once("(warplift) warps\n").unwrap();
    assert!(warps.contains("> warp 5,") && warps.lines().filter(|line| line.contains("reduce.cu:8")).count() == 8);
}

#[test]
fn a_fault_stops_at_its_thread() {
    let parts = ["fault: out-of-bounds", "R0 ", "the kernel has faulted"];
    debug("tests/corpus/faults/null-pointer", &[], "continue\nregisters\nstep").is(2, &parts);
    debug("tests/corpus/checks/one-past-the-end", &[], "continue\nwhere").is(3, &["past the end", "warp 1, lane 31"]);
}

#[test]
fn tesla_shows_its_registers_and_its_stack() {
    let said = debug("tests/corpus/tesla/flow_call", &[], &"step\nstack\n".repeat(40)).is(0, &["return   waiting"]);
    assert!(said.out.contains("the reconvergence stack is empty"));
    debug("tests/corpus/tesla/flow_call", &[], "lane 5\nregisters").is(0, &["R0   0x00000005"]);
}

#[test]
fn restarting_keeps_the_breakpoints() {
    let said = debug("examples/saxpy", &[], "break 0x8\ncontinue\ncontinue\nprint y[0]\nrestart\ncontinue\nprint y[0]");
    assert_eq!(said.is(0, &["y[0]: 102.5", "y[0]: 100.0"]).out.matches("breakpoint 1 in saxpy").count(), 2);
}

#[test]
fn a_bad_command_names_its_line_and_the_script_goes_on() {
    let script = "\u{feff}# a comment\r\nstpe\r\nbreak 0x3\r\nlane 32\r\nblock 9\r\nprint y[8]\r\nx shared 0xffffff\r\nwarp\r\nprint x";
    let parts = [
        "standard input:2: unknown command `stpe`; did you mean `step`?",
        ":3: no instruction of this kernel starts at 0x3",
        ":4: warps and lanes count from 0 to 31",
        ":5: the grid is only",
        ":6: the elements of `y` are 0..8",
        ":7: there is no memory at 0xffffff",
        ":8: usage: block X,Y,Z / warp N",
        "x[0]: 1.0 2.0",
    ];
    debug("examples/saxpy", &[], script).is(2, &parts);
}

#[test]
fn variables_need_code_that_was_built_with_them() {
    debug("examples/find-a-bug", &[], "print half").is(2, &["need code built with -G"]);
}
