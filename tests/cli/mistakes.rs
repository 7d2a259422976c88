//! A bad launch file gets its line and the cause.

use crate::support::{ADD, Scratch};

/// Makes one replacement in a good launch file, and expects these words.
#[track_caller]
fn refused(old: &str, new: &str, words: &[&str]) {
    assert!(ADD.contains(old));
    let scratch = Scratch::new();
    scratch.copy("tests/cli/arrays", "");
    let said = scratch.case("run", &ADD.replacen(old, new, 1)).is(2, words);
    assert!(said.out.is_empty() && said.err.starts_with("error: case.toml: "), "{said:?}");
}

const CONTENTS: &str = r#"type = "i32", values = [1, 2, 3, 4]"#;

#[test]
fn an_unknown_name_shows_its_line_and_the_nearest_one() {
    refused("block", "blocks", &["line 9, column 1", "unknown key `blocks`; did you mean `block`?", "| blocks = [4]"]);
    refused("[buffers]", "[bufers]", &["line 3", "did you mean `buffers`?"]);
    refused("values", "vaules", &["line 4", "did you mean `values`?"]);
    refused("\"i32\"", "\"I32\"", &["did you mean `i32`?"]);
    refused("[\"data\"", "[\"date\"", &["line 10", "did you mean `data`?"]);
    refused("module", "device = 'gtx481'\nmodule", &["line 1", "did you mean `gtx480`?"]);
    refused("module", "expect_fault = 'timeuot'\nmodule", &["did you mean `timeout`?"]);
    refused("\"add\"", "\"sum\"", &["line 7", "no kernel is named `sum`", "add"]);
}

#[test]
fn a_top_level_key_under_a_table_is_sent_to_the_top() {
    refused("grid", "expect_fault = 'trap'\ngrid", &["line 8", "`expect_fault` belongs at the top"]);
    refused("data =", "check = ['all']\ndata =", &["line 4", "`check` belongs at the top"]);
}

#[test]
fn values_must_fit_their_types() {
    refused("i32 = 5", "i32 = 2147483648", &["doesn't fit i32"]);
    refused("i32 = 5", "i32 = 5.5", &["i32 needs an integer"]);
    refused("i32 = 5", "f32 = 1e39", &["too large for f32"]);
    refused("{ i32 = 5 }", "5", &["such as { i32 = 5 }"]);
    refused("i32 = 5", "bytes = '050'", &["two hexadecimal digits"]);
    refused("[1]", "[0]", &["line 8", "from 1 up"]);
    refused("[1]", "[1, 1, 1, 1]", &["1 to 3 sides"]);
    refused("module", "timeout = -1\nmodule", &["positive number of seconds"]);
    refused("module", "format = 2\nnew = 1\nmodule", &["reads format 1"]);
}

#[test]
fn contents_must_be_complete_and_consistent() {
    refused(CONTENTS, "count = 4", &["needs a `type`"]);
    refused(CONTENTS, "type = 'i32'", &["needs a `count`"]);
    refused("values", "count = 5, values", &["`count` is 5, but there are 4"]);
    refused("values", "fill = 1, values", &["`fill` or `values`, not both"]);
    refused(CONTENTS, "type = 'i32', count = 4, random = { seed = 1, min = 2, max = 1 }", &["is above `max`"]);
    refused("values", "pointers = [{ at = 12, buffer = 'data' }], values", &["doesn't fit in 16 bytes"]);
    refused("grid", "set.data.values = [1, 2, 3, 4, 5]\ngrid", &["has only 16"]);
    refused("[\"data\"", "[{ buffer = 'data', offset = 20 }", &["past the 16 bytes"]);
}

#[test]
fn arguments_must_match_the_parameters() {
    refused(", { i32 = 5 }", "", &["line 10", "takes 2 arguments, but was given 1"]);
    refused("i32 = 5", "i64 = 5", &["takes 4 bytes as argument 2"]);
}

#[test]
fn a_limit_is_named_with_a_card_that_would_do() {
    refused("block = [4]", "block = [2048]", &["line 9", "1024"]);
    refused(CONTENTS, "type = 'u8', count = 2_000_000_000", &["line 4", "c2050"]);
    refused(CONTENTS, "type = 'f64', count = 9223372036854775807", &["line 4"]);
}

#[test]
fn a_bad_array_file_is_named() {
    refused(CONTENTS, "file = 'absent.npy'", &["line 4", "absent.npy"]);
    refused(CONTENTS, "file = 'pickled.npy'", &["pickled arrays are refused"]);
    refused(CONTENTS, "file = 'compressed.npz', key = 'frist'", &["compressed.npz", "did you mean `first`?"]);
    refused(CONTENTS, "file = 'fortran.npy', type = 'f32'", &["holds i32[12]"]);
}

#[test]
fn a_cut_or_flipped_array_file_is_refused_or_read_but_never_a_crash() {
    let scratch = Scratch::new();
    let mut count = 0;
    for name in ["fortran.npy", "compressed.npz"] {
        let good = std::fs::read(crate::support::project("tests/cli/arrays").join(name)).unwrap();
        for at in (0..good.len()).step_by(3) {
            let mut flipped = good.clone();
            flipped[at] ^= 1 << (at % 8);
            for bytes in [&good[..at], &flipped] {
                count += 1;
                scratch.write(&format!("{count}-{name}"), bytes);
                let text = ADD.replace(CONTENTS, &format!("file = '{count}-{name}'")).replace("data", "first");
                scratch.write(&format!("{count}.toml"), text + "[expect]\nfirst.values = []");
            }
        }
    }
    let lines = scratch.run("test . --json").is(2, &["cut short"]).json_lines();
    assert_eq!(lines.len(), count);
    assert!(lines.iter().all(|line| !line["message"].as_str().unwrap().contains("crashed")));
}

#[test]
fn what_is_no_launch_file_is_refused() {
    refused("grid = [1]", "grid = [1", &["line 9", "invalid TOML"]);
    refused("grid = [1]", "grid =\u{a0}[1]", &["line 8", "U+00A0"]);
    refused("grid = [1]", &format!("grid = {}", "[".repeat(100_000)), &["invalid TOML"]);
    let scratch = Scratch::new();
    scratch.case("run", "").is(2, &["`module` is missing"]);
    scratch.run("run absent.toml").is(2, &["absent.toml"]);
    scratch.run("run kernels.cubin").is(2, &["--grid", "warplift init"]);
    scratch.write("wide.toml", format!("\u{feff}{ADD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.run("test .").is(2, &["wide.toml", "UTF-8"]);
}
