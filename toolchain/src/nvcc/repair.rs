//! Mends what nvcc takes and clang doesn't. No line moves, so messages still point at the user's own.

use std::collections::BTreeMap;
use std::ops::Range;

/// The source with its launch brackets joined, and with no `__device__` beside `__shared__`. `None` if that is how it is.
pub(super) fn tidy(source: &[u8]) -> Option<Vec<u8>> {
    let (code, mut mended) = (code_only(source), source.to_vec());
    for brackets in launch_brackets(&code) {
        // Sorting is stable, so the brackets come first and any line ends stay.
        let bracket = code[brackets.start];
        mended[brackets].sort_by_key(|&byte| byte != bracket);
    }
    for word in redundant_qualifiers(&code) {
        mended[word].fill(b' ');
    }
    (mended != source).then_some(mended)
}

/// In relocatable PTX, clang renames a static variable once it sees the host use it, and earlier uses keep the old name.
pub(super) fn static_variables(ptx: String) -> String {
    let is_break = |character: char| !(character.is_ascii_alphanumeric() || "_$".contains(character));
    let renamed: BTreeMap<_, _> =
        ptx.split(is_break).filter_map(|name| Some((name.split_once("__static__")?.0, name))).collect();
    if renamed.is_empty() {
        return ptx;
    }
    let rename = |piece: &str| {
        let name = piece.trim_end_matches(is_break);
        format!("{}{}", renamed.get(name).unwrap_or(&name), &piece[name.len()..])
    };
    ptx.split_inclusive(is_break).map(rename).collect()
}

/// The source with blanks for its comments and literals.
pub(super) fn code_only(source: &[u8]) -> Vec<u8> {
    let (mut code, mut at) = (source.to_vec(), 0);
    while at < source.len() {
        let rest = &source[at..];
        let length = match rest {
            [b'/', b'/', ..] => length_through(rest, 2, b"\n"),
            [b'/', b'*', ..] => length_through(rest, 2, b"*/"),
            [b'R', b'"', tail @ ..] => {
                let delimiter = tail.split(|&byte| byte == b'(').next().unwrap_or_default();
                length_through(rest, 2, &[b")", delimiter, b"\""].concat())
            }
            // Between digits, an apostrophe only groups them.
            [b'\'', ..] if at > 0 && source[at - 1].is_ascii_hexdigit() => 0,
            [b'"' | b'\'', ..] => literal_length(rest),
            _ => 0,
        };
        code[at..at + length].fill(b' ');
        at += length.max(1);
    }
    code
}

fn length_through(text: &[u8], start: usize, end: &[u8]) -> usize {
    text[start..].windows(end.len()).position(|it| it == end).map_or(text.len(), |at| start + at + end.len())
}

fn literal_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] && text[at] != b'\n' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// Three of `bracket` at `start`, with any space between them.
fn triple(code: &[u8], start: usize, bracket: u8) -> Option<Range<usize>> {
    let mut visible = (start..code.len()).filter(|&at| at == start || !code[at].is_ascii_whitespace());
    (0..3).try_fold(start..start, |_, _| visible.next().filter(|&at| code[at] == bracket).map(|at| start..at + 1))
}

/// Each `<<<` and its `>>>`.
fn launch_brackets(code: &[u8]) -> Vec<Range<usize>> {
    let is_operator = |at: usize| code[..at].trim_ascii_end().ends_with(b"operator");
    let openings = (0..code.len()).filter_map(|at| triple(code, at, b'<').filter(|_| !is_operator(at)));
    let pair = |opening: Range<usize>| {
        let statement = (opening.end..code.len()).take_while(|&at| code[at] != b';');
        let mut closings = statement.filter_map(|at| triple(code, at, b'>'));
        let closing = closings.find(|it| matches!(code[it.end..].trim_ascii_start(), [b'(' | b'\\', ..]))?;
        Some([opening, closing])
    };
    openings.filter_map(pair).flatten().collect()
}

/// Each `__device__` beside a `__shared__`, which clang refuses on a local variable.
fn redundant_qualifiers(code: &[u8]) -> Vec<Range<usize>> {
    const DEVICE: &[u8] = b"__device__";
    const SHARED: &[u8] = b"__shared__";
    let words = (0..code.len()).filter(|&at| code[at..].starts_with(DEVICE)).map(|at| at..at + DEVICE.len());
    let is_beside = |word: &Range<usize>| {
        code[..word.start].trim_ascii_end().ends_with(SHARED) || code[word.end..].trim_ascii_start().starts_with(SHARED)
    };
    words.filter(is_beside).collect()
}

#[cfg(test)]
mod tests {
    use super::tidy;

    fn tidied(source: &str) -> Option<String> {
        tidy(source.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn spaced_launch_brackets_are_joined_in_place() {
        assert_eq!(tidied("k<1> << <n >> 1, 2 >> > (x);").unwrap(), "k<1> <<< n >> 1, 2 >>>  (x);");
        assert_eq!(tidied("k < < <1, 2>\r\n> >(x);").unwrap(), "k <<<  1, 2>>>\r\n (x);");
        assert_eq!(tidied("__shared__ __device__ int x;").unwrap(), "__shared__            int x;");
    }

    #[test]
    fn what_only_looks_like_a_launch_is_left() {
        for source in [
            "k<<<1, 2>>>(x);",
            "friend S &operator<< <A<B<C> > >(S &);",
            r#"puts("k << <1, 2>> >(\"");"#,
            "// k << <1, 2>> >(x);",
            "R\"x(\" k << <1, 2>> >(x))x\"",
            "'",
        ] {
            assert_eq!(tidied(source), None, "{source}");
        }
    }
}
