//! Edits that answer those errors of clang's of which nvcc at most warns. No line moves.

use std::collections::BTreeSet;

use super::complaint::Complaint;
use super::repair::code_only;

/// Replaces the bytes from `start` to `end`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    start: usize,
    end: usize,
    text: String,
}

/// Where an error is, in a file that has blanks for its comments and literals.
struct Place<'a> {
    code: &'a [u8],
    at: usize,
}

type Answer = fn(&Place, &Complaint) -> Option<Vec<Edit>>;

/// Some words of each error, and what answers it.
const ANSWERS: [(&str, Answer); 11] = [
    ("to follow '#pragma unroll'", drop_unroll),
    ("; must be positive", drop_unroll),
    ("a type specifier is required", implicit_int),
    ("requires a type specifier", implicit_int),
    ("expected expression", braced_extent),
    ("variable-sized object may not be initialized", zeroed_array),
    ("cannot be 'extern'", sized_extern_shared),
    ("initialization is not supported for __shared__", unconstructed_shared),
    (" cannot overload __", repeat_qualifiers),
    ("does not match any declaration", repeat_device),
    ("' in __host__ __device__ function", only_if_called),
];

/// The source with an answer to each complaint that has one. `None` if none has.
pub(super) fn answer(source: &[u8], complaints: &[Complaint]) -> Option<Vec<u8>> {
    let code = code_only(source);
    let edits_for = |complaint: &Complaint| {
        let (_, answer) = ANSWERS.iter().find(|(words, _)| complaint.message.contains(words))?;
        answer(&Place { code: &code, at: complaint.offset(source)? }, complaint)
    };
    let edits: BTreeSet<Edit> = complaints.iter().filter_map(edits_for).flatten().collect();
    let (mut mended, mut done) = (Vec::new(), 0);
    for Edit { start, end, text } in &edits {
        mended.extend(source.get(done..*start)?);
        mended.extend(text.as_bytes());
        done = *end;
    }
    (!edits.is_empty()).then(|| [&mended, &source[done..]].concat())
}

fn insert(at: usize, text: impl Into<String>) -> Edit {
    Edit { start: at, end: at, text: text.into() }
}

fn replace(start: usize, old: &str, new: impl Into<String>) -> Edit {
    Edit { start, end: start + old.len(), text: new.into() }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

impl Place<'_> {
    /// The last place before this one where some text starts.
    fn last(&self, text: &str) -> Option<usize> {
        self.code[..self.at].windows(text.len()).rposition(|it| it == text.as_bytes())
    }

    /// Where a word is, between the statement's start and here.
    fn in_statement(&self, word: &str) -> Option<usize> {
        let at = self.last(word)?;
        let is_whole = !self.code[..at].last().is_some_and(is_in_name) && !is_in_name(&self.code[at + word.len()]);
        let is_near = !self.code[at..self.at].iter().any(|byte| b";{}".contains(byte));
        (is_whole && is_near).then_some(at)
    }

    fn name(&self) -> String {
        self.code[self.at..].iter().take_while(|byte| is_in_name(byte)).map(|&byte| char::from(byte)).collect()
    }

    /// The start of the name here, with its classes and namespaces.
    fn qualified_start(&self) -> usize {
        let (mut start, mut depth) = (self.at, 0);
        while let Some(&byte) = self.code[..start].last() {
            let is_before_scope = self.code[start..].trim_ascii_start().starts_with(b"::");
            match byte {
                b'>' if depth > 0 || is_before_scope => depth += 1,
                b'<' if depth > 0 => depth -= 1,
                b':' if self.code[..start].ends_with(b"::") || self.code[start] == b':' => {}
                _ if depth > 0 || is_in_name(&byte) => {}
                _ if byte.is_ascii_whitespace() && self.code[..start].trim_ascii_end().ends_with(b"::") => {}
                _ if byte.is_ascii_whitespace() && is_before_scope => {}
                _ => break,
            }
            start -= 1;
        }
        start
    }

    /// Gives the function that is named here those of some qualifiers that it lacks.
    fn qualify<'q>(&self, qualifiers: impl Iterator<Item = &'q str>) -> Option<Vec<Edit>> {
        let lacking = qualifiers.filter(|word| self.in_statement(word).is_none());
        let text: String = lacking.map(|word| format!(" {word} ")).collect();
        (!text.is_empty()).then(|| vec![insert(self.qualified_start(), text)])
    }
}

