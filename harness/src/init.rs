//! A first launch file, from a kernel's parameters.

use std::fmt::Write;

use toml_edit::{Array, Key};
use warplift_driver::signature::{self, Numbers, Parameter};
use warplift_loader::{Kernel, Module, names};
use warplift_toolchain::opencl::{Argument, ArgumentKind, LAUNCH_SYMBOL, Signature};

use crate::array::Element;
use crate::quick::quoted;

/// Elements in each buffer, and so what an integer argument starts as.
const COUNT: u32 = 1024;

/// What a parameter is taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Guess {
    /// A pointer to so many of these.
    Buffer(Element, u32),
    Scalar(Element),
    Bytes(u32),
    /// OpenCL's local memory, with so many bytes for each work-item.
    Local(u32),
    /// An image of floats, with these sides and layers.
    Image(&'static str),
    Sampler,
}

/// A module as a launch file names it. Paths start at the launch file's folder.
#[derive(Clone, Debug, Default)]
pub struct ModuleFile {
    /// The file.
    pub path: String,
    /// The macros that its source needs.
    pub defines: Vec<String>,
    /// The folders of its headers.
    pub include_dirs: Vec<String>,
    /// Its OpenCL kernels' declarations.
    pub signatures: Vec<Signature>,
}

impl ModuleFile {
    fn keys(&self) -> String {
        let lists = [("defines", &self.defines), ("include", &self.include_dirs)];
        let lines = lists.iter().filter(|(_, list)| !list.is_empty());
        let lines = lines.map(|(key, list)| format!("{key} = {}\n", Array::from_iter(*list)));
        format!("module = {}\n{}", quoted(&self.path), lines.collect::<String>())
    }
}

/// A launch file for one kernel of `module`.
pub fn first_launch_file(file: &ModuleFile, module: &Module, kernel: &Kernel) -> String {
    let signature = file.signatures.iter().find(|signature| signature.name == kernel.name);
    let (guesses, source) =
        signature.map_or_else(|| guesses(module, kernel), |signature| from_opencl(signature, kernel));
    let threads = kernel.max_threads.unwrap_or(u32::MAX).clamp(1, 128);
    let block = kernel.required_block.map_or(vec![threads], Vec::from);
    let threads = block.iter().fold(1u32, |all, &side| all.saturating_mul(side)).max(1);
    let (mut buffers, mut args) = (String::new(), String::new());
    for (number, guess) in (1..).zip(guesses) {
        let declared = signature.map(|it| it.arguments[number - 1].name.clone());
        let name = declared.unwrap_or_else(|| format!("arg{number}"));
        let mut buffer = |element: Element, each: u32| {
            let (count, range) = (COUNT * each, if element.is_float() { "" } else { ", min = 0, max = 100" });
            let contents = format!("type = \"{element}\", count = {count}, random = {{ seed = {number}{range} }}");
            let _ = writeln!(buffers, "{} = {{ {contents} }}", Key::new(&name));
            quoted(&name)
        };
        let _ = match guess {
            Guess::Buffer(element, each) => writeln!(args, "    {},", buffer(element, each)),
            Guess::Image(shape) => {
                writeln!(args, "    {{ image = {{ buffer = {}, {shape}, channels = 4 }} }},", buffer(Element::F32, 4))
            }
            Guess::Sampler => writeln!(args, "    {{ sampler = {{ filter = \"point\", address = \"clamp\" }} }},"),
            Guess::Local(each) => writeln!(args, "    {{ local = {} }},", each.saturating_mul(threads)),
            Guess::Scalar(element) if element.is_float() => writeln!(args, "    {{ {element} = 1.0 }},"),
            Guess::Scalar(element) => {
                writeln!(args, "    {{ {element} = {} }},", if element.size() > 1 { COUNT } else { 1 })
            }
            Guess::Bytes(size) => writeln!(args, "    {{ bytes = \"{}\" }},", "00".repeat(size.min(4096) as usize)),
        };
    }
    let short = kernel.display_name();
    let name = if module.find_kernel(&short).is_ok_and(|it| module.kernels[it].name == kernel.name) {
        &short
    } else {
        &kernel.name
    };
    let (grid, module_keys) = ((COUNT / threads).max(1), file.keys());
    let width = if module.pointer_width.is_none() {
        "pointer_bits = 32  # the module doesn't say; 64 if it was built with -m64\n"
    } else {
        ""
    };
    format!(
        "# {source}\n\
         # Edit the sizes and the values, and try it with `warplift run`. Once the results are right,\n\
         # `warplift test --bless` records them, and `warplift test` guards them.\n\
         {module_keys}{width}\
         check = [\"memory\"]  # also \"race\", \"init\" and \"sync\", or \"all\"\n\n\
         [buffers]\n{buffers}\n{}\
         [[launch]]\nkernel = {}\ngrid = [{grid}]\nblock = {block:?}\n\
         # shared = 1024  # bytes of dynamic (extern) shared memory\nargs = [\n{args}]\n",
        suggestions(module, kernel),
        quoted(name),
    )
}

