//! C++ names, and finding a symbol by the name that a person would write.

use crate::Error;
use cpp_demangle::{DemangleOptions, Symbol};
use std::fmt::Write;

/// Substitutions let a short symbol expand exponentially, so the text is cut off here.
const MAX_DEMANGLED_BYTES: usize = 16 << 10;
const MAX_CANDIDATES_SHOWN: usize = 20;

/// The C++ declaration that `symbol` stands for, or `symbol` itself.
pub fn demangle(symbol: &str) -> String {
    demangle_with(symbol, &DemangleOptions::new()).unwrap_or_else(|| symbol.to_owned())
}

/// As [`demangle`], without the parameters and the return type.
pub fn short_name(symbol: &str) -> String {
    demangle_with(symbol, &DemangleOptions::new().no_params().no_return_type()).unwrap_or_else(|| symbol.to_owned())
}

/// A variable's name as its own function writes it: `tile` for `transpose(float*)::tile`.
pub fn source_name(symbol: &str) -> String {
    demangle(symbol).rsplit("::").next().unwrap_or(symbol).to_owned()
}

/// The types in the last parentheses of a C++ declaration.
pub fn parameter_types(declaration: &str) -> Option<Vec<&str>> {
    let inside = declaration.strip_suffix(')')?;
    let (mut types, mut depth, mut end) = (Vec::new(), 0, inside.len());
    for (index, c) in inside.char_indices().rev() {
        match c {
            '(' | ',' if depth == 0 => {
                types.insert(0, inside[index + 1..end].trim());
                end = index;
                if c == '(' {
                    types.retain(|text| !text.is_empty() && *text != "void");
                    return Some(types);
                }
            }
            ')' | '>' => depth += 1,
            '(' | '<' => depth -= 1,
            _ => {}
        }
    }
    None
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED_BYTES { Err(std::fmt::Error) } else { Ok(()) }
    }
}

fn demangle_with(symbol: &str, options: &DemangleOptions) -> Option<String> {
    let symbol = without_file(symbol).unwrap_or(symbol);
    // Without the prefix, a C name such as `f` would be read as a type.
    if !symbol.starts_with("_Z") {
        return None;
    }
    let mut text = Bounded(String::new());
    Symbol::new(symbol).ok()?.structured_demangle(&mut text, options).ok()?;
    Some(text.0)
}

/// The position of the one symbol that `wanted` names. See [`find_all`].
pub fn find<'a>(what: &str, wanted: &str, symbols: impl IntoIterator<Item = &'a str>) -> Result<usize, Error> {
    let symbols: Vec<&str> = symbols.into_iter().collect();
    match find_all(what, wanted, symbols.iter().copied())?[..] {
        [index] => Ok(index),
        ref fits => {
            let candidates = list(fits.iter().map(|&index| symbols[index]));
            Err(Error::Ambiguous(format!("`{wanted}` fits several {what}s:{candidates}")))
        }
    }
}

/// The positions of the symbols that `wanted` names: the first that it is exactly, else by demangled name with or
/// without parameters, else without template arguments, else without namespaces too. `what` words the error for none.
pub fn find_all<'a>(what: &str, wanted: &str, symbols: impl IntoIterator<Item = &'a str>) -> Result<Vec<usize>, Error> {
    let symbols: Vec<&str> = symbols.into_iter().collect();
    if let Some(index) = symbols.iter().position(|symbol| *symbol == wanted) {
        return Ok(vec![index]);
    }
    let spellings: Vec<_> = symbols.iter().map(|symbol| spellings(symbol)).collect();
    // Compilers mangle a `static` name in different ways, so a symbol is also looked for by what it stands for.
    let key = comparable(&demangle(wanted));
    let at_level =
        |level: usize| (0..symbols.len()).filter(|&index| spellings[index][level] == key).collect::<Vec<_>>();
    (0..SPELLINGS).map(at_level).find(|fits| !fits.is_empty() && !key.is_empty()).ok_or_else(|| {
        Error::NotFound(match symbols.len() {
            0 => format!("no {what} is named `{wanted}`: the module has no {what}s"),
            _ => format!("no {what} is named `{wanted}`; the module has:{}", list(symbols.iter().copied())),
        })
    })
}

/// Whether `wanted` is one of the ways to name `symbol`.
pub fn fits(wanted: &str, symbol: &str) -> bool {
    find_all("symbol", wanted, [symbol]).is_ok()
}

const SPELLINGS: usize = 5;

/// The ways to write a symbol, most exact first.
fn spellings(symbol: &str) -> [String; SPELLINGS] {
    let short = comparable(&short_name(symbol));
    let signature = demangle_with(symbol, &DemangleOptions::new().no_return_type()).unwrap_or_default();
    let plain = short.split('<').next().unwrap_or_default().to_owned();
    let last = plain.rsplit("::").next().unwrap_or_default().to_owned();
    [comparable(&demangle(symbol)), comparable(&signature), short, plain, last]
}

/// A name without its spaces, or the namespace in which nvcc hides what is private to a file.
fn comparable(name: &str) -> String {
    let mut name: String = name.split_whitespace().collect();
    while let Some(start) = name.find("_INTERNAL_")
        && let Some(length) = name[start..].find("::")
    {
        name.replace_range(start..start + length + 2, "");
    }
    name
}

/// A symbol without the `__nv_static_LENGTH_FILE_` that nvcc puts before a `static` one in separately compiled code.
fn without_file(symbol: &str) -> Option<&str> {
    let (length, rest) = symbol.strip_prefix("__nv_static_")?.split_once('_')?;
    rest.get(length.parse().ok()?..)?.strip_prefix('_')
}

/// Whether a variable is one that the compiler made, such as a string or a table for `sinf`.
pub fn is_compilers(symbol: &str) -> bool {
    symbol.contains(['$', '.'])
        || ["__cudart_", "__cuda_", "__const", "__unnamed_", "_ZTV", "_ZTT", "__T2"]
            .iter()
            .any(|it| symbol.starts_with(it))
}

fn list<'a>(symbols: impl ExactSizeIterator<Item = &'a str>) -> String {
    let hidden = symbols.len().saturating_sub(MAX_CANDIDATES_SHOWN);
    let line = |symbol: &str| match demangle(symbol) {
        name if name == symbol => format!("\n  {symbol}"),
        name => format!("\n  {name}  ({symbol})"),
    };
    let mut text: String = symbols.take(MAX_CANDIDATES_SHOWN).map(line).collect();
    if hidden > 0 {
        text += &format!("\n  and {hidden} more, which `warplift info` lists");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::{find, fits};

    #[test]
    fn each_compilers_private_symbol_finds_the_others() {
        let statics = ["_Z1kPf", "_ZL1kPf", "__nv_static_6_a_cpp1__Z1kPf", "_ZN15_INTERNAL_4_a_b1kEPf"];
        let anonymous = ["_ZN12_GLOBAL__N_11kEPf", "_ZN23_GLOBAL__N__4_a_cu_9f3e1kEPf"];
        for symbols in [&statics[..], &anonymous] {
            for (wanted, symbol) in symbols.iter().flat_map(|wanted| symbols.iter().map(move |it| (wanted, it))) {
                assert!(fits(wanted, symbol), "{wanted} should find {symbol}");
            }
        }
    }

    #[test]
    fn a_symbol_never_finds_another_overload() {
        assert!(!fits("_Z1kPf", "_ZL1kPd"));
        assert_eq!(find("kernel", "_Z1kPf", ["_ZL1kPd", "_ZL1kPf"]).unwrap(), 1);
    }
}
