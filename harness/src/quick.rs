//! A launch given on the command line, which becomes the text of a launch file.

use std::path::Path;

use toml_edit::{Key, Value};

use crate::array::Element;
use crate::array::file::Format;
use crate::case::Case;
use crate::error::Error;
use crate::files::Sandbox;

/// One launch of one kernel, with no launch file.
#[derive(Clone, Debug)]
pub struct Quick<'a> {
    /// The kernel's name.
    pub kernel: &'a str,
    /// The grid's sides.
    pub grid: &'a [u32],
    /// The block's sides.
    pub block: &'a [u32],
    /// Bytes of dynamic shared memory.
    pub shared: u32,
    /// The arguments, in the forms of [`Quick::FORMS`].
    pub args: &'a [String],
}

impl Quick<'_> {
    /// How arguments are written.
    pub const FORMS: &'static str = "\
Each ARG is a value or a buffer. NAME= before a buffer names it; otherwise it is arg1, arg2 and so on.
  i32:1000  f32:2.5        a scalar: i8 u8 i16 u16 i32 u32 i64 u64 f32 f64
  bytes:0100ff00           a struct, in hexadecimal
  local:1024               an OpenCL local argument of so many bytes
  y=f32[1000]              a buffer of zeros
  y=f32[1000]:2.5          a buffer filled with one value
  y=f32[1000]:random       a buffer of random values
  y=i32[]:1,2,3            a buffer of these values
  y=data.npy  y=data.npz   a buffer from NumPy (in an .npz, the array named y)
  y=f32[]:data.csv         a buffer from numbers in a .csv, .tsv or .txt file
  y=u8[]:data.bin          a buffer from raw little-endian data";

    /// The case that runs this launch with `module`. Its files may be anywhere, since the user named them.
    pub fn case(&self, module: &Path) -> Result<Case, Error> {
        let (mut buffers, mut args) = (String::new(), Vec::new());
        for (number, text) in (1..).zip(self.args) {
            let (name, form) =
                text.split_once('=').map_or((format!("arg{number}"), &text[..]), |(a, b)| (a.to_owned(), b));
            if let Some(value) = value(form) {
                args.push(value);
            } else if let Some(buffer) = buffer(form, number) {
                buffers += &format!("{} = {{ {buffer} }}\n", Key::new(&name));
                args.push(quoted(&name));
            } else {
                return Err(Error::new(format!("can't tell what argument {number}, `{text}`, is\n{}", Self::FORMS)));
            }
        }
        let Self { grid, block, shared, .. } = self;
        let (module, kernel, args) = (quoted(&module.to_string_lossy()), quoted(self.kernel), args.join(", "));
        let launch =
            format!("kernel = {kernel}\ngrid = {grid:?}\nblock = {block:?}\nshared = {shared}\nargs = [{args}]");
        let text = format!("module = {module}\n[buffers]\n{buffers}[[launch]]\n{launch}\n");
        Case::new(Path::new("the command line, as a launch file"), text, Sandbox::open())
    }
}

pub(crate) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A number in TOML's spelling, which is stricter than people's.
fn number(text: &str) -> Option<String> {
    let is_hex = text.strip_prefix("0x").is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    match (text.parse::<i128>(), text.parse::<f64>()) {
        _ if is_hex => Some(text.replace('+', "")),
        (Ok(integer), _) => Some(integer.to_string()),
        (_, float) => Some(format!("{:?}", float.ok()?).to_lowercase()),
    }
}

fn value(form: &str) -> Option<String> {
    match form.split_once(':')? {
        ("bytes", digits) => Some(format!("{{ bytes = {} }}", quoted(digits))),
        (kind, text) if kind == "local" || Element::from_name(kind).is_some() => {
            Some(format!("{{ {kind} = {} }}", number(text)?))
        }
        _ => None,
    }
}

fn buffer(form: &str, seed: usize) -> Option<String> {
    let typed = form.split_once('[').filter(|(kind, _)| Element::from_name(kind).is_some());
    let Some((kind, rest)) = typed else {
        return (Format::of(form) != Format::Raw).then(|| format!("file = {}", quoted(form)));
    };
    let (count, contents) = rest.split_once(']')?;
    let mut keys = vec![format!("type = \"{kind}\"")];
    if !count.is_empty() {
        keys.push(format!("count = {}", number(count)?));
    }
    if !contents.is_empty() {
        let contents = contents.strip_prefix(':')?;
        keys.push(match contents.split(',').map(number).collect::<Option<Vec<_>>>() {
            Some(numbers) if numbers.len() == 1 && !count.is_empty() => format!("fill = {}", numbers[0]),
            Some(numbers) => format!("values = [{}]", numbers.join(", ")),
            None if contents == "random" => format!("random = {{ seed = {seed} }}"),
            None => format!("file = {}", quoted(contents)),
        });
    }
    Some(keys.join(", "))
}
