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

/// Runs a script on `variables.cu`, which the debugger builds with its variables.
fn debug_source(options: &str, script: &str) -> Said {
    let scratch = Scratch::new();
    scratch.copy("tests/cli/variables.cu", "k.cu");
    scratch.write("script", script);
    let launch = "{ kernel = 'k', grid = [2], block = [32, 2], shared = 128, args = ['out', { i32 = 3 }] }";
    scratch.write(
        "case.toml",
        format!("module = 'k.cu'\nbuffers.out = {{ type = 'f32', count = 128 }}\nlaunch = [{launch}]"),
    );
    let mut command = scratch.program(WARPLIFT);
    command.args(["debug", "case.toml"]).args(options.split_whitespace());
    Said::from(command.stdin(std::fs::File::open(scratch.path("script")).unwrap()).output().unwrap())
}

#[test]
fn print_takes_variables_arrays_members_and_arithmetic_in_one_lane_or_all() {
    let prints = [
        ("point", "{x = 5.5, near = {1, 2}, colour = GREEN, odd = 1, small = -3}"),
        ("sum", "60.5"),
        ("point.near[1] * 2 + weights[i] % 4 << 1", "14"),
        ("tile[1][0..3]", "{100, 101, 102}"),
        ("*tile[1]@2", "{100, 101}"),
        ("spare[2..4]", "{0.5, 0.75}"),
        ("((unsigned char *)tile)[128]", "100"),
        ("threadIdx", "{x = 5, y = 0, z = 0}"),
        ("-1 < blockDim.x || 7 / 2.0f == 3", "false"),
    ];
    let script: String = prints.iter().map(|(what, _)| format!("print {what}\n")).collect();
    let script = format!("break 27 if i == 2 && threadIdx.x == 5\ncontinue\n{script}print/all sum\nlist\nlocals");
    for card in ["gtx480", "gtx680"] {
        let rest = ["lane  0: 5.5 16.5 27.5", ">    27 |         sum += scaled", "\ni = 2\n"];
        let said = debug_source(&format!("--device {card}"), &script).is(0, &rest);
        prints.iter().for_each(|(what, value)| {
            assert!(said.out.contains(&format!("\n{what} = {value}\n")), "{what}: {}", said.out)
        });
    }
}

#[test]
fn opencl_has_variables_in_every_space_and_vectors() {
    let prints = [
        ("point", "{count = 3, place = {x = 1.0, y = 2.0, z = 3.0, w = 4.0}}"),
        ("bytes.s7", "2"),
        ("*second", "7"),
        ("tile[1][0..3]", "{0, 10, 20}"),
        ("spare[3]", "1.5"),
        ("primes", "{2, 3, 5}"),
        ("*scale", "9"),
    ];
    let script: String = prints.iter().map(|(what, _)| format!("print {what}\n")).collect();
    let scratch = Scratch::new();
    scratch.copy("tests/cli/variables.cl", "k.cl");
    scratch.write("script", format!("break 17 if i == 2\ncontinue\n{script}break doubled\ncontinue\nbt"));
    let buffers = "buffers = { o = { type = 'f32', count = 8 }, s = { type = 'i32', values = [9] } }";
    let launch = "{ kernel = 'k', grid = [1], block = [8], args = ['o', { local = 32 }, 's'] }";
    for bits in [32, 64] {
        scratch.write("case.toml", format!("module = 'k.cl'\npointer_bits = {bits}\n{buffers}\nlaunch = [{launch}]"));
        let mut command = scratch.program(WARPLIFT);
        command.args(["debug", "case.toml"]).stdin(std::fs::File::open(scratch.path("script")).unwrap());
        let said = Said::from(command.output().unwrap()).is(0, &["#0 doubled(from = shared 0x", "at k.cl:17"]);
        for (what, value) in prints {
            assert!(said.out.contains(&format!("\n{what} = {value}\n")), "{what}: {}", said.out);
        }
    }
}

#[test]
fn the_call_stack_has_inlined_and_recursive_calls() {
    let script = "break 27 if threadIdx.x == 5\nc\nstep\nbt\nfinish\nnext\ndelete\nbreak factorial if n == 1\nc\nbt\nframe 2\nprint n";
    let inlined = "by = 5) at k.cu:15\n  #1 k(out = 0x";
    let recursive =
        "> #0 factorial(n = 1) at k.cu:9\n  #1 factorial(n = 2) at k.cu:11\n  #2 factorial(n = 3) at k.cu:11\n";
    debug_source("", script).is(0, &[inlined, "in k at k.cu:26", "thread (3,1,0)", recursive, "print n\nn = 3\n"]);
}

#[test]
fn a_watchpoint_names_the_thread_and_the_element_in_every_space() {
    let script = "watch tile if threadIdx.y == 1\nc\ndelete\nbreak 26\nc\ndelete\nwatch sum\nc\ndelete\nwatch calls\nwatch out[99]\nc\nc\nc";
    let parts = [
        "tile[1][0] went from 0 to 100\n  by block (0,0,0), thread (0,1,0) at k.cu:22",
        "sum went from 0.0 to 2.5",
        "calls went from 0 to 24\n  by block (0,0,0), thread (3,1,0) at k.cu:30",
        "out[99] went from 0.0 to 63.0\n  by block (1,0,0), thread (3,1,0) at k.cu:31",
        "k has finished",
    ];
    debug_source("", script).is(0, &parts);
}

#[test]
fn a_bad_expression_says_what_is_wrong() {
    let script =
        "print summ\nprint point.y\nprint n +\nprint n / 0\nprint *n\nprint out[-9999999]\nwatch n + 1\nup\nfinish";
    let parts = [
        ":1: unknown variable `summ`; did you mean `sum`?",
        ":2: unknown member `y`",
        ":3: the expression stops short",
        ":4: that divides by zero",
        ":5: that is neither an array nor a pointer",
        ":6: there is no memory at",
        ":7: `n + 1` is not in memory",
        ":8: there is no such call",
        ":9: this is the kernel itself",
    ];
    debug_source("", script).is(2, &parts);
    debug("examples/find-a-bug", &[], "print half").is(2, &["need code built with -G"]);
}
