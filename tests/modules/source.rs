//! Kernels from source. Tests are skipped where their tools are missing, unless `WARPLIFT_TEST_SOURCE` is set.

use libtest_mimic::Trial;
use warplift::{Arch, Binary};
use warplift_toolchain::Toolchain;

use crate::hosts::{PTX, Packing, entry, fatbin};
use crate::support::{Said, Scratch, WARPLIFT};

const SOURCE: &str = "tests/modules/source";
const SAXPY: &str = "tests/corpus/programs/saxpy";

pub fn trials() -> Vec<Trial> {
    let (tools, required) = (Toolchain::find(), std::env::var_os("WARPLIFT_TEST_SOURCE").is_some());
    let ptx = required
        || Binary::from_bytes(b".version 2.0\n.target sm_20\n.entry k { exit; }").unwrap().load(Arch(20)).is_ok();
    let cuda = required || ptx && tools.clang.is_ok();
    let opencl = cuda;
    let groups = [
        (true, trials![a_wrong_assembler_is_named, the_script_installs_only_what_is_missing].into()),
        (ptx, trials![ptx_runs_bare_or_from_a_fatbin, wrong_ptx_is_quoted, a_missing_clang_says_how_to_get_it].into()),
        (opencl, trials![opencl_runs, a_missing_libclc_says_how_to_get_it, doctor_tries_each_language].into()),
        (
            cuda,
            Vec::from(trials![
                cuda_runs_and_so_do_its_ptx_and_its_cubin,
                a_whole_programs_kernels_run,
                an_edited_header_is_noticed,
                a_compile_error_is_quoted,
                reports_name_the_source_line,
                includes_stay_within_the_launch_files_reach,
                compile_takes_options,
            ]),
        ),
    ];
    groups
        .into_iter()
        .flat_map(|(able, trials)| trials.into_iter().map(move |it| it.with_ignored_flag(!able)))
        .collect()
}

/// Runs `warplift` with these changes to its environment.
fn run_with(scratch: &Scratch, variables: &[(&str, &str)], words: &str) -> Said {
    scratch.program(WARPLIFT).envs(variables.iter().copied()).args(words.split(' ')).output().unwrap().into()
}

fn a_wrong_assembler_is_named() {
    let scratch = Scratch::like(SOURCE);
    let wrong = [("WARPLIFT_PTXAS", "nothing")];
    run_with(&scratch, &wrong, "test reduce.toml").is(2, &["reduce.cu", "WARPLIFT_PTXAS names nothing", "unset it"]);
    run_with(&scratch, &wrong, "doctor").is(0, &["assembler  missing"]);
}

fn the_script_installs_only_what_is_missing() {
    let said = run_with(&Scratch::new(), &[("WARPLIFT_CLANG", ""), ("PATH", "")], "doctor --script");
    assert!(!said.is(0, &["#!/bin/sh", "apt-get install -y clang"]).out.to_lowercase().contains("nvidia"));
}

fn a_missing_clang_says_how_to_get_it() {
    let variables = [("WARPLIFT_CLANG", ""), ("PATH", "")];
    run_with(&Scratch::like(SOURCE), &variables, "test reduce.toml").is(2, &["apt-get install clang"]);
}

fn a_missing_libclc_says_how_to_get_it() {
    let said = run_with(&Scratch::like(SOURCE), &[("WARPLIFT_LIBCLC", ".")], "test reverse.toml");
    said.is(2, &["apt-get install libclc"]);
}

fn doctor_tries_each_language() {
    Scratch::new().run("doctor").is(0, &[".ptx       works", ".cu        works", ".cl        works"]);
}

fn ptx_runs_bare_or_from_a_fatbin() {
    let scratch = Scratch::like(SAXPY);
    let ptx = scratch.read("kernel.ptx");
    scratch.write("windows.ptx", format!("\u{feff}{}", ptx.replace('\n', "\r\n")));
    scratch.write("app", fatbin(&[entry(PTX, 20, 64, Packing::Lz4, format!("{ptx}\0").as_bytes())]));
    for module in ["kernel.ptx", "windows.ptx", "app"] {
        scratch.run(&format!("test case.toml --module {module}")).is(0, &[]);
    }
    scratch.run("disasm app").is(0, &["FFMA"]);
}

