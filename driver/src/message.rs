//! What a library tells the user, on the program's standard error.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

/// Prints a line the first time that it comes up: programs repeat a failing call thousands of times.
#[macro_export]
macro_rules! say_once {
    ($($text:tt)*) => { $crate::message::once(format!("warplift: {}", format_args!($($text)*))) };
}

#[doc(hidden)]
pub fn once(line: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut said = crate::lock(&SAID);
    if !said.contains(&line) {
        report(&line);
        said.insert(line);
    }
}

/// Prints whole lines in one write, so that threads don't interleave.
pub fn report(text: &str) {
    let _ = std::io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
}

/// Prints through the program's own `stdout`, which keeps the text in order with what the program prints.
#[cfg(target_os = "linux")]
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    if !text.is_empty() {
        // SAFETY: `stdout` is the C library's stream, and the length is the slice's.
        unsafe {
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
            libc::fflush(stdout);
        }
    }
}

/// Prints after whatever the program's C library holds back, which keeps the text in order.
#[cfg(not(target_os = "linux"))]
pub fn print(text: &[u8]) {
    if !text.is_empty() {
        // SAFETY: a null stream means every stream.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        let _ = std::io::stdout().write_all(text).and_then(|()| std::io::stdout().flush());
    }
}
