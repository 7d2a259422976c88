//! Which known word a mistyped one was meant to be.

/// The most characters that are compared, which bounds the work on hostile input.
const COMPARED: usize = 120;

/// The known word that is nearest to `typed` whatever their case, and how many edits away it is.
fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let start = |word: &str| word.chars().take(COMPARED).collect::<String>().to_lowercase();
    let typed = start(typed);
    known.into_iter().map(|word| (word, strsim::osa_distance(&typed, &start(word)))).min_by_key(|found| found.1)
}

/// The end of a message about an unknown word. It is empty if no known word is within so many edits.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, edits: usize) -> String {
    let near = nearest(typed, known).filter(|found| found.1 <= edits);
    near.map(|(word, _)| format!("; did you mean `{word}`?")).unwrap_or_default()
}