fn wrong_ptx_is_quoted() {
    let scratch = Scratch::new();
    scratch.write("wrong.ptx", ".version 2.0\n.target sm_20\n.entry k {\n  leave;\n}\n");
    scratch.run("compile wrong.ptx").is(2, &["wrong.ptx: NVIDIA's assembler refused", "4 | leave;"]);
}

fn cuda_runs_and_so_do_its_ptx_and_its_cubin() {
    let scratch = Scratch::like(SOURCE);
    scratch.run("test reduce.toml --check all").is(0, &[]);
    scratch.run("disasm reduce.cu").is(0, &["lab::reduce<4>", "BAR."]);
    scratch.run("compile reduce.cu -o reduce.ptx").is(0, &[]);
    scratch.run("test reduce.toml --module reduce.ptx").is(0, &[]);
    scratch.run("compile reduce.ptx").is(0, &[]);
    run_with(&scratch, &[("WARPLIFT_PTXAS", "nothing")], "test reduce.toml --module reduce.cubin").is(0, &[]);
}

fn opencl_runs() {
    let scratch = Scratch::like(SOURCE);
    scratch.run("test reverse.toml").is(0, &[]);
    scratch.run("compile reverse.cl --bits 32").is(0, &[]);
    scratch.run("test reverse.toml --module reverse.cubin").is(0, &[]);
}

fn a_whole_programs_kernels_run() {
    Scratch::like(SOURCE).run("test program.toml").is(0, &[]);
}

const STORE: &str = r#"module = "store.cu"
buffers.out = { type = "i32", count = 1 }
launch = [{ kernel = "store", grid = [1], block = [1], args = ["out"] }]
expect.out = { values = [7] }
"#;

/// Writes a kernel that stores `VALUE`, after `head`.
fn write_store(scratch: &Scratch, name: &str, head: &str) {
    scratch.write(name, format!("{head}\n__global__ void store(int *out) {{\n    *out = VALUE;\n}}\n"));
}

fn an_edited_header_is_noticed() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "#include \"value.h\"");
    scratch.write("value.h", "#define VALUE 7");
    scratch.case("test --no-cache", STORE).is(0, &[]);
    assert!(!scratch.path(".cache").exists());
    scratch.case("test", STORE).is(0, &[]);
    scratch.write("value.h", "#define VALUE 8");
    scratch.case("test", STORE).is(1, &["8"]);
}

fn a_compile_error_is_quoted() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "");
    scratch.case("test", STORE).is(2, &["store.cu:3:12: error", "VALUE"]);
    write_store(&scratch, "store.cu", "#define VALUE __dp4a(1, 1, 1)");
    scratch.case("test", STORE).is(2, &["it needs sm_61"]);
}

fn reports_name_the_source_line() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "#define VALUE out[1 << 28]");
    scratch.case("run", STORE).is(3, &["fault: out-of-bounds", "store.cu:3"]);
}

fn includes_stay_within_the_launch_files_reach() {
    let scratch = Scratch::new();
    scratch.write("private/value.h", "#define VALUE 7");
    scratch.write("private/notes.h", "#error confidential");
    scratch.write("case/case.toml", STORE);
    let test = |header: &str, options: &[&str]| {
        write_store(&scratch, "case/store.cu", &format!("#include \"../private/{header}\""));
        let mut command = scratch.program(WARPLIFT);
        Said::from(
            command.current_dir(scratch.path("case")).args(["test", "case.toml"]).args(options).output().unwrap(),
        )
    };
    test("value.h", &["--root", "../private"]).is(0, &[]);
    test("value.h", &[]).is(2, &["value.h", "--root"]);
    let said = test("notes.h", &[]).is(2, &["--root"]);
    assert!(!(said.out + &said.err).contains("confidential"));
}

fn compile_takes_options() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "#include <value.h>");
    scratch.write("include/value.h", "#define VALUE (BASE + sizeof(void *))");
    scratch.run("compile store.cu -I include -DBASE=3 --bits 32 --arch sm_21 -O0 --no-lines -o out.cubin").is(0, &[]);
    scratch.case("test --module out.cubin", STORE).is(0, &[]);
    assert!(!scratch.run("info out.cubin").is(0, &["sm_21, 32-bit"]).out.contains("source lines"));
    scratch.run("compile store.cu -o store.cu").is(2, &["would replace the source"]);
    scratch.run("compile out.cubin").is(2, &["not one source file"]);
}
