//! Splitting the lists and files of a command line into words.

use std::mem::take;

/// Splits at white space as a shell would, and removes quotes. With `commas`, also at those.
pub(super) fn split(text: &str, commas: bool) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', None | Some('"')) => word.extend(characters.next()),
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            (_, None) if character.is_whitespace() || (commas && character == ',') => words.push(take(&mut word)),
            _ => word.push(character),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

/// Splits the value of `-D` at commas that aren't escaped, quoted or in brackets. The rest stays as it is.
pub(super) fn macros(text: &str) -> Vec<String> {
    let (mut macros, mut current, mut depth, mut is_quoted) = (Vec::new(), String::new(), 0, false);
    for character in text.chars() {
        match character {
            ',' if current.ends_with('\\') => _ = current.pop(),
            ',' if depth == 0 && !is_quoted => {
                macros.push(take(&mut current));
                continue;
            }
            '"' if !current.ends_with('\\') => is_quoted = !is_quoted,
            '(' | '{' if !is_quoted => depth += 1,
            ')' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        current.push(character);
    }
    macros.into_iter().chain([current]).filter(|name| !name.is_empty()).collect()
}

/// A word as a shell would read it back.
pub(super) fn quote(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "+,-./:=_".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let escape =
        |character: char| if "\"$\\`".contains(character) { format!("\\{character}") } else { character.into() };
    format!("\"{}\"", word.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_split_as_nvcc_splits_them() {
        assert_eq!(split(r#","-g","-I a b" -Wl\,-s"#, true), ["-g", "-I a b", "-Wl,-s"]);
        assert_eq!(macros(r#"A,F(x,y)=1,S="a,b",L=1\,2"#), ["A", "F(x,y)=1", r#"S="a,b""#, "L=1,2"]);
    }

    #[test]
    fn a_quoted_word_reads_back() {
        let word = r#"it's $a "b" \c"#;
        assert_eq!(split(&quote(word), false), [word]);
    }
}
