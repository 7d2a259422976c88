//! Writes an ELF filter: a shared library with names and versions but no code. Linkers read its symbols, and the
//! dynamic linker takes their definitions from another library in the same folder.

use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, SectionIndex, Sym, Verdef, Writer};
use object::{Endianness, elf};

const SEARCH_PATH: &[u8] = b"$ORIGIN";
const DYNAMIC_ENTRIES: usize = 12;
const DYNAMIC_BYTES: u64 = (DYNAMIC_ENTRIES * size_of::<elf::Dyn64<Endianness>>()) as u64;
const SYMBOL_BYTES: u64 = size_of::<elf::Sym64<Endianness>>() as u64;
/// Zeros for the symbols to point at.
const TEXT_BYTES: usize = 16;
/// The largest page of any host.
const PAGE: u64 = 1 << 16;

/// A 64-bit, little-endian filter.
pub(super) struct FilterLibrary<'a> {
    pub machine: u16,
    pub soname: &'a str,
    /// The library that has the code.
    pub target: &'a str,
    pub versions: &'a [&'a str],
    pub exports: Vec<Export<'a>>,
}

pub(super) struct Export<'a> {
    pub name: &'a str,
    /// Its place in [`FilterLibrary::versions`].
    pub version: usize,
}

/// Where each section is, in the file and in memory alike.
struct Layout {
    text_section: SectionIndex,
    text: u64,
    hash: u64,
    symbols: u64,
    strings: u64,
    symbol_versions: u64,
    versions: u64,
    dynamic: u64,
}

