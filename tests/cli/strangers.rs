//! A launch file may come from a stranger, so it stays within its folder.

use crate::support::{ADD, Said, Scratch, WARPLIFT};

/// A case in `inside/`, beside a private file.
fn scratch(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/cli/kernels.cubin", "inside/kernels.cubin");
    scratch.write("private.bin", [0; 16]);
    scratch.write("inside/case.toml", text);
    scratch
}

fn run_inside(scratch: &Scratch, words: &str) -> Said {
    scratch.program(WARPLIFT).current_dir(scratch.path("inside")).args(words.split(' ')).output().unwrap().into()
}

fn reading(file: &str) -> String {
    ADD.replace("values = [1, 2, 3, 4]", &format!("file = '{file}'"))
}

#[test]
fn it_reads_only_under_its_folder_the_working_directory_and_the_roots() {
    let scratch = scratch(&reading("../private.bin"));
    run_inside(&scratch, "run case.toml").is(2, &["outside", "--root"]);
    run_inside(&scratch, "run case.toml --root ..").is(0, &["[5, 5, 5, 5]"]);
    scratch.run("run inside/case.toml").is(0, &[]);
    scratch.write("inside/case.toml", reading(&scratch.path("private.bin").to_string_lossy()));
    run_inside(&scratch, "run case.toml").is(2, &["outside"]);
}

#[test]
fn its_module_is_confined_too_but_the_users_is_not() {
    let scratch = scratch(&ADD.replace("kernels.cubin", "../kernels.cubin"));
    run_inside(&scratch, "run case.toml").is(2, &["outside"]);
    run_inside(&scratch, "run case.toml --module ../kernels.cubin").is(0, &[]);
}

#[test]
fn blessing_writes_nothing_outside_and_overwrites_no_other_kind_of_file() {
    for name in ["../private.bin", "../new.npz"] {
        let scratch = scratch(&format!("{ADD}[expect]\ndata.file = '{name}'"));
        run_inside(&scratch, "test --bless case.toml").is(2, &["outside"]);
        assert!(scratch.read("private.bin") == "\0".repeat(16) && !scratch.path("new.npz").exists());
    }
    let scratch = scratch(&format!("{ADD}[expect]\ndata.file = 'build.sh'"));
    scratch.write("inside/build.sh", "make");
    run_inside(&scratch, "test --bless case.toml").is(0, &[]);
    assert_eq!(scratch.read("inside/build.sh"), "make");
}

#[cfg(unix)]
#[test]
fn links_are_resolved_and_only_regular_files_are_read() {
    let scratch = scratch(&reading("link.bin"));
    std::os::unix::fs::symlink("../private.bin", scratch.path("inside/link.bin")).unwrap();
    run_inside(&scratch, "run case.toml").is(2, &["outside"]);
    assert!(scratch.program("mkfifo").arg("inside/pipe.bin").status().unwrap().success());
    scratch.write("inside/case.toml", reading("pipe.bin"));
    run_inside(&scratch, "run case.toml").is(2, &["not a regular file"]);
    scratch.write("inside/case.toml", [ADD, crate::support::EXPECT].concat());
    std::os::unix::fs::symlink(".", scratch.path("inside/circle")).unwrap();
    run_inside(&scratch, "test .").is(0, &["1 passed"]);
}

#[test]
fn a_strangers_module_cannot_have_any_file_quoted() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    elsewhere.write("secret.txt", "the secret\n");
    let code = format!(".arch sm_20\n.kernel k\n.line {:?}, 1\nBPT.TRAP 0x1\nEXIT\n", elsewhere.path("secret.txt"));
    scratch.write("k.sass", code);
    let run = |words: &str| {
        scratch.case(words, "module = 'k.sass'\nlaunch = [{ kernel = 'k', grid = [1], block = [1], args = [] }]")
    };
    assert!(!run("run").is(3, &["secret.txt:1"]).err.contains("the secret"));
    run(&format!("run --root {}", elsewhere.path("").display())).is(3, &["| the secret"]);
}
