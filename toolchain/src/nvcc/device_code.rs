//! PTX to the cubins and fatbins that a program carries.

use warplift_loader::{Arch, Binary, Error, Image, PointerWidth};

use super::architecture::{self, FERMI, KEPLER};
use super::job::Job;
use super::request::Mode;
use super::shuffles;
use crate::{Assembler, CompileOptions};

const FATBIN_MAGIC: u32 = 0xba55_ed50;
const ENTRY_HEADER_BYTES: usize = 80;
const NAME_OFFSET: usize = 64;

pub(super) struct Cubin {
    pub arch: Arch,
    pub bytes: Vec<u8>,
}

/// Assembles for `arch`, or for Kepler if the code needs that.
pub(super) fn assemble(job: &Job, units: &[&str], arch: Arch) -> Result<Cubin, Error> {
    job.trace(&format!("assemble -arch compute_{}", arch.0));
    let (request, device) = (job.request, &job.request.device);
    let is_unasked = architecture::excludes_kepler(&device.architectures);
    // A program runs on whichever card it needs, but a lone cubin is for the one that was named.
    let may_rise = !(device.is_card_fixed || (is_unasked && request.mode == Mode::Cubin));
    let cubin = match assemble_for(job, units, arch) {
        Err(error) if may_rise && error.to_string().contains("needs sm_30") => {
            job.warn(if is_unasked { "note: this code needs sm_30, so Warplift builds it for that" } else { "" });
            assemble_for(job, units, KEPLER)
        }
        result => result,
    };
    let cubin = cubin.map_err(|error| with_source_line(error, units))?;
    if device.reports_resources {
        report_resources(job, &cubin)?;
    }
    Ok(cubin)
}

pub(super) fn assemble_for(job: &Job, units: &[&str], arch: Arch) -> Result<Cubin, Error> {
    let device = &job.request.device;
    let options = CompileOptions {
        opt_level: device.assembler_level.unwrap_or(if device.is_debug { 0 } else { 3 }),
        max_registers: device.max_registers,
        cache: false,
        ..CompileOptions::default()
    };
    let assembler = Assembler::find().map_err(Error::MissingTool)?;
    Ok(Cubin { arch, bytes: assembler.assemble(units, arch, width(job), &options)? })
}

fn width(job: &Job) -> PointerWidth {
    job.request.device.pointer_width.unwrap_or(PointerWidth::Bits64)
}

/// Puts the user's line before an error that gives a line of PTX.
fn with_source_line(error: Error, units: &[&str]) -> Error {
    let Error::Compile(message) = &error else { return error };
    let quoted = message.lines().nth(1).map_or("", str::trim);
    let number = message.split(':').nth(1).and_then(|number| number.parse::<usize>().ok());
    let place = number.and_then(|number| {
        let is_quoted =
            |ptx: &&&str| ptx.lines().nth(number.wrapping_sub(1)).is_some_and(|line| same_words(line, quoted));
        source_line(units.iter().find(is_quoted)?, number)
    });
    place.map_or(Error::Compile(message.clone()), |place| Error::Compile(format!("{place}: in its PTX, {message}")))
}

fn same_words(line: &str, quoted: &str) -> bool {
    line.split_whitespace().next() == quoted.split_whitespace().next()
}

/// The `FILE:LINE` that a line of PTX came from.
fn source_line(ptx: &str, number: usize) -> Option<String> {
    let places = ptx.lines().take(number).filter_map(|line| line.trim_start().strip_prefix(".loc\t"));
    let mut fields = places.filter(|place| place.split_whitespace().nth(1) != Some("0")).last()?.split_whitespace();
    let (file, line) = (fields.next()?, fields.next()?);
    let mut files = ptx.lines().filter_map(|line| line.trim_start().strip_prefix(".file")?.split_once('"'));
    let (_, name) = files.find(|(index, _)| index.trim() == file)?;
    Some(format!("{}:{line}", name.split('"').next()?.trim_start_matches("./")))
}

/// What `-Xptxas -v` prints, in the words that scripts look for.
fn report_resources(job: &Job, cubin: &Cubin) -> Result<(), Error> {
    for kernel in Binary::from_bytes(&cubin.bytes)?.load_image(0, cubin.arch)?.kernels {
        let (name, stack) = (&kernel.name, kernel.local_bytes + kernel.stack_bytes.unwrap_or(0));
        (job.say)(&format!("ptxas info    : Compiling entry function '{name}' for '{}'", cubin.arch));
        (job.say)(&format!("ptxas info    : Function properties for {name}\n    {stack} bytes stack frame"));
        (job.say)(&format!("ptxas info    : Used {} registers, {} bytes smem", kernel.registers, kernel.shared_bytes));
    }
    Ok(())
}

/// A fatbin that is being written.
pub(super) struct Fatbin {
    width: PointerWidth,
    entries: Vec<u8>,
}

impl Fatbin {
    pub fn new(job: &Job) -> Self {
        Self { width: width(job), entries: Vec::new() }
    }

    /// A cubin with its PTX, which any other card assembles, or says why it can't.
    pub fn for_every_card(job: &Job, cubin: &Cubin, ptx: &str) -> Vec<u8> {
        let mut portable = ptx.replacen(&format!(".target {KEPLER}"), &format!(".target {FERMI}"), 1);
        if cubin.arch == KEPLER && architecture::spans_kepler(&job.request.device.architectures) {
            portable = shuffles::by_votes(&portable);
        }
        let name = if cubin.arch == KEPLER { Image::FALLBACK } else { "" };
        Self::new(job).with_cubin(cubin).with_ptx(&portable, FERMI, name).finish()
    }

    pub fn with_cubin(self, cubin: &Cubin) -> Self {
        self.with_entry(2, cubin.arch, "", &cubin.bytes)
    }

    pub fn with_ptx(self, ptx: &str, arch: Arch, name: &str) -> Self {
        self.with_entry(1, arch, name, &[ptx.as_bytes(), b"\0"].concat())
    }

    fn with_entry(mut self, kind: u16, arch: Arch, name: &str, payload: &[u8]) -> Self {
        let (padded, mut header) = (payload.len().next_multiple_of(8), [0; ENTRY_HEADER_BYTES]);
        header[0..2].copy_from_slice(&kind.to_le_bytes());
        header[2..4].copy_from_slice(&0x101u16.to_le_bytes());
        header[4..8].copy_from_slice(&(ENTRY_HEADER_BYTES as u32).to_le_bytes());
        header[8..16].copy_from_slice(&(padded as u64).to_le_bytes());
        header[28..32].copy_from_slice(&arch.0.to_le_bytes());
        header[32..36].copy_from_slice(&(NAME_OFFSET as u32).to_le_bytes());
        header[36..40].copy_from_slice(&(name.len() as u32).to_le_bytes());
        header[NAME_OFFSET..][..name.len()].copy_from_slice(name.as_bytes());
        header[40] = (self.width == PointerWidth::Bits64).into();
        self.entries.extend(header.iter().chain(payload));
        self.entries.resize(self.entries.len() + padded - payload.len(), 0);
        self
    }

    pub fn finish(self) -> Vec<u8> {
        let (version, header_bytes) = (1u16.to_le_bytes(), 16u16.to_le_bytes());
        let length = (self.entries.len() as u64).to_le_bytes();
        [&FATBIN_MAGIC.to_le_bytes()[..], &version, &header_bytes, &length, &self.entries].concat()
    }
}
