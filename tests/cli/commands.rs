//! `run` with no launch file, `diff`, `bench`, `init`, `devices` and `completions`.

use crate::support::{ADD, EXPECT, SPIN, Scratch};

#[test]
fn a_kernel_runs_with_no_launch_file() {
    let scratch = Scratch::new();
    scratch.copy("tests/cli/arrays", "");
    let run = |args| scratch.run(&format!("run kernels.cubin --kernel add --grid 2 --block 2,1 {args}"));
    assert_eq!(run("i32[]:1,2,3,-4 i32:-1").out, "arg1: i32[4] = [0, 1, 2, -5]\n");
    assert_eq!(run("x=i32[4]:7 bytes:01000000 --print x").out, "8\n8\n8\n8\n");
    run("first=compressed.npz i32:0x10").is(0, &["[16, 17, 18, 19, 4,"]);
    run("i32[4] 5").is(2, &["argument 2, `5`", "i32:1000"]);
    run("i32[4]").is(2, &["takes 2 arguments"]);
    run("i32[4] i32:1 --print y").is(2, &["`y`"]);
}

#[test]
fn run_reports_a_fault_whatever_the_file_expects_and_a_summary_even_then() {
    let said = Scratch::new().case("run --summary --timeout 0.05", &format!("expect_fault = 'timeout'\n{SPIN}"));
    let said = said.is(3, &["warp 0", "\nlaunches: 1\nkernel seconds: ", "\ncompile seconds: "]);
    assert!(said.out.is_empty() && said.err.starts_with("fault: timeout"));
}

#[test]
fn diff_tells_the_same_from_the_different() {
    let scratch = Scratch::like("examples/guard");
    scratch.run("diff blur.toml blur.cubin blur-O0.cubin").is(0, &["The results are the same.", "%)"]);
    scratch.run("diff blur.toml blur.cubin blur-broken.cubin").is(1, &["`out`", "the first is at index 998"]);
    scratch.run("diff blur.toml blur.cubin absent.cubin").is(2, &["absent.cubin"]);
    // On no elements, both builds do nothing.
    let harmless =
        "[[launch]]\nkernel = 'blur'\ngrid = [1]\nblock = [1]\nargs = ['in', 'out', { i32 = 0 }]\n[[launch]]";
    scratch.write("blur.toml", scratch.read("blur.toml").replace("[[launch]]", harmless));
    scratch
        .run("diff blur.toml blur.cubin blur-broken.cubin")
        .is(1, &["first differ after launch 2 (`blur`, line 15)"]);
}

#[test]
fn diff_sees_a_fault_in_one_build() {
    let scratch = Scratch::like("examples/guard");
    scratch.write("blur.toml", scratch.read("blur.toml").replace("i32 = 1000", "i32 = 1001"));
    scratch.run("diff blur.toml blur.cubin blur-broken.cubin").is(1, &["blur.cubin faults", "no fault"]);
    scratch.run("diff blur.toml blur.cubin blur-O0.cubin").is(3, &["Both builds fault"]);
}

#[test]
fn bench_times_both_engines_and_refuses_wrong_results() {
    let scratch = Scratch::new();
    scratch.case("bench", ADD).is(0, &["interp ms", "jit ms", "compile ms", "speed-up", "case.toml [kernels.cubin]"]);
    let line = scratch.case("bench --json --runs 1", &format!("{ADD}{EXPECT}")).is(0, &[]).json_lines().remove(0);
    let seconds = |engine: &str| line[engine]["kernel_seconds"].as_f64().unwrap();
    assert!((line["speedup"].as_f64().unwrap() * seconds("jit") / seconds("interp") - 1.0).abs() < 1e-6);
    assert!(line["warp_instructions"].as_u64().unwrap() > 0);
    scratch.case("bench", &format!("{ADD}[expect]\ndata.fill = 0")).is(1, &["was not timed"]);
}

#[test]
fn init_writes_a_file_that_runs_and_overwrites_none() {
    let scratch = Scratch::like("examples/saxpy");
    scratch.run("init saxpy.cubin").is(2, &["exists", "--force"]);
    scratch.write("cases/other", "");
    scratch.run("init saxpy.cubin -o cases/new.toml").is(0, &["warplift run cases/new.toml"]);
    let text = scratch.read("cases/new.toml");
    for part in
        ["module = \"../saxpy.cubin\"", "check = [\"memory\"]", "{ i32 = 1024 }", "{ f32 = 1.0 }", "type = \"f32\""]
    {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
    scratch.run("test --bless cases").is(0, &["blessed arg3, arg4"]);
}

#[test]
fn init_guesses_from_sizes_where_a_name_has_no_types() {
    let scratch = Scratch::new();
    scratch.run("init kernels.cubin --kernel add").is(0, &[]);
    assert!(scratch.read("case.toml").contains("guesses"));
    scratch.run("run case.toml").is(0, &["arg1: i32[1024]"]);
}

#[test]
fn devices_lists_every_card_with_its_limits() {
    let cards = Scratch::new().run("devices --json").json_lines();
    let gtx295 = cards.iter().find(|card| card["name"] == "gtx295").unwrap();
    assert_eq!((cards.len(), &gtx295["gpus"], &gtx295["memory"]), (13, &2.into(), &938_803_200.into()));
    Scratch::new().run("devices").is(0, &["8800gtx", "c2050"]);
}

#[test]
fn usage_errors_are_bad_input_and_help_is_not() {
    let scratch = Scratch::new();
    scratch.run("--help").is(0, &["Exit status"]);
    scratch.case("run --engine jit --engine interp", ADD).is(0, &[]);
    scratch.run("completions bash").is(0, &["--bless", "gtx295"]);
    for words in ["frobnicate", "run", "run x.toml --threads 0", "run x.toml --check al", "test . --timeout nan"] {
        assert!(scratch.run(words).is(2, &["error: "]).out.is_empty());
    }
}

#[test]
fn the_docs_name_every_command_and_option() {
    let pages = std::fs::read_dir(crate::support::project("docs")).unwrap();
    let reference: String = pages.filter_map(|page| std::fs::read_to_string(page.unwrap().path()).ok()).collect();
    let scratch = Scratch::new();
    let help = scratch.run("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|it| !["", "help"].contains(it))
    {
        assert!(reference.contains(&format!("`warplift {command}")), "the docs lack `{command}`");
        // Its options are NVIDIA's, so the docs give only the differences.
        if command == "nvcc" {
            continue;
        }
        let help = scratch.run(&format!("{command} -h")).out;
        let options = help.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.starts_with("--"));
        for option in options.filter(|&option| option != "--help") {
            assert!(reference.contains(option), "the docs lack `{command} {option}`");
        }
    }
}
