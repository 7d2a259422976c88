//! GPU code is found in every kind of file, chosen as the driver would choose it, and runs.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use serde_json::json;
use warplift::{Arch, Binary};

use crate::hosts::{ELF, Form, Host, PTX, Packing, Section, archive, entry, fatbin, put, universal};
use crate::support::{Scratch, project};

const SAXPY: &str = "tests/corpus/programs/saxpy";
const TESLA: &str = "tests/corpus/tesla/flow_call";
const OBJECT: Host = Host { form: Form::Object, bits: 64 };

pub fn trials() -> Vec<Trial> {
    let in_hosts = Host::all().map(|host| {
        let test = move || {
            every_layout_runs_from(host);
            Ok(())
        };
        Trial::test(format!("containers::{}", host.name()), test).with_ignored_flag(!host.is_available())
    });
    let others = trials![
        fatbins_run_in_every_packing,
        cubins_run_in_every_abi_version,
        the_newest_image_that_the_device_runs_is_chosen,
        each_translation_unit_is_loaded,
        a_universal_binary_gives_its_64_bit_code,
        newer_code_gets_advice,
        inflation_is_limited,
        damage_never_panics,
        other_files_are_named_for_what_they_are,
        info_describes_kernels_and_symbols,
    ];
    in_hosts.chain(others).collect()
}

/// A build of saxpy, and its architecture.
fn saxpy(bits: u32) -> (Vec<u8>, u32) {
    let (name, arch) = if bits == 64 { ("sm_20.cubin", 20) } else { ("sm_21-m32.cubin", 21) };
    (fs::read(project(SAXPY).join(name)).unwrap(), arch)
}

fn saxpy_fatbin(bits: u32, packing: Packing) -> Vec<u8> {
    let (cubin, arch) = saxpy(bits);
    fatbin(&[entry(ELF, arch, bits, packing, &cubin)])
}

fn text_cubin() -> Vec<u8> {
    fs::read(project(TESLA).join("kernel.cubin")).unwrap()
}

/// Asserts that `file` holds just `image`, and leaves it where `fuzz/run` looks for seeds.
fn assert_holds(name: &str, file: &[u8], image: &[u8], bits: u32) {
    let seeds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("containers");
    fs::create_dir_all(&seeds).and_then(|()| fs::write(seeds.join(name), file)).unwrap();
    let binary = Binary::from_bytes(file).unwrap_or_else(|error| panic!("{name}: {error}"));
    let [found] = binary.images() else { panic!("{name} holds {}", binary.summary()) };
    let contents = found.contents().unwrap();
    assert!(contents.starts_with(image) && contents.len() < image.len() + 8, "{name}");
    assert_eq!(found.pointer_width.map(|width| width.bits()), Some(bits), "{name}");
}

#[track_caller]
fn assert_passes(case: &str, file: &[u8], device: &str) {
    let scratch = Scratch::like(case);
    scratch.write("file", file);
    scratch.run(&format!("test case.toml --module file --device {device}")).is(0, &[]);
}

fn every_layout_runs_from(host: Host) {
    let ((cubin, _), text) = (saxpy(host.bits), text_cubin());
    let new = saxpy_fatbin(host.bits, Packing::Lz4);
    for (layout, section, image) in [
        ("fatbin", Section::of_fatbins(new.clone()), &cubin),
        ("fatbin-array", Section::with_array(&new), &cubin),
        ("cubin-array", Section::with_array(&cubin), &cubin),
        ("cuda3", Section::with_old_fatbin(host, &cubin), &cubin),
        ("text-array", Section::with_array(&text), &text),
        ("cuda2", Section::with_old_fatbin(host, &text), &text),
    ] {
        let file = host.holding(&section);
        assert_holds(&format!("{}-{layout}", host.name()), &file, image, host.bits);
        // Only following its pointers gives the name. A search would find the image without.
        let name = Binary::from_bytes(&file).unwrap().images()[0].name.clone();
        assert_eq!(name, if layout.starts_with("cuda") { "old.cu" } else { "" }, "{layout}");
        match (image == &cubin, host.bits) {
            (true, _) => assert_passes(SAXPY, &file, "gtx460"),
            (false, 32) => assert_passes(TESLA, &file, "8800gtx"),
            (false, _) => {}
        }
    }
}

fn fatbins_run_in_every_packing() {
    for packing in [Packing::Cuda4, Packing::Raw, Packing::Zlib, Packing::Lz4] {
        let file = saxpy_fatbin(64, packing);
        assert_holds(&format!("{packing:?}"), &file, &saxpy(64).0, 64);
        assert_passes(SAXPY, &file, "gtx480");
    }
}

fn cubins_run_in_every_abi_version() {
    for (bits, version) in [32, 64].into_iter().flat_map(|bits| [2, 4, 6, 7].map(|version| (bits, version))) {
        let (mut cubin, _) = saxpy(bits);
        cubin[8] = version;
        assert_passes(SAXPY, &cubin, "gtx480");
    }
}

fn the_newest_image_that_the_device_runs_is_chosen() {
    let builds = [(PTX, 10), (ELF, 11), (ELF, 13), (PTX, 20), (ELF, 21), (ELF, 30)];
    let file = fatbin(&builds.map(|(kind, arch)| entry(kind, arch, 64, Packing::Raw, b"unread")));
    let binary = Binary::from_bytes(&file).unwrap();
    for (device, image) in [(10, 0), (11, 1), (12, 1), (13, 2), (20, 3), (21, 4)] {
        assert_eq!(binary.choose(Arch(device)), [image], "sm_{device}");
    }
}

