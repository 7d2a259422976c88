//! Checking rebuilt kernels against a folder of cases.

use crate::support::Scratch;

/// A kernel that adds `step` to a float.
fn kernel(symbol: &str, step: &str) -> String {
    let load = "MOV R2, c [0] [0x20];\nMOV R3, c [0] [0x24];\nLD.E R0, [R2];";
    format!(".kernel {symbol}\n.params 8\n{load}\nFADD32I R0, R0, {step};\nST.E [R2], R0;\nEXIT;\n")
}

/// Cases of `one(float *)` and `two(float *)`, and rebuilds of each alone. That of `two` is static, and one ulp out.
fn folder() -> Scratch {
    let (scratch, one) = (Scratch::new(), kernel("_Z3onePf", "0x3f800000"));
    scratch.write("old.s", format!(".arch sm_20\n{one}{}", kernel("_Z3twoPf", "0x40000000")));
    scratch.write("one.s", format!(".arch sm_20\n{one}"));
    scratch.write("two.s", format!(".arch sm_20\n{}", kernel("_ZL3twoPf", "0x40000001")));
    for (name, symbol, value) in [("one", "_Z3onePf", 1.0), ("two", "_Z3twoPf", 2.0)] {
        let launch = format!("launch = [{{ kernel = {symbol:?}, grid = [1], block = [1], args = ['x'] }}]");
        let data = format!("buffers.x = {{ type = 'f32', count = 1 }}\nexpect.x = {{ values = [{value:?}] }}");
        scratch.write(&format!("cases/{name}.toml"), format!("module = '../old.s'\n{launch}\n{data}\n"));
    }
    scratch
}

#[test]
fn each_module_replaces_the_kernels_that_it_holds() {
    let scratch = folder();
    scratch.run("test cases --module one.s").is(0, &["2 passed"]);
    scratch.run("test cases --module one.s --module two.s").is(1, &["1 passed", "1 ulp"]);
    for tolerance in ["--ulp 1", "--abs 1e-6", "--rel 1e-6"] {
        scratch.run(&format!("test cases --module one.s --module two.s {tolerance}")).is(0, &["2 passed"]);
    }
    scratch.run("test cases --module kernels.cubin").is(2, &["no case ran a kernel of kernels.cubin"]);
}

#[test]
fn diff_takes_a_folder() {
    let scratch = folder();
    scratch.run("diff cases old.s two.s").is(1, &["two.toml", "1 the same, 1 different"]);
    scratch.run("diff cases old.s two.s --ulp 1").is(0, &["2 the same"]);
}

#[test]
fn blessing_leaves_shared_files_alone() {
    let scratch = folder();
    let bytes = 1f32.to_le_bytes();
    scratch.write("cases/shared.bin", bytes);
    let (one, two) = (scratch.read("cases/one.toml"), scratch.read("cases/two.toml"));
    scratch.write("cases/one.toml", one.replace("values = [1.0]", "file = 'shared.bin'").replace("_Z3one", "_Z3two"));
    scratch.write("cases/two.toml", two.replace("count = 1", "file = 'shared.bin'").replace("2.0", "3.0"));
    scratch.run("test cases/one.toml --bless").is(0, &[]);
    assert_eq!(std::fs::read(scratch.path("cases/shared.bin")).unwrap(), bytes);
    scratch.run("test cases").is(0, &["2 passed"]);
}
