//! What a kernel's declaration says. It is read from LLVM's metadata, and kept in comments in the PTX.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const COMMENT: &str = "// warplift.kernel ";

/// A kernel's declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Its arguments, in order.
    pub arguments: Vec<Argument>,
    /// From `reqd_work_group_size`.
    pub required_size: Option<[u32; 3]>,
    /// Its attributes, with spaces between them.
    pub attributes: String,
}

/// A kernel's argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    /// Its name, or nothing if the PTX is not ours.
    pub name: String,
    /// Its type without qualifiers, such as `float4*`.
    pub type_name: String,
    /// That type with any `typedef` undone, and a vector as its element's type and an attribute.
    pub base_type: String,
    /// How it is passed.
    pub kind: ArgumentKind,
    /// What may be done with an image.
    pub access: Access,
    /// Whether it points to something constant.
    pub is_const: bool,
    /// Whether it is a `restrict` pointer.
    pub is_restrict: bool,
    /// Whether it points to something volatile.
    pub is_volatile: bool,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// As its bytes.
    #[default]
    Value,
    /// A `__global` pointer.
    Global,
    /// A `__constant` pointer.
    Constant,
    /// A `__local` pointer.
    Local,
    /// An image of any shape.
    Image,
    /// A `sampler_t`.
    Sampler,
}

/// An image's access qualifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// The argument is no image.
    #[default]
    None,
    /// `read_only`.
    ReadOnly,
    /// `write_only`.
    WriteOnly,
    /// `read_write`.
    ReadWrite,
}

/// The lists of a module's metadata, by their numbers.
struct Metadata<'a>(HashMap<&'a str, &'a str>);

impl<'a> Metadata<'a> {
    /// The entries of the list that a definition calls `key`, without their quotes or their `i32`.
    fn list(&self, definition: &str, key: &str) -> Vec<&'a str> {
        let number = definition.split_once(&format!(" !{key} ")).and_then(|(_, rest)| rest.split(' ').next());
        let entries = number.and_then(|number| self.0.get(number)).into_iter().flat_map(|it| it.split_terminator(", "));
        entries.map(|entry| entry.trim_start_matches("i32 ").trim_matches(['!', '"'])).collect()
    }

    fn arguments(&self, definition: &str) -> Vec<Argument> {
        let lists = ["addr_space", "access_qual", "type", "base_type", "type_qual", "name"]
            .map(|key| self.list(definition, &format!("kernel_arg_{key}")));
        let fields = |index| lists.each_ref().map(|list| list.get(index).copied().unwrap_or_default());
        (0..lists[0].len()).map(|index| Argument::new(fields(index))).collect()
    }

    fn signature(&self, definition: &str) -> Option<Signature> {
        let name = definition.split_once("_kernel void @")?.1.split_once('(')?.0.trim_matches('"');
        let sizes = ["reqd_work_group_size", "work_group_size_hint"].map(|key| (key, self.list(definition, key)));
        let required: Vec<u32> = sizes[0].1.iter().filter_map(|side| side.parse().ok()).collect();
        let stated = sizes.iter().filter(|(_, sides)| !sides.is_empty());
        let mut attributes: Vec<_> = stated.map(|(key, sides)| format!("{key}({})", sides.join(","))).collect();
        if let [value, signed] = self.list(definition, "vec_type_hint")[..] {
            attributes.push(format!("vec_type_hint({})", source_type(value, signed == "1")));
        }
        Some(Signature {
            name: name.into(),
            arguments: self.arguments(definition),
            required_size: required.try_into().ok(),
            attributes: attributes.join(" "),
        })
    }
}

/// `uint4` for `<4 x i32> undef`.
fn source_type(value: &str, is_signed: bool) -> String {
    let (width, element) = value.strip_prefix('<').and_then(|rest| rest.split_once(" x ")).unwrap_or(("", value));
    let integer = match element.split(['>', ' ']).next().unwrap_or_default() {
        real @ ("half" | "float" | "double") => return format!("{real}{width}"),
        "i8" => "char",
        "i16" => "short",
        "i64" => "long",
        _ => "int",
    };
    format!("{}{integer}{width}", if is_signed { "" } else { "u" })
}

impl Argument {
    fn new([space, access, type_name, base_type, qualifiers, name]: [&str; 6]) -> Self {
        let access = match access {
            "read_only" => Access::ReadOnly,
            "write_only" => Access::WriteOnly,
            "read_write" => Access::ReadWrite,
            _ => Access::None,
        };
        let kind = match space {
            _ if access != Access::None => ArgumentKind::Image,
            _ if base_type == "sampler_t" => ArgumentKind::Sampler,
            "1" => ArgumentKind::Global,
            "2" => ArgumentKind::Constant,
            "3" => ArgumentKind::Local,
            _ => ArgumentKind::Value,
        };
        Self {
            name: name.into(),
            type_name: type_name.into(),
            base_type: base_type.into(),
            kind,
            access,
            is_const: qualifiers.contains("const"),
            is_restrict: qualifiers.contains("restrict"),
            is_volatile: qualifiers.contains("volatile"),
        }
    }
}

impl Signature {
    /// The kernels that a module of LLVM's text defines.
    pub(super) fn all_in_llvm(module: &str) -> Vec<Self> {
        let lists = module.lines().filter_map(|line| line.strip_suffix('}')?.split_once(" = !{"));
        let metadata = Metadata(lists.collect());
        module.lines().filter(|line| line.starts_with("define ")).filter_map(|line| metadata.signature(line)).collect()
    }

    /// The line that keeps it in PTX.
    pub(super) fn comment(&self) -> String {
        format!("{COMMENT}{}\n", serde_json::to_string(self).unwrap_or_default())
    }

    /// The kernels of PTX that was built here, or `None` if it has no such comments.
    pub fn all_in_comments(ptx: &str) -> Option<Vec<Self>> {
        let kept = ptx.lines().filter_map(|line| line.strip_prefix(COMMENT));
        kept.map(|text| serde_json::from_str(text).ok()).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    /// What another compiler's PTX says of its kernels.
    pub(super) fn all_in_entries(ptx: &str) -> Vec<Self> {
        let argument = |parameter: &str| {
            let spaces = [
                (".global", ArgumentKind::Global),
                (".const", ArgumentKind::Constant),
                (".shared", ArgumentKind::Local),
            ];
            let found = spaces.into_iter().find(|(space, _)| parameter.contains(space));
            Argument { kind: found.map_or(ArgumentKind::Value, |(_, kind)| kind), ..Argument::default() }
        };
        let signature = |entry: &str| {
            let (name, parameters) = entry.split_once('{')?.0.split_once('(')?;
            let arguments = parameters.split(".param").skip(1).map(argument).collect();
            Some(Self { name: name.trim().into(), arguments, required_size: None, attributes: String::new() })
        };
        ptx.split(".entry ").skip(1).filter_map(signature).collect()
    }
}