/// Commented entries for what the host may have to set.
fn suggestions(module: &Module, kernel: &Kernel) -> String {
    // Quoting escapes a line break in a name, which would end the comment.
    let key = |symbol: &str| Key::new(names::short_name(symbol)).to_string();
    let section = |title: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("# [{title}]\n{}\n", lines.concat()),
    };
    let symbols = module
        .variables
        .iter()
        .filter(|variable| !names::is_compilers(&variable.name) && variable.name != LAUNCH_SYMBOL);
    let symbols =
        symbols.map(|it| format!("# {} = {{ type = \"u8\", count = {}, fill = 0 }}\n", key(&it.name), it.size));
    let bound = |slots: &[warplift_loader::Slot]| {
        slots.iter().map(|slot| format!("# {} = {{ buffer = \"…\", size = [32, 32] }}\n", key(&slot.name))).collect()
    };
    section("symbols", symbols.collect())
        + &section("textures", bound(&kernel.textures))
        + &section("surfaces", bound(&kernel.surfaces))
}

/// What each parameter is taken for, and a sentence on how that is known.
fn guesses(module: &Module, kernel: &Kernel) -> (Vec<Guess>, String) {
    let pointer = module.pointer_width.map_or(4, |width| width.bytes() as u32);
    let declaration = names::demangle(&kernel.name);
    let types = signature::parameters(kernel, pointer as usize);
    let size = |index: usize| kernel.params.as_ref().map(|params| params[index].size);
    match (types, &kernel.params) {
        (Some(types), _) => (
            types.iter().enumerate().map(|(index, parameter)| declared(parameter, size(index))).collect(),
            format!("For {}.", declaration.escape_debug()),
        ),
        (None, Some(params)) => (
            params.iter().map(|param| by_size(param.size, pointer)).collect(),
            "The module gives only the sizes of the parameters, so their types are guesses.".to_owned(),
        ),
        (None, None) => {
            (Vec::new(), "The module doesn't describe the parameters, so fill in `args` yourself.".to_owned())
        }
    }
}

fn from_opencl(signature: &Signature, kernel: &Kernel) -> (Vec<Guess>, String) {
    let sizes = kernel.params.iter().flatten().map(|param| param.size);
    let guesses = signature.arguments.iter().zip(sizes).map(|(argument, size)| opencl_argument(argument, size));
    let declared: Vec<_> = signature.arguments.iter().map(|it| format!("{} {}", it.type_name, it.name)).collect();
    (guesses.collect(), format!("For {}({}).", signature.name, declared.join(", ")).escape_debug().to_string())
}

fn opencl_argument(argument: &Argument, size: u32) -> Guess {
    // A vector is `float __attribute__((ext_vector_type(4)))`, and three elements take the room of four.
    let mut words = argument.base_type.split([' ', '*', '(', ')']);
    let element = words.next().and_then(|name| signature::builtin(name, 8));
    let each = words.find_map(|word| word.parse::<u32>().ok()).map_or(1, u32::next_power_of_two);
    match (argument.kind, element) {
        (ArgumentKind::Value, Some(element)) if each == 1 => Guess::Scalar(element),
        (ArgumentKind::Value, _) => Guess::Bytes(size),
        (ArgumentKind::Global | ArgumentKind::Constant, Some(element)) => Guess::Buffer(element, each),
        (ArgumentKind::Global | ArgumentKind::Constant, None) => Guess::Buffer(Element::U32, 4),
        (ArgumentKind::Local, _) => Guess::Local(element.map_or(16, |element| element.size() as u32 * each)),
        (ArgumentKind::Sampler, _) => Guess::Sampler,
        (ArgumentKind::Image, _) => Guess::Image(match argument.base_type.as_str() {
            "image3d_t" => "size = [16, 8, 8]",
            "image2d_array_t" => "size = [16, 8], layers = 8",
            "image2d_t" => "size = [32, 32]",
            "image1d_array_t" => "size = [32], layers = 32",
            _ => "size = [1024]",
        }),
    }
}

fn declared(parameter: &Parameter, size: Option<u32>) -> Guess {
    let natural = parameter.numbers.map(|numbers| numbers.element.size() as u32 * numbers.count);
    match (parameter.is_pointer, parameter.numbers) {
        (true, Some(Numbers { element, count })) => Guess::Buffer(element, count),
        (true, None) => Guess::Buffer(Element::U32, 4),
        (false, Some(Numbers { element, count: 1 })) if size.or(natural) == natural => Guess::Scalar(element),
        (false, _) => Guess::Bytes(size.or(natural).unwrap_or(4)),
    }
}

fn by_size(size: u32, pointer: u32) -> Guess {
    match size {
        _ if size == pointer => Guess::Buffer(Element::I32, 1),
        1 => Guess::Scalar(Element::I8),
        2 => Guess::Scalar(Element::I16),
        4 => Guess::Scalar(Element::I32),
        8 => Guess::Scalar(Element::I64),
        _ => Guess::Bytes(size),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_gives_each_parameters_type() {
        let kernel = Kernel { name: "_Z1kPK6float44PairIicEjPFviiE".into(), ..Kernel::default() };
        let (guesses, _) = guesses(&Module::new(warplift_loader::Arch(20), None), &kernel);
        let unknown = Guess::Buffer(Element::U32, 4);
        assert_eq!(guesses, [Guess::Buffer(Element::F32, 4), Guess::Bytes(4), Guess::Scalar(Element::U32), unknown]);
        assert_eq!(names::parameter_types("k()"), Some(Vec::new()));
        assert_eq!(names::parameter_types("plain"), None);
    }
}
