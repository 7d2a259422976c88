//! Kernels from source. Tests are skipped where clang is missing, unless `WARPLIFT_TEST_SOURCE` is set.

use libtest_mimic::Trial;
use warplift_toolchain::Toolchain;

use crate::hosts::{PTX, Packing, entry, fatbin};
use crate::support::{Said, Scratch, WARPLIFT};

const SOURCE: &str = "tests/modules/source";
const SAXPY: &str = "tests/corpus/programs/saxpy";

/// Whether the tests that need clang are to run.
pub fn has_clang() -> bool {
    std::env::var_os("WARPLIFT_TEST_SOURCE").is_some() || Toolchain::find().clang.is_ok()
}

pub fn trials() -> Vec<Trial> {
    let plain = trials![
        a_wrong_assembler_is_named,
        the_script_installs_only_what_is_missing,
        ptx_runs_bare_or_from_a_fatbin,
        wrong_ptx_is_quoted,
        a_missing_clang_says_how_to_get_it,
    ];
    let with_clang = trials![
        cuda_runs_and_so_do_its_ptx_and_its_cubin,
        a_whole_programs_kernels_run,
        an_edited_header_is_noticed,
        a_compile_error_is_quoted,
        a_rotation_keeps_the_mask_of_its_count,
        reports_name_the_source_line,
        includes_stay_within_the_launch_files_reach,
        compile_takes_options,
        every_command_takes_macros_and_headers,
        ptx_may_call_libdevices_names,
        opencl_runs,
        a_missing_libclc_says_how_to_get_it,
        doctor_tries_each_language,
    ];
    let with_shell = trials![the_users_assembler_wins_and_is_spared_its_faults];
    let with_clang = with_clang.map(|trial| trial.with_ignored_flag(!has_clang()));
    let with_shell = with_shell.map(|trial| trial.with_ignored_flag(!(has_clang() && cfg!(unix))));
    plain.into_iter().chain(with_clang).chain(with_shell).collect()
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
    run_with(&Scratch::like(SOURCE), &variables, "test reduce.toml").is(2, &["clang was not found. Get it with `"]);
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
    scratch.run("compile wrong.ptx").is(2, &["wrong.ptx: PTX:4:3: `leave` is not an instruction", "  leave;"]);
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

fn a_rotation_keeps_the_mask_of_its_count() {
    let scratch = Scratch::new();
    let body =
        "unsigned x = a[0], n = a[1]; a[0] = x << (n & 31) | x >> (-n & 31); a[1] = x >> (n & 31) | x << (-n & 31);";
    scratch.write("k.cu", format!("__global__ void k(unsigned *a) {{ {body} }}"));
    let case = "module = 'k.cu'
        buffers.a = { type = 'u32', values = [0x80000001, 33] }
        launch = [{ kernel = 'k', grid = [1], block = [1], args = ['a'] }]
        expect.a = { values = [3, 0xc0000000] }";
    scratch.case("test", case).is(0, &[]);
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

fn every_command_takes_macros_and_headers() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "#include <value.h>");
    scratch.write("include/value.h", "#define VALUE (BASE + 4)");
    let case = format!("defines = [\"BASE=3\"]\ninclude = \"include\"\n{STORE}");
    scratch.case("test", &case).is(0, &[]);
    scratch.case("run -DBASE=38", &case).is(0, &["42"]);
    scratch.case("test", &case.replace("\"include\"", "\"..\"")).is(2, &["--root"]);
    scratch.write("store.cl", "#include <value.h>\nkernel void store(global int *out) { *out = VALUE; }");
    scratch.run("run store.cl --kernel store --grid 1 --block 1 i32[1] -I include -D BASE=96").is(0, &["100"]);
    scratch.run("disasm store.cl -I include -D BASE=0x1230").is(0, &["0x1234"]);
    scratch.run("init store.cl -I include -D BASE=1230 --force").is(0, &[]);
    scratch.run("run case.toml").is(0, &["1234"]);
}

fn ptx_may_call_libdevices_names() {
    let scratch = Scratch::new();
    scratch.write(
        "store.ptx",
        ".version 3.2\n.target sm_20\n.address_size 64
        .extern .func (.param .b32 r) __nv_cbrtf(.param .b32 x);
        .extern .func (.param .b32 r) __nv_float2int_rn(.param .b32 x);
        .entry store(.param .u64 out) {
            .reg .b32 v; .reg .b64 p; .param .b32 a; .param .b32 b;
            st.param.f32 [a], 343.0; call (b), __nv_cbrtf, (a); ld.param.b32 v, [b];
            st.param.b32 [a], v; call (b), __nv_float2int_rn, (a); ld.param.b32 v, [b];
            ld.param.u64 p, [out]; st.global.b32 [p], v;
        }",
    );
    scratch.case("test --module store.ptx", STORE).is(0, &[]);
}

/// A stand-in for `ptxas` keeps its input, and answers with a cubin that stores 8.
fn the_users_assembler_wins_and_is_spared_its_faults() {
    let scratch = Scratch::new();
    write_store(&scratch, "store.cu", "#define VALUE 8");
    scratch.run("compile store.cu -o answer.cubin").is(0, &[]);
    write_store(&scratch, "store.cu", "#define VALUE 7");
    scratch.write("case.toml", STORE);
    let clang = Toolchain::find().clang.unwrap();
    let scripts = [
        (
            "ptxas",
            "[ $1 = --version ] && echo 'release 8.0, V8' && exit\ncp input.ptx \"$HERE\"; cp \"$HERE/answer.cubin\" output.cubin",
        ),
        ("clang", "echo \"$@\" >\"$HERE/words\"; exec \"$CLANG\" \"$@\""),
    ];
    for (name, script) in scripts {
        // Another process writes it, so that no thread of ours forks while it is open.
        let write = ["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >$0; chmod +x $0", name, script];
        assert!(scratch.program("sh").args(write).status().unwrap().success());
    }
    let (here, data) = (scratch.path(""), scratch.path("data"));
    let run = |assembler| {
        let paths = [("HERE", &here), ("CLANG", &clang), ("XDG_DATA_HOME", &data)]
            .map(|(name, path)| (name, path.to_str().unwrap()));
        run_with(
            &scratch,
            &[&paths[..], &[("WARPLIFT_CLANG", "./clang"), ("WARPLIFT_PTXAS", assembler)]].concat(),
            "test case.toml",
        )
    };
    run("./ptxas").is(1, &["8"]);
    assert!(scratch.read("input.ptx").contains(".address_size 64\n.pragma \"nounroll\";"));
    assert!(scratch.read("words").contains("-disable-block-placement"));
    run("").is(0, &[]);
    // What an earlier `doctor --script` left is chosen, though this one is no library.
    scratch.write("data/warplift/libnvidia-ptxjitcompiler.so", "");
    run("").is(2, &["libnvidia-ptxjitcompiler.so", "can't be used"]);
    run("builtin").is(0, &[]);
}
