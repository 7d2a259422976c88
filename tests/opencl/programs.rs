//! Builds the programs of `hosts/`, which check their own results, and runs them in each way that they can reach us.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use warplift_toolchain::Toolchain;

use crate::host::{Host, Ran, libraries, run, warplift};

const HOSTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/opencl/hosts");
const SYSTEM_LOADER: &str = "-l:libOpenCL.so.1";

pub fn trials() -> Vec<Trial> {
    let is_able = std::env::var_os("WARPLIFT_TEST_SOURCE").is_some() || Toolchain::find().clang.is_ok() && can_link();
    macro_rules! named {
        ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn())),*] };
    }
    let tests = named![
        the_systems_loader_finds_the_driver,
        the_stand_in_serves_programs_linked_with_a_loader,
        programs_link_against_the_stand_in,
        a_loader_that_is_opened_later_finds_only_us,
        memory_objects_hold_what_the_specification_says,
        programs_are_built_linked_and_launched,
        commands_wait_for_their_events_on_any_thread,
        each_bad_call_gets_its_code_and_a_reason,
        a_race_is_found_at_its_source_line,
        a_fault_is_reported_and_ends_the_context,
        captures_replay,
        counts_the_debugger_and_dumps_are_served,
        a_module_replaces_a_kernel,
        a_kepler_card_and_estimates_are_served,
        a_tesla_card_says_why_it_has_no_device,
    ];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    tests.into_iter().map(|test| trial(test).with_ignored_flag(!is_able)).collect()
}

fn can_link() -> bool {
    let folder = tempfile::tempdir().unwrap();
    let mut compiler = Command::new("cc");
    compiler.arg(format!("{HOSTS}/saxpy.c")).args([SYSTEM_LOADER, "-o"]).arg(folder.path().join("saxpy"));
    compiler.output().is_ok_and(|output| output.status.success())
}

fn build(name: &str) -> Host {
    Host::build_in(HOSTS, name, &[SYSTEM_LOADER])
}

/// Runs a program without `exec`, with this variable naming the folder of `--write-libraries`.
fn alone(host: &Host, variable: &str) -> Ran {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exec-cache");
    run(Command::new(&host.path).env("WARPLIFT_CACHE_DIR", cache).env(variable, libraries()))
}

/// Through the system's loader, and then through the stand-in.
fn both_ways(name: &str) -> [Ran; 2] {
    let host = build(name);
    ["OCL_ICD_VENDORS", "LD_LIBRARY_PATH"].map(|variable| alone(&host, variable))
}

#[track_caller]
fn passes_quietly(ran: &Ran) {
    assert_eq!(ran.succeeded().stderr, "");
}

#[track_caller]
fn is_saxpy(ran: &Ran) {
    passes_quietly(ran);
    assert_eq!(ran.stdout, "Warplift: GeForce GTX 480\ny[5] is 17\ndone\n");
}

fn the_systems_loader_finds_the_driver() {
    is_saxpy(&alone(&build("saxpy"), "OCL_ICD_VENDORS"));
}

fn the_stand_in_serves_programs_linked_with_a_loader() {
    let host = build("saxpy");
    is_saxpy(&alone(&host, "LD_LIBRARY_PATH"));
    is_saxpy(&host.run(&[]));
}

fn programs_link_against_the_stand_in() {
    let host = Host::build_in(HOSTS, "saxpy", &["-L", libraries().to_str().unwrap(), "-lOpenCL"]);
    is_saxpy(&alone(&host, "LD_LIBRARY_PATH"));
    // It asks for the usual name and versions, so the system's loader serves it too.
    is_saxpy(&alone(&host, "OCL_ICD_VENDORS"));
}

fn a_loader_that_is_opened_later_finds_only_us() {
    let host = Host::build_in(HOSTS, "late", &["-ldl"]);
    let system = run(Command::new("cc").arg("-print-file-name=libOpenCL.so.1")).stdout;
    for loader in ["libOpenCL.so", "libOpenCL.so.1", system.trim()] {
        assert_eq!(host.exec(&[], &[loader]).succeeded().stdout, "1 platform: Warplift\n");
    }
}

fn memory_objects_hold_what_the_specification_says() {
    both_ways("memory").iter().for_each(passes_quietly);
}

