//! `--check` on source: planted bugs, each of which must draw one report, and correct idioms, which must draw none.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Scratch, project};

pub fn trials() -> Vec<Trial> {
    trials![
        each_planted_bug_draws_one_report,
        correct_idioms_draw_none,
        two_mistakes_with_one_index_draw_two_reports,
        a_report_has_every_line_of_its_mistake_with_its_text_and_the_variable,
    ]
    .map(|trial| trial.with_ignored_flag(!crate::source::has_clang()))
    .into()
}

/// Runs each kernel of a file in `tests/checks` as a launch of its own, and gives its name with its findings.
fn findings(source: &str, options: &str) -> Vec<(String, Vec<Value>)> {
    let (scratch, text) =
        (Scratch::like("tests/checks"), std::fs::read_to_string(project("tests/checks").join(source)).unwrap());
    let names: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("KERNEL(")?.split(')').next()).collect();
    let mut case = format!("module = '{source}'\ntimeout = 20\n");
    for name in &names {
        let buffers = ["a", "b", "c"].map(|buffer| format!("{name}_{buffer}"));
        case +=
            &buffers.iter().map(|it| format!("buffers.{it} = {{ type = 'i32', count = 4096 }}\n")).collect::<String>();
    }
    for name in &names {
        case += &format!(
            "[[launch]]\nkernel = '{name}'\ngrid = [4]\nblock = [64]\nargs = ['{name}_a', '{name}_b', '{name}_c']\n"
        );
    }
    let said = scratch.case(&format!("run --check all --findings found.jsonl {options}"), &case);
    assert!(matches!(said.status, Some(0 | 3)) && names.len() > 20, "{said:?}");
    let found: Vec<Value> =
        scratch.read("found.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of = |name: &str| found.iter().filter(|finding| finding["kernel"] == name).cloned().collect();
    names.into_iter().map(|name| (name.to_owned(), of(name))).collect()
}

const WAYS: [&str; 4] = ["--threads 1", "--shuffle 1", "--device gtx680", "-G"];

fn each_planted_bug_draws_one_report() {
    let kind = |name: &str| match name {
        "a_warp_skips_a_barrier" | "a_barrier_on_each_side" | "barrier_inside_the_test" => "divergent-barrier",
        "rounds_differ_by_warp" | "rounds_differ_by_lane" | "barrier_in_a_function_that_some_call" => {
            "divergent-barrier"
        }
        "one_too_far" | "shared_array_too_short" | "index_below_zero" => "out-of-bounds",
        _ if name.contains("_never_") => "uninitialized",
        _ => "race",
    };
    for options in WAYS {
        let mut wrong = findings("bugs.cu", options);
        wrong.retain(|(name, found)| !matches!(&found[..], [only] if only["kind"] == kind(name)));
        assert!(wrong.is_empty(), "{options}: {wrong:#?}");
    }
}

fn correct_idioms_draw_none() {
    for options in WAYS {
        let found: Vec<_> = findings("idioms.cu", options).into_iter().flat_map(|(_, found)| found).collect();
        assert!(found.is_empty(), "{options}: {found:#?}");
    }
}

fn two_mistakes_with_one_index_draw_two_reports() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cu",
        "__global__ void k(int *in, int *a, int *b) {\n int i = in[threadIdx.x];\n a[i]++;\n b[i]++;\n}",
    );
    let said = scratch.run("run k.cu --check all --kernel k --grid 2 --block 1 i32[1] a=i32[1] b=i32[1] --findings -");
    let variables: Vec<_> = said.is(3, &[]).json_lines().iter().map(|finding| finding["variable"].clone()).collect();
    assert_eq!(variables, ["a", "b"]);
}

fn a_report_has_every_line_of_its_mistake_with_its_text_and_the_variable() {
    let words = "run bugs.cu --check all --kernel second_barrier_missing --grid 1 --block 64 i32[4096] i32[64] i32[1]";
    let said = Scratch::like("tests/checks").run(&format!("{words} --findings -"));
    let lines = ["| x[T] = a[tile * 64 + T];", "| y[T] = a[tile * 64 + T + 1024];", "sum += x[k] * y[63 - k];"];
    let [finding] = &said.is(3, &lines).json_lines()[..] else { panic!("not one finding") };
    assert!(finding["variable"] == "x" || finding["variable"] == "y", "{finding}");
    assert_eq!(finding["also"].as_array().unwrap().len(), 1);
}