impl<'a> FilterLibrary<'a> {
    pub fn to_bytes(&self) -> object::write::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut out = Writer::new(Endianness::Little, true, &mut bytes);
        let text_name = out.add_section_name(b".text");
        let at = self.reserve(&mut out);
        let header = FileHeader {
            os_abi: 0,
            abi_version: 0,
            e_type: elf::ET_DYN,
            e_machine: self.machine,
            e_entry: 0,
            e_flags: 0,
        };
        out.write_file_header(&header)?;
        write_segments(&mut out, &at);
        out.pad_until(at.text as usize + TEXT_BYTES);
        self.write_symbols(&mut out, &at);
        self.write_versions(&mut out);
        self.write_dynamic(&mut out, &at);
        out.write_shstrtab();
        write_section_headers(&mut out, &at, text_name);
        Ok(bytes)
    }

    /// The first is the library's own name.
    fn version_names(&self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::once(self.soname).chain(self.versions.iter().copied()).map(str::as_bytes)
    }

    fn reserve(&self, out: &mut Writer<'a>) -> Layout {
        let names = self.exports.iter().map(|export| export.name).chain([self.target]).map(str::as_bytes);
        names.chain(self.version_names()).chain([SEARCH_PATH]).for_each(|name| _ = out.add_dynamic_string(name));
        self.exports.iter().for_each(|_| _ = out.reserve_dynamic_symbol_index());
        let text_section = out.reserve_section_index();
        out.reserve_hash_section_index();
        out.reserve_dynsym_section_index();
        out.reserve_dynstr_section_index();
        out.reserve_gnu_versym_section_index();
        out.reserve_gnu_verdef_section_index();
        out.reserve_dynamic_section_index();
        out.reserve_shstrtab_section_index();
        out.reserve_file_header();
        out.reserve_program_headers(3);
        let (symbols, versions) = (out.dynamic_symbol_count(), self.version_names().count());
        let layout = Layout {
            text_section,
            text: out.reserve(TEXT_BYTES, 16) as u64,
            hash: out.reserve_hash(symbols, symbols) as u64,
            symbols: out.reserve_dynsym() as u64,
            strings: out.reserve_dynstr() as u64,
            symbol_versions: out.reserve_gnu_versym() as u64,
            versions: out.reserve_gnu_verdef(versions, versions) as u64,
            dynamic: out.reserve_dynamic(DYNAMIC_ENTRIES) as u64,
        };
        out.reserve_shstrtab();
        out.reserve_section_headers();
        layout
    }

    fn write_symbols(&self, out: &mut Writer<'a>, at: &Layout) {
        let count = out.dynamic_symbol_count();
        out.write_hash(count, count, |index| {
            Some(elf::hash(self.exports[index.checked_sub(1)? as usize].name.as_bytes()))
        });
        out.write_null_dynamic_symbol();
        for export in &self.exports {
            out.write_dynamic_symbol(&Sym {
                name: Some(out.get_dynamic_string(export.name.as_bytes())),
                section: Some(at.text_section),
                st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
                st_other: elf::STV_DEFAULT,
                st_shndx: 0,
                st_value: at.text,
                st_size: 0,
            });
        }
        out.write_dynstr();
    }

    fn write_versions(&self, out: &mut Writer<'a>) {
        out.write_null_gnu_versym();
        self.exports.iter().for_each(|export| out.write_gnu_versym(elf::VER_NDX_GLOBAL + 1 + export.version as u16));
        out.write_align_gnu_verdef();
        for (index, name) in (elf::VER_NDX_GLOBAL..).zip(self.version_names()) {
            let flags = if index == elf::VER_NDX_GLOBAL { elf::VER_FLG_BASE } else { 0 };
            let name = out.get_dynamic_string(name);
            out.write_gnu_verdef(&Verdef { version: elf::VER_DEF_CURRENT, flags, index, aux_count: 1, name });
        }
    }

    fn write_dynamic(&self, out: &mut Writer<'a>, at: &Layout) {
        out.write_align_dynamic();
        let (soname, target) = (self.soname.as_bytes(), self.target.as_bytes());
        for (tag, text) in [(elf::DT_SONAME, soname), (elf::DT_FILTER, target), (elf::DT_RUNPATH, SEARCH_PATH)] {
            out.write_dynamic_string(tag, out.get_dynamic_string(text));
        }
        let numbers: [_; DYNAMIC_ENTRIES - 3] = [
            (elf::DT_HASH, at.hash),
            (elf::DT_SYMTAB, at.symbols),
            (elf::DT_SYMENT, SYMBOL_BYTES),
            (elf::DT_STRTAB, at.strings),
            (elf::DT_STRSZ, out.dynstr_len() as u64),
            (elf::DT_VERSYM, at.symbol_versions),
            (elf::DT_VERDEF, at.versions),
            (elf::DT_VERDEFNUM, self.version_names().count() as u64),
            (elf::DT_NULL, 0),
        ];
        numbers.into_iter().for_each(|(tag, value)| out.write_dynamic(tag, value));
    }
}

fn write_segments(out: &mut Writer, at: &Layout) {
    out.write_align_program_headers();
    // Without the last, the dynamic linker would make the stack executable.
    for (p_type, start, size, p_align) in [
        (elf::PT_LOAD, 0, at.dynamic + DYNAMIC_BYTES, PAGE),
        (elf::PT_DYNAMIC, at.dynamic, DYNAMIC_BYTES, 8),
        (elf::PT_GNU_STACK, 0, 0, 16),
    ] {
        out.write_program_header(&ProgramHeader {
            p_type,
            p_flags: elf::PF_R | elf::PF_W,
            p_offset: start,
            p_vaddr: start,
            p_paddr: start,
            p_filesz: size,
            p_memsz: size,
            p_align,
        });
    }
}

fn write_section_headers(out: &mut Writer, at: &Layout, text_name: object::write::StringId) {
    out.write_null_section_header();
    out.write_section_header(&SectionHeader {
        name: Some(text_name),
        sh_type: elf::SHT_PROGBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: at.text,
        sh_offset: at.text,
        sh_size: TEXT_BYTES as u64,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 16,
        sh_entsize: 0,
    });
    out.write_hash_section_header(at.hash);
    out.write_dynsym_section_header(at.symbols, 1);
    out.write_dynstr_section_header(at.strings);
    out.write_gnu_versym_section_header(at.symbol_versions);
    out.write_gnu_verdef_section_header(at.versions);
    out.write_dynamic_section_header(at.dynamic);
    out.write_shstrtab_section_header();
}