fn programs_are_built_linked_and_launched() {
    both_ways("programs").iter().for_each(passes_quietly);
}

fn commands_wait_for_their_events_on_any_thread() {
    both_ways("events").iter().for_each(passes_quietly);
}

fn each_bad_call_gets_its_code_and_a_reason() {
    for ran in both_ways("errors") {
        // The program prints each call that it makes, with the code that it expects.
        let lines = ran.succeeded().stdout.lines();
        assert!(lines.clone().count() > 70);
        for (function, code) in lines.filter_map(|line| line.split_once(' ')) {
            let start = format!("warplift: {function}: {code}: ");
            assert!(ran.stderr.lines().any(|line| line.starts_with(&start)), "no `{start}` in:\n{}", ran.stderr);
        }
        ran.said("argument 1 (`int n`) of `fill`: it takes 4 bytes, and was given 8").said("did you mean `fill`?");
    }
}

fn a_race_is_found_at_its_source_line() {
    let host = build("bugs");
    let ran = host.exec(&["--check", "race"], &["race"]);
    ran.exited(3).said("fault: race");
    assert!([".cl:3", ".cl:5", "tile[i] = i;"].iter().all(|it| ran.stderr.contains(it)), "{}", ran.stderr);
    passes_quietly(&host.exec(&["--check", "all"], &["none"]));
}

fn a_fault_is_reported_and_ends_the_context() {
    let ran = build("bugs").exec(&[], &["fault"]);
    ran.succeeded().said("fault: out-of-bounds").said("clFinish: CL_OUT_OF_RESOURCES");
    assert_eq!(ran.stdout, "told: CL_OUT_OF_RESOURCES: `reverse` faulted\n");
}

fn captures_replay() {
    for (name, chosen, count) in [("saxpy", "saxpy", 1), ("programs", "where", 2), ("memory", "sample", 1)] {
        let host = build(name);
        let ran = host.run(&["--capture", "saved", "--capture-kernel", chosen]);
        ran.succeeded().said(&format!("captured {count} of {count}"));
        run(warplift().arg("test").arg(host.folder.path().join("saved"))).succeeded();
    }
}

fn counts_the_debugger_and_dumps_are_served() {
    let host = build("saxpy");
    host.run(&["--summary", "--stats", "--dump", "kept"])
        .succeeded()
        .said("launches: 1\n")
        .said("kernel saxpy: 1 launch");
    let kept = |extension: &str| {
        let paths = fs::read_dir(host.folder.path().join("kept")).unwrap().map(|entry| entry.unwrap().path());
        let mut paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
        fs::read_to_string(paths.next().unwrap()).unwrap()
    };
    assert!(kept("cl").starts_with("kernel void saxpy") && kept("ptx").contains(".entry saxpy"));
    assert!(kept("sass").contains("FFMA"));
    let script = host.folder.path().join("script");
    fs::write(&script, "print x[3] f32\nbreak 3 if i == 4\ncontinue\nprint x[i]\ndelete\ncontinue\n").unwrap();
    let ran = run(warplift().args(["exec", "--debug", "--"]).arg(&host.path).stdin(fs::File::open(script).unwrap()));
    assert!(
        ["launch of saxpy", "3.0", "x[i] = 4.0", "done"].iter().all(|it| ran.succeeded().stdout.contains(it)),
        "{}",
        ran.stdout
    );
}

fn a_module_replaces_a_kernel() {
    let host = build("bugs");
    let mended = "kernel void reverse(global int *out, local int *tile) { if (out) *out = 1; }";
    fs::write(host.folder.path().join("mended.cl"), mended).unwrap();
    // The program expects its own kernel's fault.
    host.exec(&["--module", "mended.cl"], &["fault"]).exited(1).said("clFinish(queue) is 0").said("1 of 1 launches");
}

fn a_kepler_card_and_estimates_are_served() {
    build("memory").run(&["--device", "gtx680"]).succeeded();
    build("events").run(&["--estimate"]).succeeded().said("for each of 800 launches of count");
}

fn a_tesla_card_says_why_it_has_no_device() {
    build("saxpy").run(&["--device", "gtx280"]).exited(1).said("the gtx280 has no OpenCL device");
}
