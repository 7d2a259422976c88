//! OpenCL's `printf`, which is C's with vectors and a 64-bit `long`.

use super::format::{self, Arguments};

/// The format that OpenCL source passes. Its own is the first argument, and each value then takes eight bytes.
pub(super) const MARK: &[u8] = b"\x7fOpenCL";

struct Wide<'a, A>(&'a mut A);

impl<A: Arguments> Arguments for Wide<'_, A> {
    type Error = A::Error;

    fn pointer_bytes(&self) -> usize {
        8
    }

    fn next(&mut self, _: usize) -> Result<u64, A::Error> {
        self.0.next(8)
    }

    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>, A::Error> {
        self.0.string(address, limit)
    }
}

/// Appends the formatted text.
pub(super) fn write<A: Arguments>(out: &mut Vec<u8>, arguments: &mut A) -> Result<(), A::Error> {
    let mut arguments = Wide(arguments);
    let address = arguments.next(8)?;
    let text = arguments.string(address, usize::MAX)?;
    let mut rest = &text[..];
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&rest[..percent]);
        let modifiers = rest[percent + 1..].iter().take_while(|byte| b"-+ #.*0123456789vhlz".contains(byte)).count();
        let (spec, after) = rest[percent..].split_at((modifiers + 2).min(rest.len() - percent));
        let (scalar, width) = without_width(spec);
        for index in 0..width {
            out.extend((index > 0).then_some(b','));
            format::write(out, &scalar, &mut arguments)?;
        }
        // A vector of three has the size of four.
        if width == 3 {
            arguments.next(8)?;
        }
        rest = after;
    }
    out.extend_from_slice(rest);
    Ok(())
}

/// `%5d` and 4 for `%5v4hld`.
fn without_width(spec: &[u8]) -> (Vec<u8>, usize) {
    let split = |width: usize| {
        let word = format!("v{width}");
        let at = spec.windows(word.len()).position(|it| it == word.as_bytes())?;
        let after = &spec[at + word.len()..];
        Some(([&spec[..at], after.strip_prefix(b"hl").unwrap_or(after)].concat(), width))
    };
    [2, 3, 4, 8, 16].into_iter().find_map(split).unwrap_or_else(|| (spec.to_vec(), 1))
}
