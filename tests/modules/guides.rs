//! Runs the commands in the manual.
//!
//! A page with `<!-- tested in a copy of FOLDER -->` has its `console` blocks run there, in one shell. What a command
//! prints must match the lines under it, in which `...` stands for anything.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{Scratch, WARPLIFT, project};

const SEPARATOR: char = '\u{1e}';

pub fn trials() -> Vec<Trial> {
    trials![each_guides_commands_print_what_it_shows,]
        .map(|trial| trial.with_ignored_flag(!(crate::source::has_clang() && cfg!(target_os = "linux"))))
        .into()
}

#[derive(Default)]
struct Step {
    command: String,
    shown: String,
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for line in page.split("```console\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()) {
        match (line.strip_prefix("$ "), line.strip_prefix('>'), steps.last_mut()) {
            (Some(command), ..) => steps.push(Step { command: command.to_owned(), ..Step::default() }),
            (_, Some(more), Some(step)) if step.shown.is_empty() => {
                step.command += &format!("\n{}", more.strip_prefix(' ').unwrap_or(more));
            }
            (.., step) => step.expect("a block starts with a command").shown += &format!("{line}\n"),
        }
    }
    steps
}

fn matches(shown: &str, printed: &str) -> bool {
    let Some((first, rest)) = shown.split_once("...") else { return shown == printed };
    let (middle, last) = rest.rsplit_once("...").unwrap_or(("", rest));
    let after = |text, part| str::split_once(text, part).map(|(_, after)| after);
    let rest = printed.strip_prefix(first).and_then(|text| middle.split("...").try_fold(text, after));
    rest.is_some_and(|rest| rest.ends_with(last))
}

fn follow(name: &Path, folder: &str, steps: &[Step]) {
    // The separator is printed in a way that leaves `$?` as it was.
    let lines = steps.iter().map(|step| format!("{}\nstatus=$?; printf '{SEPARATOR}'; (exit $status)\n", step.command));
    let path = format!("{}:{}", Path::new(WARPLIFT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let scratch = Scratch::like(folder);
    let script = format!("exec 2>&1\n{}", lines.collect::<String>());
    let output = scratch.program("sh").args(["-c", &script]).env("PATH", path).output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.matches(SEPARATOR).count(), steps.len(), "{}:\n{output}", name.display());
    for (Step { command, shown }, printed) in steps.iter().zip(output.split(SEPARATOR)) {
        assert!(matches(shown.trim_end(), printed.trim_end()), "{}: `{command}` printed:\n{printed}", name.display());
    }
}

fn each_guides_commands_print_what_it_shows() {
    let mut followed = 0;
    for path in fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([project("README.md")])
    {
        let page = fs::read_to_string(&path).unwrap_or_default();
        if let Some((_, rest)) = page.split_once("<!-- tested in a copy of ") {
            follow(&path, rest.split(' ').next().unwrap(), &steps(&page));
            followed += 1;
        }
    }
    assert!(followed > 0);
}
