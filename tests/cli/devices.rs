//! The device as the command shows it: both engines, summaries, traces, and limits on address space.

use crate::support::{ADD, EXPECT, Scratch};

#[test]
fn both_engines_agree_and_the_summary_says_why_it_interpreted() {
    let scratch = Scratch::new();
    scratch.case("test --engine both", &format!("{ADD}{EXPECT}")).is(0, &["1 passed"]);
    assert_eq!(scratch.run("run case.toml --engine both").is(0, &[]).err, "");
    scratch.run("run case.toml --engine jit --summary").is(0, &["interpreted warp instructions: 0\n"]);
    scratch.run("run case.toml --engine interp --summary").is(0, &[" as the options ask\n"]);
    scratch.run("run case.toml --no-cache --summary").is(0, &[" to repay compiling\n"]);
}

#[test]
fn a_trace_filter_that_matches_nothing_draws_a_warning_and_a_dash_is_standard_output() {
    let scratch = Scratch::new();
    scratch.case("run --trace t --trace-kernel ad", ADD).is(0, &["warning: the trace is empty", "kernel `ad`"]);
    scratch.run("run case.toml --trace t --trace-block 9").is(0, &["warning: the trace is empty", "block (9,0,0)"]);
    scratch.run("run case.toml --trace - --trace-warp 1").is(0, &["warning: the trace is empty", "warp 1"]);
    let said = scratch.run("run case.toml --trace - --trace-kernel add").is(0, &[]);
    assert!(said.out.starts_with(r#"{"kernel":"add""#) && said.err.is_empty() && !scratch.path("-").exists());
}

/// The level of detail is the logarithm of the longer gradient, in texels. Each level holds its own number.
#[test]
fn nvidias_code_for_a_3d_gradient_chooses_the_right_level() {
    let scratch = Scratch::like("tests/cli/gradient");
    let texels = [[0; 64].as_slice(), &[1; 8], &[2]].concat();
    for (across, down, level) in
        [("0.25, 0, 0", "0, 0.25, 0", 0), ("0, 0, 0.5", "0.1, 0, 0", 1), ("0, 0, 0", "0, 1, 0", 2)]
    {
        let case = format!(
            "module = 'k.cubin'
             buffers.o = {{ type = 'f32', values = [9, 9, 9, 9, 0.5, 0.5, 0.5, 0, {across}, 0, {down}, 0] }}
             buffers.texels = {{ type = 'f32', values = {texels:?} }}
             textures.t = {{ buffer = 'texels', size = [4, 4, 4], levels = 3, normalized = true }}
             launch = [{{ kernel = 'k', grid = [1], block = [2], args = ['o'] }}]
             expect.o = {{ values = [{level}, 0, 0, 0, 0.5, 0.5, 0.5, 0, {across}, 0, {down}, 0] }}"
        );
        scratch.case("test --engine both", &case).is(0, &[]);
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn it_runs_under_a_limit_on_address_space_and_names_the_limit_when_past_it() {
    let scratch = Scratch::new();
    let limited = |words: &str| {
        let script = format!("ulimit -v 2000000; exec '{}' {words}", crate::support::WARPLIFT);
        crate::support::Said::from(scratch.program("sh").args(["-c", &script]).output().unwrap())
    };
    (0..8).for_each(|number| scratch.write(&format!("{number}.toml"), format!("{ADD}{EXPECT}")));
    limited("run 0.toml --engine jit").is(0, &[]);
    limited("test . --check all --threads 2").is(0, &["8 passed"]);
    limited("run kernels.cubin --device c2050 --kernel add --grid 1 --block 4 i32[600000000] i32:5")
        .is(2, &["more bytes don't fit", "`ulimit -v 2000000`"]);
}
