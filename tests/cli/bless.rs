//! `warplift test --bless`.

use crate::support::{ADD, EXPECT, Scratch};

#[test]
fn it_records_a_case_that_expects_nothing() {
    let scratch = Scratch::new();
    let text =
        format!("# Mine.\n{}", ADD.replace("[buffers]", "[buffers]\ninput = { type = 'u8', values = [1] } # kept"));
    scratch.case("test", &text).is(2, &["expects nothing", "--bless"]);
    scratch.run("test --bless case.toml").is(0, &["blessed input, data"]);
    let blessed = scratch.read("case.toml");
    assert!(blessed.starts_with(&text) && blessed.contains("input = { sha256 = "), "{blessed}");
    scratch.run("test case.toml").is(0, &[]);
    scratch.case("test", &blessed.replace("i32 = 5", "i32 = 6")).is(1, &["expected 6 (0x00000006), got 7"]);
}

#[test]
fn it_changes_only_the_values_and_keeps_comments_and_line_endings() {
    let scratch = Scratch::new();
    let text = |values| {
        format!(
            "\u{feff}{ADD}\n[expect] # here\n# above\ndata = {{ values = [{values}],  abs = 0 }}  # beside\n# below\n"
        )
    };
    scratch.case("test --bless", &text("0").replace('\n', "\r\n")).is(0, &["blessed data"]);
    assert_eq!(scratch.read("case.toml"), text("6, 7, 8, 9").replace('\n', "\r\n"));
}

#[test]
fn each_kind_of_entry_stays_its_kind() {
    let wrong_digest = format!("sha256 = '{}'", "0".repeat(64));
    for entry in [
        "file = 'new.npz'",
        "file = 'new.npy'",
        "file = 'new.bin'",
        "file = 'compressed.npz'",
        &wrong_digest,
        "abs = 0",
    ] {
        let scratch = Scratch::new();
        scratch.copy("tests/cli/arrays", "");
        let text = ADD.replace("[buffers]", "[buffers]\nfirst = { file = 'compressed.npz' }");
        scratch.case("test --bless", &format!("{text}[expect]\ndata = {{ {entry} }}\n")).is(0, &["blessed data"]);
        scratch.run("test case.toml").is(0, &[]);
        assert!(scratch.read("case.toml").contains(&entry.replace(&"0".repeat(64), "")[..7]), "{entry}");
        scratch.case("test", &scratch.read("case.toml").replace("i32 = 5", "i32 = 6")).is(1, &["`data`"]);
    }
}

#[test]
fn it_never_overwrites_an_input() {
    let scratch = Scratch::new();
    scratch.copy("tests/cli/arrays", "");
    let text = ADD.replace(r#"type = "i32", values = [1, 2, 3, 4]"#, "file = 'fortran.npy'");
    let before = std::fs::read(scratch.path("fortran.npy")).unwrap();
    scratch.case("test --bless", &format!("{text}[expect]\ndata.file = 'fortran.npy'\n")).is(0, &[]);
    assert_eq!(std::fs::read(scratch.path("fortran.npy")).unwrap(), before);
    scratch.run("test case.toml").is(0, &[]);
}

#[test]
fn it_records_printed_text_and_wide_integers() {
    let scratch = Scratch::new();
    let text = r#"module = "kernels.cubin"
expect_stdout = "old"
buffers.wide = { type = "u64", values = [18446744073709551615] }
launch = [{ kernel = "greet", grid = [2], block = [1], args = [{ i32 = 7 }] }]
expect.wide.values = [0]
"#;
    scratch.case("test --bless", text).is(0, &["blessed wide, expect_stdout"]);
    assert!(scratch.read("case.toml").contains("block 1 says 7"));
    scratch.run("test case.toml").is(0, &[]);
}

#[test]
fn it_writes_nothing_for_a_fault_a_pass_or_builds_that_disagree() {
    let faulty = format!("check = ['memory']\n{}", ADD.replace("block = [4]", "block = [5]"));
    let pointer = "type = 'u8', fill = 255, count = 16, pointers = [{ at = 0, buffer = 'data' }]";
    let by_width = ADD.replace(r#"type = "i32", values = [1, 2, 3, 4]"#, pointer);
    let disagreeing = by_width.replace("\"kernels.cubin\"", "['kernels.cubin', 'kernels-m32.cubin']");
    for (text, status) in
        [(faulty, 1), (format!("expect_fault = 'trap'\n{ADD}"), 1), (format!("{ADD}{EXPECT}"), 0), (disagreeing, 1)]
    {
        let scratch = Scratch::new();
        scratch.case("test --bless", &text).is(status, &[]);
        assert!(scratch.read("case.toml") == text && !scratch.path("case.expected.npz").exists());
    }
}
