//! The parts of a captured launch file that describe the launch, as opposed to its memory.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value, table, value};
use warplift_jit_runtime::{Filter, Image, Kernel, Profile, ReadMode, Sampler, SfuMode};

use super::Refusal;
use super::region::{Argument, Region, Role, arguments};
use crate::{Request, process};

/// An integer written in hexadecimal.
pub(super) fn address(address: u64) -> Value {
    format!("{address:#x}").parse().unwrap_or_else(|_| (address as i64).into())
}

pub(super) fn header(module: &str, card: &Profile, kernel: &Kernel) -> DocumentMut {
    let (settings, mut document) = (&process::session().settings, DocumentMut::new());
    document.decor_mut().set_prefix("# Captured by `warplift exec`. The expected values are what Warplift computed.\n");
    document["module"] = value(module);
    document["device"] = value(card.name);
    document["pointer_bits"] = value(kernel.module().pointer_bytes() as i64 * 8);
    document["threads"] = value(1);
    if settings.sfu == Some(SfuMode::Exact) {
        document["sfu"] = value("exact");
    }
    if let Some(timeout) = settings.timeout {
        document["timeout"] = value(timeout.as_secs_f64());
    }
    document
}

pub(super) fn launch(document: &mut DocumentMut, request: &Request, regions: &[Region]) -> Result<(), Refusal> {
    let kernel = request.kernel;
    for binding in request.bindings {
        let mut entry =
            image(&binding.image, regions).ok_or_else(|| format!("`{}` is bound to freed memory", binding.name))?;
        entry.extend(binding.sampler.iter().flat_map(|it| sampler(it, &binding.image)));
        let kind = if binding.sampler.is_some() { "textures" } else { "surfaces" };
        document.entry(kind).or_insert_with(table)[&binding.name] = value(entry);
    }
    let mut launch = Table::new();
    launch["kernel"] = value(&kernel.info().name);
    launch["grid"] = value(numbers(request.grid));
    launch["block"] = value(numbers(request.block));
    launch["shared"] = value(request.shared as i64);
    launch["args"] = value(arguments(request).iter().map(|it| argument(it, regions)).collect::<Array>());
    document["launch"] = Item::ArrayOfTables(ArrayOfTables::from_iter([launch]));
    Ok(())
}

fn numbers(numbers: impl IntoIterator<Item = u32>) -> Value {
    numbers.into_iter().map(i64::from).collect()
}

fn argument(argument: &Argument, regions: &[Region]) -> Value {
    let bytes = || {
        let digits: String = argument.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        InlineTable::from_iter([("bytes", digits)]).into()
    };
    argument.address.and_then(|address| pointer(address, regions)).or_else(|| scalar(argument)).unwrap_or_else(bytes)
}

fn pointer(address: u64, regions: &[Region]) -> Option<Value> {
    let buffer = regions.iter().find(|region| region.role == Role::Buffer && region.holds(address))?;
    let (name, offset) = (Value::from(&buffer.name), (address - buffer.address) as i64);
    Some(if offset == 0 { name } else { InlineTable::from_iter([("buffer", name), ("offset", offset.into())]).into() })
}

/// A number with its type. A NaN keeps its bits only as bytes.
fn scalar(argument: &Argument) -> Option<Value> {
    let element = argument.declared.as_ref()?.scalar().filter(|element| element.size() == argument.bytes.len())?;
    let text = element.show(element.split(&argument.bytes).next()?);
    let number: Value = text.parse().ok().filter(|_| text != "nan")?;
    Some(InlineTable::from_iter([(element.name(), number)]).into())
}

/// The launch file spells the runtime's names in lower case.
fn spelling(variant: impl std::fmt::Debug) -> Value {
    format!("{variant:?}").to_lowercase().into()
}

fn image(image: &Image, regions: &[Region]) -> Option<InlineTable> {
    let region = regions.iter().find(|region| region.holds(image.address))?;
    let whole = |number: u64| Value::from(number as i64);
    let entries = [
        ("buffer", Some(Value::from(&region.name))),
        ("offset", Some(image.address - region.address).filter(|&offset| offset > 0).map(whole)),
        ("type", Some(spelling(image.texel))),
        ("channels", Some(whole(image.channels.into()))),
        ("count", image.plain.then(|| whole(image.size[0].into()))),
        ("size", (!image.plain).then(|| numbers(image.size.into_iter().filter(|&side| side > 0)))),
        ("pitch", image.pitch.map(whole)),
        ("layers", (image.layers > 0).then(|| whole(image.layers.into()))),
        ("cube", image.cube.then(|| true.into())),
        ("levels", (image.levels > 1).then(|| whole(image.levels.into()))),
    ];
    Some(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

fn sampler(sampler: &Sampler, image: &Image) -> Vec<(&'static str, Value)> {
    let mipmapped = image.levels > 1;
    let entries = [
        ("filter", sampler.filter != Filter::Point, spelling(sampler.filter)),
        ("address", !image.plain, sampler.address.into_iter().map(spelling).collect()),
        ("normalized", sampler.normalized, true.into()),
        ("read", sampler.read != ReadMode::Element, spelling(sampler.read)),
        ("srgb", sampler.srgb, true.into()),
        ("mip_filter", mipmapped, spelling(sampler.mip_filter)),
        ("mip_bias", mipmapped, f64::from(sampler.mip_bias).into()),
        ("mip_range", mipmapped, sampler.mip_range.into_iter().map(f64::from).collect()),
    ];
    entries.into_iter().filter(|(_, matters, _)| *matters).map(|(key, _, value)| (key, value)).collect()
}
