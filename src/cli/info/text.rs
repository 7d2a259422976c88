//! A file's images, for people.

use std::path::Path;

use warplift_loader::{Compression, Image, Kernel, Module, Storage, names};
use warplift_toolchain::Binary;

use super::Entry;

pub(super) fn describe(file: &Path, binary: &Binary, entries: &[Entry]) -> String {
    let mut lines = vec![format!("{}: {}", file.display(), binary.summary())];
    for Entry { index, image, module } in entries {
        lines.push(String::new());
        lines.push(format!("image {index}: {}", heading(image)));
        match module {
            Some(Ok(module)) => contents(module, image.arch.is_supported(), &mut lines),
            Some(Err(_)) => lines.push("  damaged".to_owned()),
            None => {}
        }
    }
    // Names come from the file, and must not drive the terminal.
    lines.iter().map(|line| line.replace(char::is_control, "?") + "\n").collect()
}

fn heading(image: &Image) -> String {
    let facts = [
        Some(format!("{} for {}", image.kind, image.arch)),
        image.pointer_width.map(|width| format!("{}-bit", width.bits())),
        Some(format!("{} bytes", image.stored_bytes())),
        (image.compression != Compression::None).then(|| image.compression.to_string()),
        image.linker_input.then(|| "before linking".to_owned()),
        (!image.name.is_empty()).then(|| format!("from {}", image.name)),
    ];
    join(facts)
}

fn join(facts: impl IntoIterator<Item = Option<String>>) -> String {
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn contents(module: &Module, in_full: bool, lines: &mut Vec<String>) {
    if !in_full {
        lines.push(format!("  {}, too new for Warplift", count(module.kernels.len() as u32, "kernel")));
        return;
    }
    for (what, kernels) in [("kernel", &module.kernels), ("unlinked function", &module.unlinked)] {
        kernels.iter().for_each(|found| kernel(what, found, lines));
    }
    for variable in &module.variables {
        let (name, size) = (names::demangle(&variable.name), variable.size);
        lines.push(match variable.storage {
            Storage::Global { .. } => format!("  global {name}: {size} bytes"),
            Storage::Constant { bank, offset } => format!("  constant {name}: {size} bytes at c[{bank}][{offset:#x}]"),
        });
    }
    for (what, references) in [("texture", &module.textures), ("surface", &module.surfaces)] {
        lines.extend(references.iter().map(|name| format!("  {what} {}", names::demangle(name))));
    }
}

fn kernel(what: &str, kernel: &Kernel, lines: &mut Vec<String>) {
    let demangled = names::demangle(&kernel.name);
    lines.push(format!("  {what} {demangled}"));
    if demangled != kernel.name {
        lines.push(format!("    symbol      {}", kernel.name));
    }
    let params = match kernel.params.as_deref() {
        None => "not described".to_owned(),
        Some([]) => "none".to_owned(),
        Some(params) => join(params.iter().map(|param| Some(format!("{} bytes at {}", param.size, param.offset)))),
    };
    lines.push(format!("    parameters  {params}"));
    lines.push(format!("    resources   {}", resources(kernel)));
    for (what, slots) in [("textures", &kernel.textures), ("surfaces", &kernel.surfaces)] {
        if !slots.is_empty() {
            lines.push(format!("    {what}    {}", join(slots.iter().map(|slot| Some(names::demangle(&slot.name))))));
        }
    }
}

fn resources(kernel: &Kernel) -> String {
    let bytes = |amount: usize, what: &str| (amount != 0).then(|| format!("{amount} bytes {what}"));
    join([
        Some(count(kernel.registers, "register")),
        bytes(kernel.code.bytes.len(), "of code"),
        bytes(kernel.shared_bytes as usize, "shared"),
        bytes(kernel.local_bytes as usize, "local"),
        kernel.stack_bytes.map_or(Some("recursive".to_owned()), |stack| bytes(stack as usize, "of stack")),
        bytes(kernel.banks.iter().map(|bank| bank.data.bytes.len()).sum(), "constant"),
        (kernel.barriers != 0).then(|| count(kernel.barriers, "barrier")),
        kernel.max_threads.map(|threads| format!("at most {threads} threads")),
        kernel.required_block.map(|[x, y, z]| format!("blocks of {x}×{y}×{z}")),
        (!kernel.lines.is_empty()).then(|| "source lines".to_owned()),
    ])
}

fn count(amount: u32, noun: &str) -> String {
    format!("{amount} {noun}{}", if amount == 1 { "" } else { "s" })
}
