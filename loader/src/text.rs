//! Text as people save it, and errors that point into it.

use crate::Error;

/// The most characters of a line that an error shows on each side of the place.
const EXCERPT_REACH: usize = 60;

/// `bytes` up to any final zeros and without a byte-order mark. Bytes that are not UTF-8 become U+FFFD.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    String::from_utf8_lossy(&bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
}

/// Where `place`, which is a slice of `text`, starts.
pub(crate) fn offset_in(text: &str, place: &str) -> usize {
    place.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// An error at the start of `place`, which is a slice of `text`.
pub fn error_at(text: &str, place: &str, message: impl ToString) -> Error {
    let offset = text.floor_char_boundary(offset_in(text, place));
    let (before, after) = text.split_at(offset);
    let lead = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
    let column = lead.chars().count() + 1;
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    let lead: String = lead.chars().skip(column.saturating_sub(EXCERPT_REACH)).map(visible).collect();
    let rest: String = after.lines().next().unwrap_or_default().chars().take(EXCERPT_REACH).map(visible).collect();
    Error::Syntax {
        line: before.matches('\n').count() + 1,
        column,
        message: message.to_string(),
        excerpt: format!("  {lead}{}\n  {}^", rest.trim_end(), " ".repeat(lead.chars().count())),
    }
}

/// A decimal or `0x` hexadecimal number.
pub(crate) fn number(word: &str) -> Option<u64> {
    match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

/// `text` from its first word, past white space and comments.
pub(crate) fn skip_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        text = if text.starts_with("//") || text.starts_with('#') {
            text.split_once('\n').map_or(&text[text.len()..], |(_, rest)| rest)
        } else if let Some((_, rest)) = text.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
            rest
        } else {
            return text;
        };
    }
}
