//! What the head of a PTX file says.

use crate::{Arch, PointerWidth, text};

pub(crate) fn is_ptx(text: &str) -> bool {
    text::skip_comments(text).starts_with(".version")
}

/// The first word after `directive`, among the directives that open the file.
fn directive<'a>(text: &'a str, directive: &str) -> Option<&'a str> {
    let mut rest = text;
    // `.version`, `.target` with a few options, and `.address_size`.
    for _ in 0..16 {
        let (word, after) = first_word(rest)?;
        if word == directive {
            return Some(first_word(after)?.0);
        }
        rest = after;
    }
    None
}

fn first_word(text: &str) -> Option<(&str, &str)> {
    let text = text::skip_comments(text);
    let end = text.find(|c: char| c.is_whitespace() || c == ',' || c == '/').unwrap_or(text.len());
    (!text.is_empty()).then(|| (&text[..end], text[end..].strip_prefix(',').unwrap_or(&text[end..])))
}

pub(crate) fn target(text: &str) -> Option<Arch> {
    // Targets from sm_90 on may end in a letter.
    directive(text, ".target")?.trim_end_matches(char::is_alphabetic).parse().ok()
}

pub(crate) fn stated_pointer_width(text: &str) -> Option<PointerWidth> {
    directive(text, ".address_size").and_then(|bits| PointerWidth::from_bits(bits.parse().ok()?))
}

/// Before `.address_size` existed, the sign was addressing through the compiler's 64-bit registers.
pub(crate) fn likely_pointer_width(text: &str) -> PointerWidth {
    PointerWidth::of_class(text.contains("[%rd") || text.contains("[%rl"))
}

/// `6.1` as (6, 1).
pub fn parse_version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.trim().split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// `text` with its `.version` lowered to `newest`, if it is higher.
pub fn with_version_at_most(text: &str, newest: (u32, u32)) -> String {
    let mut lowered = text.to_owned();
    if let Some(word) = directive(text, ".version").filter(|word| parse_version(word) > Some(newest)) {
        let start = text::offset_in(text, word);
        lowered.replace_range(start..start + word.len(), &format!("{}.{}", newest.0, newest.1));
    }
    lowered
}
