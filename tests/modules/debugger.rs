//! `warplift debug` in the terms of source.

use libtest_mimic::Trial;

use crate::support::{Said, Scratch, WARPLIFT};

pub fn trials() -> Vec<Trial> {
    trials![
        print_takes_variables_arrays_members_and_arithmetic_in_one_lane_or_all,
        opencl_has_variables_in_every_space_and_vectors,
        the_call_stack_has_inlined_and_recursive_calls,
        a_watchpoint_names_the_thread_and_the_element_in_every_space,
        a_bad_expression_says_what_is_wrong,
    ]
    .map(|trial| trial.with_ignored_flag(!crate::source::has_clang()))
    .into()
}

/// Runs a script on `variables.cu`, which the debugger builds with its variables.
fn debug_source(options: &str, script: &str) -> Said {
    let scratch = Scratch::new();
    scratch.copy("tests/modules/debugger/variables.cu", "k.cu");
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
    scratch.copy("tests/modules/debugger/variables.cl", "k.cl");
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

fn the_call_stack_has_inlined_and_recursive_calls() {
    let script = "break 27 if threadIdx.x == 5\nc\nstep\nbt\nfinish\nnext\ndelete\nbreak factorial if n == 1\nc\nbt\nframe 2\nprint n";
    let inlined = "by = 5) at k.cu:15\n  #1 k(out = 0x";
    let recursive =
        "> #0 factorial(n = 1) at k.cu:9\n  #1 factorial(n = 2) at k.cu:11\n  #2 factorial(n = 3) at k.cu:11\n";
    debug_source("", script).is(0, &[inlined, "in k at k.cu:26", "thread (3,1,0)", recursive, "print n\nn = 3\n"]);
}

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
}
