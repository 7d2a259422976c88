//! `--capture`: saves a launch as a launch file, with all of its context's memory before and after.
//!
//! Nothing says which words are pointers, so every allocation is saved, and pinned to the address that it had.

mod describe;
mod region;
mod store;

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use toml_edit::{DocumentMut, Item, Table, value};
use warplift_jit_runtime::{self as device, Device};
use warplift_loader::names;

use crate::session::{self, Counter};
use crate::{Request, lock, message, process, say_once};
use region::{Region, Role, regions};
use store::Store;

/// Why a launch can't be captured.
type Refusal = Box<dyn Error>;

/// A launch file that lacks only its results.
pub(crate) struct Capture {
    kernel: String,
    number: u64,
    folder: &'static Path,
    document: DocumentMut,
    regions: Vec<Region>,
}

/// Saves what a launch starts from, if it is one of those chosen.
pub(crate) fn begin(device: &mut Device, request: &Request) -> Option<Capture> {
    let kernel = request.kernel;
    let options = process::session().capture.as_ref().filter(|options| is_chosen(options, &kernel.info().name))?;
    let number = process::count(Counter::Chosen, 1) + 1;
    let (kernel_name, folder, regions) = (kernel.info().display_name(), &options.folder, regions(device, request));
    let mut capture = Capture { kernel: kernel_name, number, folder, document: DocumentMut::new(), regions };
    let saved = obstacle(device, request).and_then(|()| {
        capture.document = describe::header(&Store(folder).cubin(&(request.cubin)()?)?, device.profile(), kernel);
        capture.save_inputs(device)?;
        describe::launch(&mut capture.document, request, &capture.regions)
    });
    saved.inspect_err(|why| say_once!("can't capture a launch of `{}`: {why}", capture.kernel)).ok().map(|()| capture)
}

fn is_chosen(options: &session::Capture, symbol: &str) -> bool {
    static LAUNCHES: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());
    let mut launches = lock(&LAUNCHES);
    let launches = launches.entry(symbol.to_owned()).or_default();
    let place = launches.checked_sub(options.skip);
    *launches += 1;
    place.is_some_and(|place| options.count.is_none_or(|count| place < count))
        && (options.kernels.is_empty() || options.kernels.iter().any(|wanted| names::fits(wanted, symbol)))
}

fn obstacle(device: &Device, request: &Request) -> Result<(), Refusal> {
    let Request { kernel, bindings, mapped, .. } = request;
    let is_mapped = |address: u64| mapped.iter().any(|range| range.contains(&address));
    let words = request.params.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    if words.chain(bindings.iter().map(|binding| binding.image.address)).any(is_mapped) {
        return Err("it is given mapped host memory or managed memory".into());
    }
    if device.has_objects() {
        return Err("there are texture or surface objects, which a launch file can't describe".into());
    }
    let uses_heap = kernel.info().external_calls().any(|(_, name)| matches!(name, "malloc" | "free"));
    if uses_heap && device.heap_size() != Device::DEFAULT_HEAP_SIZE {
        return Err("it uses a device heap whose size the program has changed".into());
    }
    if kernel.info().stack_bytes.is_none() && device.stack_size() > Device::DEFAULT_STACK_SIZE {
        return Err("it recurses on a stack whose size the program has changed".into());
    }
    refuse_live_heap(device)
}

fn refuse_live_heap(device: &Device) -> Result<(), Refusal> {
    if device.heap_used() == 0 {
        Ok(())
    } else {
        Err("there is a live device heap: a kernel called malloc and hasn't freed".into())
    }
}

impl Capture {
    fn save_inputs(&mut self, device: &mut Device) -> Result<(), Refusal> {
        for (table, is_buffer) in [("buffers", true), ("symbols", false)] {
            self.save(table, device, |region| (region.role == Role::Buffer) == is_buffer)?;
        }
        Ok(())
    }

    /// Adds a table with the present contents of some regions.
    fn save(&mut self, key: &str, device: &mut Device, wanted: impl Fn(&Region) -> bool) -> Result<(), Refusal> {
        process::report_findings(device.take_findings());
        let mut table = Table::new();
        for region in self.regions.iter().filter(|region| wanted(region)) {
            let mut entry = Store(self.folder).memory(device, region)?;
            if key != "expect" {
                entry.insert("address", describe::address(region.address));
            }
            table.insert(&region.name, value(entry));
        }
        // Reading memory that was never written was our doing, not the program's.
        device.take_findings();
        if !table.is_empty() {
            self.document.insert(key, Item::Table(table));
        }
        Ok(())
    }

    /// Adds what the launch did, and writes the file.
    pub fn finish(mut self, device: &mut Device, outcome: &device::Result<()>) {
        match self.save_results(device, outcome).and_then(|()| Ok(self.write()?)) {
            Ok(()) => _ = process::count(Counter::Captured, 1),
            Err(why) => say_once!("can't capture a launch of `{}`: {why}", self.kernel),
        }
    }

    fn save_results(&mut self, device: &mut Device, outcome: &device::Result<()>) -> Result<(), Refusal> {
        let printed = device.take_output();
        message::print(&printed);
        refuse_live_heap(device)?;
        match outcome {
            Ok(()) => {
                if let Ok(text) = String::from_utf8(printed) {
                    self.document["expect_stdout"] = value(text);
                }
                self.save("expect", device, |region| region.role != Role::Constant)
            }
            Err(device::Error::Fault(fault)) => {
                self.document["expect_fault"] = value(fault.kind.name());
                Ok(())
            }
            Err(_) => Err("it didn't start".into()),
        }
    }

    /// Names the file by its place in the run. An earlier capture of that name is kept.
    fn write(&self) -> io::Result<()> {
        let plain = self.kernel.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(80);
        let stem = format!("{:05}-{}", self.number, plain.collect::<String>().trim_matches('_'));
        let names = [format!("{stem}.toml")].into_iter().chain((2..).map(|again| format!("{stem}-{again}.toml")));
        let path = names.map(|name| self.folder.join(name)).find(|path| path.symlink_metadata().is_err());
        crate::write_atomic(&path.unwrap_or_default(), |file| write!(file, "{}", self.document))
    }
}