fn each_translation_unit_is_loaded() {
    let other = fs::read(project("tests/corpus/programs/scan/sm_20.cubin")).unwrap();
    let units = [fatbin(&[entry(ELF, 20, 64, Packing::Zlib, &other)]), saxpy_fatbin(64, Packing::Raw)];
    let library = archive(&units.clone().map(|unit| OBJECT.holding(&Section::of_fatbins(unit))));
    for file in [library, OBJECT.holding(&Section::of_fatbins(units.join(&[0; 8][..])))] {
        assert_passes(SAXPY, &file, "gtx480");
        let scratch = Scratch::like(SAXPY);
        scratch.write("app", file);
        scratch.run("test case.toml --module app#1").is(0, &[]);
        scratch.run("test case.toml --module app#0").is(2, &["no kernel is named `saxpy`"]);
        scratch.run("info app --extract 0 -o first.cubin").is(0, &[]);
        assert_eq!(fs::read(scratch.path("first.cubin")).unwrap(), other);
        scratch.run("info app --extract 2 -o third.cubin").is(2, &["app: there is no image 2", "0 to 1"]);
    }
}

fn a_universal_binary_gives_its_64_bit_code() {
    let slice = |bits| Host { form: Form::MachO, bits }.holding(&Section::of_fatbins(saxpy_fatbin(bits, Packing::Raw)));
    let binary = Binary::from_bytes(&universal(&[slice(32), slice(64)])).unwrap();
    assert_eq!((binary.images().len(), binary.choose(Arch(21))), (2, vec![1]));
}

fn newer_code_gets_advice() {
    let scratch = Scratch::like(SAXPY);
    scratch.write("new", fatbin(&[(ELF, 35), (PTX, 35)].map(|(kind, arch)| entry(kind, arch, 64, Packing::Raw, b"?"))));
    let advice = ["new: it holds only machine code for sm_35 and PTX for compute_35", "-arch=sm_30"];
    scratch.run("run case.toml --module new").is(2, &advice);
    scratch.run("disasm new").is(2, &advice);
    scratch.run("info new").is(0, &advice);
    scratch.run("run case.toml --device gtx280").is(2, &["machine code for sm_20", "--device gtx480"]);
}

fn inflation_is_limited() {
    for (packing, stated, complaint) in [
        (Packing::Zlib, 1000, "limit of 1000 bytes"),
        (Packing::Lz4, 1000, "damaged"),
        (Packing::Zlib, 1 << 40, "limit of 268435456 bytes"),
        (Packing::Lz4, 1 << 40, "limit of 268435456 bytes"),
    ] {
        let mut entry = entry(ELF, 20, 64, packing, &vec![0; 1 << 20]);
        put(&mut entry, 56, 8, stated);
        let error = Binary::from_bytes(&fatbin(&[entry])).unwrap().load(Arch(20)).unwrap_err().to_string();
        assert!(error.contains(complaint), "{packing:?}: {error}");
    }
}

fn damage_never_panics() {
    let loads = |file: &[u8]| Binary::from_bytes(file).and_then(|binary| binary.inspect(0)).is_ok();
    let (cubin, pe) = (saxpy(64).0, Host { form: Form::Pe, bits: 64 });
    let files = [
        OBJECT.holding(&Section::with_old_fatbin(OBJECT, &text_cubin())),
        pe.holding(&Section::of_fatbins(saxpy_fatbin(64, Packing::Lz4))),
        saxpy_fatbin(64, Packing::Zlib),
        text_cubin(),
        cubin,
    ];
    for file in files {
        assert!(loads(&file) && !loads(&file[..file.len() / 3]));
        for place in 0..file.len() {
            let mut flipped = file.clone();
            flipped[place] ^= 1 << (place % 8);
            loads(&flipped);
            loads(&file[..place]);
        }
    }
}

fn other_files_are_named_for_what_they_are() {
    let scratch = Scratch::like(SAXPY);
    for (contents, complaint) in [
        (Vec::new(), "file: the file is empty"),
        (b"Dear reader,\n".to_vec(), "file: this is not a cubin"),
        (OBJECT.holding(&Section::with_array(b"data")), "file: it holds no GPU code"),
        (saxpy_fatbin(64, Packing::Raw)[..500].to_vec(), "is truncated: it has 500 of"),
        (saxpy(64).0[..500].to_vec(), "file: the cubin is truncated"),
        (text_cubin()[..500].to_vec(), "file: line 19, column 2: this block is never closed"),
    ] {
        scratch.write("file", contents);
        scratch.run("info file").is(2, &[complaint]);
    }
}

fn info_describes_kernels_and_symbols() {
    let scratch = Scratch::like(SAXPY);
    scratch.write("app", saxpy_fatbin(64, Packing::Lz4));
    scratch.run("info app").is(0, &["image 0: ELF cubin for sm_20, 64-bit", "lz4", "kernel saxpy"]);
    let image = scratch.run("info app --json").is(0, &[]).json_lines()[0]["images"][0].take();
    assert_eq!([&image["kind"], &image["arch"], &image["compression"]], ["elf", "sm_20", "lz4"]);
    // (int, float, const float *, float *)
    let params = [(0, 4), (4, 4), (8, 8), (16, 8)].map(|(offset, size)| json!({ "offset": offset, "size": size }));
    assert_eq!(image["kernels"][0]["params"], json!(params));
    scratch.write("data.s", ".arch sm_20\n.global _ZN3lab5totalE, 8\n.bank 2\n.constant table, 16, 32\n.texture t\n");
    scratch
        .run("info data.s")
        .is(0, &["global lab::total: 8 bytes", "constant table: 32 bytes at c[2][0x10]", "texture t"]);
}
