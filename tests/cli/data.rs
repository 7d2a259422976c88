//! Data as people keep it: in text, of the wrong type, and in files that an older release wrote.

use crate::support::{ADD, EXPECT, Scratch};

/// `copy(float *, int)`, which does nothing.
const TYPED: &str = ".arch sm_20\n.kernel _ZL4copyPfi\n.params 8, 4\nEXIT;\n";

#[test]
fn files_of_format_1_still_pass() {
    Scratch::like("tests/cli/format-1").run("test .").is(0, &["10 passed"]);
}

#[test]
fn text_files_hold_numbers() {
    let scratch = Scratch::new();
    let case = |file: &str| format!("{ADD}{EXPECT}").replace("values = [1, 2, 3, 4]", &format!("file = {file:?}"));
    for (name, text) in [("a.txt", "1 2\n3 4\n"), ("b.csv", "\u{feff}id,data\r\n0,1\r\n1,2\r\n2,3\r\n3,4\r\n")] {
        scratch.write(name, text);
        scratch.case("test", &case(name)).is(0, &[]);
    }
    scratch.run("run case.toml --save out.csv").is(0, &[]);
    assert_eq!(scratch.read("out.csv").split_whitespace().collect::<Vec<_>>(), ["6", "7", "8", "9"]);
    scratch.write("c.csv", "1,2\n3,x\n");
    scratch.case("test", &case("c.csv")).is(2, &["c.csv", "line 2, column 2"]);
}

#[test]
fn an_argument_of_another_type_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.write("typed.s", TYPED);
    let run = |args: &str| scratch.run(&format!("run typed.s --grid 1 --block 1 {args}"));
    run("x=f64[4] i32:1").is(0, &["warning", "argument 1", "f32", "`x` holds f64"]);
    run("x=f32[4] f32:1").is(0, &["warning", "argument 2", "i32", "given as f32"]);
    assert_eq!(run("x=f32[4] u32:1").is(0, &[]).err, "");
}

#[test]
fn the_kernel_must_be_named_only_if_there_are_several() {
    Scratch::new().run("run kernels.cubin --grid 1 --block 1").is(2, &["--kernel", "add"]);
}

#[test]
fn a_tolerance_on_integers_is_refused() {
    let expect = EXPECT.replace("9]", "9], ulp = 1");
    Scratch::new().case("test", &format!("{ADD}{expect}")).is(2, &["are for floats", "i32"]);
}

#[test]
fn stated_pointer_bits_win_over_a_guess() {
    let scratch = Scratch::new();
    // Old PTX has no `.address_size`, and a 64-bit register suggests 64-bit addresses.
    let body = ".reg .u32 %r<2>; .reg .u64 %rd<2>; ld.param.u32 %r1, [p]; mov.u64 %rd1, 7; st.global.u64 [%r1], %rd1;";
    scratch.write("k.ptx", format!(".version 1.4\n.target sm_13\n.entry k (.param .u32 p) {{ {body} exit; }}\n"));
    let launch = "launch = [{ kernel = 'k', grid = [1], block = [1], args = ['x'] }]";
    let data = "buffers.x = { type = 'u64', count = 1 }\nexpect.x = { values = [7] }";
    scratch.case("test", &format!("module = 'k.ptx'\npointer_bits = 32\n{launch}\n{data}\n")).is(0, &[]);
}