/// `#pragma unroll 0`, or one that no loop follows.
fn drop_unroll(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    let start = place.last("unroll").filter(|&at| place.code[..at].trim_ascii_end().ends_with(b"pragma"))?;
    let length = place.code[start..].iter().position(|byte| b"\r\n".contains(byte))?;
    Some(vec![Edit { start, end: start + length, text: String::new() }])
}

/// `main()`, or `const N = 8;`.
fn implicit_int(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    let is_meant = place.name() == "main" || ["const", "static"].iter().any(|word| place.in_statement(word).is_some());
    (is_meant && place.in_statement("int").is_none()).then(|| vec![insert(place.at, "int ")])
}

/// `kernel<<<{2, 2}, {16, 16}>>>`.
fn braced_extent(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    let is_in_launch = !place.code[place.last("<<<")?..place.at].contains(&b';');
    (is_in_launch && place.code[place.at] == b'{').then(|| vec![insert(place.at, "dim3")])
}

/// `int counts[n] = {0};`, where `n` is no constant.
fn zeroed_array(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    let end = place.at + place.code[place.at..].iter().position(|&byte| byte == b';')?;
    let start = Place { at: end, ..*place }.last("=").filter(|&at| at > place.at)?;
    let initialiser: Vec<u8> = place.code[start..end].iter().copied().filter(|&byte| byte != b' ').collect();
    let mut declarator = place.code[..start].trim_ascii_end();
    while declarator.ends_with(b"]") {
        declarator = declarator[..declarator.iter().rposition(|&byte| byte == b'[')?].trim_ascii_end();
    }
    let name = String::from_utf8_lossy(declarator.rsplit(|byte| !is_in_name(byte)).next()?);
    let text = format!("; __builtin_memset({name}, 0, sizeof {name})");
    matches!(&initialiser[..], b"={0}" | b"={}").then(|| vec![Edit { start, end, text }])
}

/// An `extern __shared__` variable that has a size is a definition.
fn sized_extern_shared(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    Some(vec![replace(place.in_statement("extern")?, "extern", "")])
}

/// A `__shared__` variable's constructor isn't run, so the variable becomes a reference to plain bytes.
fn unconstructed_shared(place: &Place, _: &Complaint) -> Option<Vec<Edit>> {
    let (shared, name) = (place.in_statement("__shared__")?, place.name());
    let end = place.at + place.code[place.at..].iter().position(|byte| b";=".contains(byte))?;
    let mut edits = vec![
        replace(shared, "__shared__", "typedef"),
        replace(place.at, &name, format!("__wl_type_{name}")),
        insert(end + 1, format!(" __WL_UNCONSTRUCTED({name})")),
    ];
    edits.extend(place.in_statement("static").map(|at| replace(at, "static", "")));
    (place.code[end] == b';').then_some(edits)
}

/// A definition has the qualifiers of its declaration, whether it repeats them or not.
fn repeat_qualifiers(place: &Place, complaint: &Complaint) -> Option<Vec<Edit>> {
    let (_, declared) = complaint.message.split_once(" cannot overload ")?;
    place.qualify(declared.split(' ').take_while(|word| word.starts_with("__")))
}

fn repeat_device(place: &Place, complaint: &Complaint) -> Option<Vec<Edit>> {
    place.qualify(["__device__"].into_iter().filter(|_| complaint.note == "member declaration nearly matches"))
}

/// A `__host__ __device__` function may call the host's, so long as no kernel calls it.
fn only_if_called(place: &Place, complaint: &Complaint) -> Option<Vec<Edit>> {
    const MARK: &str = "__WL_ONLY_IF_CALLED ";
    let at = place.last("__device__").filter(|_| complaint.message.starts_with("reference to __host__"))?;
    // Thrust's algorithms have such a call in a branch that a kernel never takes.
    if let Some(branch) = place.last("if (__THRUST_HAS_CUDART__)").filter(|&branch| branch > at) {
        return Some(vec![replace(branch, "if", "if constexpr")]);
    }
    (!place.code[..at].ends_with(MARK.as_bytes())).then(|| vec![insert(at, MARK)])
}
