//! Separate compilation: links the PTX that `-dc` left in objects, and makes the object that registers the result.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use warplift_loader::{Arch, Binary, Error, ImageKind, text};

use super::architecture::{self, KEPLER};
use super::device_code::{self, Fatbin};
use super::job::{Job, in_file};

/// Where clang puts a relocatable object's fatbin, and how the function that its constructor calls starts.
const SECTION: &str = "__nv_relfatbin";
const REGISTER: &str = "__cudaRegisterLinkedBinary";

struct Unit {
    ptx: String,
    arch: Arch,
}

/// The relocatable device code among a link's inputs.
#[derive(Default)]
pub(super) struct Units {
    /// By the function that registers each.
    found: BTreeMap<String, Unit>,
    /// Those that an earlier `-dlink` took.
    linked: BTreeSet<String>,
}

impl Units {
    /// Reads objects, archives, and the archives that `-l` names.
    pub fn find(job: &Job, inputs: &[PathBuf]) -> Result<Self, Error> {
        let host = &job.request.host;
        let archive = |name: &String| {
            host.library_folders.iter().map(|folder| folder.join(format!("lib{name}.a"))).find(|path| path.is_file())
        };
        let mut units = Self::default();
        for path in inputs.iter().cloned().chain(host.libraries.iter().filter_map(archive)) {
            let bytes = fs::read(&path).map_err(in_file(&path))?;
            match ArchiveFile::parse(&*bytes) {
                Ok(archive) => {
                    let mut members = archive.members().filter_map(|member| member.ok()?.data(&*bytes).ok());
                    members.try_for_each(|member| units.add(member))
                }
                Err(_) => units.add(&bytes),
            }
            .map_err(in_file(&path))?;
        }
        units.found.retain(|name, _| !units.linked.contains(name));
        Ok(units)
    }

    /// What isn't an object is left for the host's linker to judge.
    fn add(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let Ok(file) = object::File::parse(bytes) else { return Ok(()) };
        let is_register = |name: &&str| {
            name.starts_with(REGISTER) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        for symbol in file.symbols() {
            let Some(name) = symbol.name().ok().filter(is_register) else { continue };
            if symbol.is_definition() {
                self.linked.insert(name.to_owned());
            } else if let Some(fatbin) = file.section_by_name(SECTION).and_then(|section| section.data().ok()) {
                self.found.insert(name.to_owned(), read_unit(fatbin)?);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Writes the object, which with no units is empty.
    pub fn link(&self, job: &Job, output: &Path) -> Result<(), Error> {
        let (source, fatbin, mut clang) = (job.scratch("linked.c"), job.scratch("linked.fatbin"), job.clang()?);
        let mut code = String::new();
        if !self.is_empty() {
            fs::write(&fatbin, self.fatbin(job)?)?;
            code = format!("#define FATBIN {:?}\n{}", fatbin.file_name().unwrap_or_default(), include_str!("linked.c"));
            code.extend(self.found.keys().map(|name| format!("UNIT({name})\n")));
        }
        fs::write(&source, code)?;
        clang.current_dir(source.parent().unwrap_or(&source)).args(["-c", "-fPIC"]).arg(&source);
        job.run(clang.arg("-o").arg(std::path::absolute(output)?), "the linked device code can't be written")
    }

    /// Several units have no one text of PTX that a newer card could assemble, so it gets a cubin too.
    fn fatbin(&self, job: &Job) -> Result<Vec<u8>, Error> {
        let texts: Vec<&str> = self.found.values().map(|unit| &*unit.ptx).collect();
        let newest = self.found.values().map(|unit| unit.arch).max().unwrap_or(architecture::FERMI);
        let cubin = device_code::assemble(job, &texts, newest)?;
        let mut fatbin = Fatbin::new(job).with_cubin(&cubin);
        // Some of Fermi's instructions have no form on Kepler, and a program that has one is for Fermi alone.
        if let Some(Ok(newer)) = (cubin.arch != KEPLER).then(|| device_code::assemble_for(job, &texts, KEPLER)) {
            fatbin = fatbin.with_cubin(&newer);
        }
        Ok(fatbin.finish())
    }
}

fn read_unit(fatbin: &[u8]) -> Result<Unit, Error> {
    let binary = Binary::from_bytes(fatbin)?;
    let no_ptx = || Error::Compile("its device code has no PTX; compile it again with Warplift's nvcc".into());
    let image = binary.images().iter().find(|image| image.kind == ImageKind::Ptx).ok_or_else(no_ptx)?;
    Ok(Unit { ptx: text::decode(&image.contents()?).into_owned(), arch: image.arch })
}
