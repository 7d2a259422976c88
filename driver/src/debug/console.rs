//! Where commands come from and answers go: a terminal with line editing, or a script.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

const PROMPT: &str = "(warplift) ";
/// The most bytes in a line of a script.
const LINE_LIMIT: u64 = 4096;

pub(super) struct Console {
    at_terminal: bool,
    /// What has been typed. An empty line repeats the last of it.
    history: Vec<String>,
    /// Lines of the script that have been read.
    lines: usize,
    /// Nobody reads the answers any more.
    closed: bool,
}

impl Default for Console {
    fn default() -> Self {
        Self { at_terminal: io::stdin().is_terminal(), history: Vec::new(), lines: 0, closed: false }
    }
}

impl Console {
    /// The next command, or `None` at the end of the input.
    pub(super) fn read(&mut self) -> Option<String> {
        while !self.closed {
            let line = if self.at_terminal { self.typed()? } else { self.scripted()? };
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    }

    fn typed(&mut self) -> Option<String> {
        // An editor takes Ctrl-C for itself as long as it lives, so each line has its own.
        let mut editor = DefaultEditor::new().ok()?;
        self.history.iter().for_each(|line| drop(editor.add_history_entry(line)));
        match editor.readline(PROMPT) {
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => self.history.push(line),
            Err(ReadlineError::Interrupted) => return Some(String::new()),
            Err(_) => return None,
        }
        Some(self.history.last().cloned().unwrap_or_default())
    }

    /// Each command is echoed, so that the output reads as a session.
    fn scripted(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        let length = io::stdin().lock().take(LINE_LIMIT).read_until(b'\n', &mut bytes).ok().filter(|&n| n > 0)?;
        self.lines += 1;
        if length as u64 == LINE_LIMIT {
            self.closed = true;
            return Some(format!("(a line of more than {LINE_LIMIT} bytes)"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_start_matches('\u{feff}').split('#').next().unwrap_or_default().trim();
        if !line.is_empty() {
            self.say(format!("{PROMPT}{line}"));
        }
        Some(line.to_owned())
    }

    pub(super) fn say(&mut self, text: impl AsRef<str>) {
        let text = text.as_ref().trim_end();
        self.closed |= !text.is_empty() && writeln!(io::stdout(), "{text}").is_err();
    }

    /// Says whether the mistake was a script's.
    pub(super) fn complain(&self, why: &str) -> bool {
        let place = if self.at_terminal { String::new() } else { format!("standard input:{}: ", self.lines) };
        let _ = writeln!(io::stderr(), "error: {place}{why}");
        !self.at_terminal
    }
}
