//! Defines the built-in functions that a source uses, and only those. `warplift/opencl/common.h` explains the scheme.

use crate::headers::HEADERS;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

const FOLDER: &str = "warplift/opencl/";

/// The header of each `__DEFINE_` and `__FAMILY_` macro.
static MACROS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let ours = HEADERS.iter().filter(|(name, _)| name.starts_with(FOLDER));
    let defined = |line: &'static str| line.strip_prefix("#define ")?.split([' ', '(']).next();
    ours.flat_map(|&(name, text)| text.lines().filter_map(defined).map(move |it| (it, name))).collect()
});

/// Whether OpenCL source may need this header.
pub(super) fn is_needed(header: &str) -> bool {
    header.starts_with(FOLDER) || header.starts_with("warplift/math/")
}

/// A header for a source in which no macro hides a call.
pub(super) fn definitions(source: &str) -> String {
    let mut includes = BTreeSet::new();
    let mut expansions = String::new();
    for name in called_names(source) {
        let plain = (format!("__DEFINE_{name}"), String::new());
        for (word, arguments) in [plain, family(name)] {
            if let Some(header) = MACROS.get(word.as_str()) {
                includes.insert(format!("#include <{header}>\n"));
                expansions += &format!("{word}{arguments}\n");
            }
        }
    }
    includes.into_iter().chain([expansions]).collect()
}

/// The names that a parenthesis follows. Others may be the program's own variables.
fn called_names(source: &str) -> BTreeSet<&str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let heads = source.split('(').map(|before| without_final_comments(before).trim_end_matches(')'));
    heads.map(|head| &head[head.trim_end_matches(is_in_name).len()..]).collect()
}

/// Also drops the line markers that the preprocessor leaves between the parts of a macro.
fn without_final_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_end();
        let comment = text.strip_suffix("*/").and_then(|inside| inside.rsplit_once("/*"));
        match comment.or_else(|| text.rsplit_once('\n').filter(|(_, line)| line.starts_with("# "))) {
            Some((before, _)) => text = before,
            None => return text,
        }
    }
}

/// The macro and the arguments for a name such as `convert_uchar4_sat_rte`.
fn family(name: &str) -> (String, String) {
    fn without<'a>(name: &'a str, separator: &str, ends: &[&'static str]) -> Option<(&'a str, &'static str)> {
        ends.iter().find_map(|&end| Some((name.strip_suffix(end)?.strip_suffix(separator)?, end)))
    }
    let (stem, rounding) = without(name, "_", &["rte", "rtz", "rtp", "rtn"]).unwrap_or((name, "default"));
    let (stem, saturates) = stem.strip_suffix("_sat").map_or((stem, 0), |stem| (stem, 1));
    let (stem, width) = without(stem, "", &["2", "3", "4", "8", "16"]).unwrap_or((stem, "1"));
    (format!("__FAMILY_{stem}"), format!("({name}, {width}, {saturates}, {rounding})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_called_is_defined() {
        let text = definitions("float step; x = (min)(a, convert_uchar16_sat_rtp /* b */ (y)) + mine(z);");
        let expansions: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
        assert_eq!(expansions, ["__FAMILY_convert_uchar(convert_uchar16_sat_rtp, 16, 1, rtp)", "__DEFINE_min"]);
    }
}
