//! CUDA C++ to PTX.

use crate::cache::Key;
use crate::job::{self, Job};
use crate::{CompileOptions, find, headers, rotations};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use warplift_loader::{Error, PointerWidth, text};

/// Compiles the file at `path`, whose contents are `source`.
pub(crate) fn compile(path: &Path, source: &[u8], options: &CompileOptions) -> Result<String, Error> {
    let clang = find::clang().map_err(|missing| Error::MissingTool(format!("this is CUDA source, and {missing}")))?;
    let library = find::libdevice().map_err(Error::MissingTool)?;
    let mut words: Vec<OsString> = language_words(library.is_some(), options).into_iter().map(Into::into).collect();
    words.extend(library.iter().flat_map(|library| job::library_words(library)));
    words.extend(options.defines.iter().map(|define| format!("-D{define}").into()));
    for folder in &options.include_dirs {
        words.extend(["-I".into(), std::path::absolute(folder)?.into()]);
    }
    let path = std::path::absolute(path)?;
    let name = Path::new(path.file_name().unwrap_or_default());
    let looks_like_option = name.to_string_lossy().starts_with(['-', '@']);
    words.push(if looks_like_option { Path::new(".").join(name) } else { name.to_owned() }.into());
    let mut key = Key::default().with_tool(&clang).with(format!("{words:?}")).with(source).with(headers::digest());
    key = library.iter().fold(key, |key, library| key.with_tool(library));
    let job = Job::new(&clang, path.parent().unwrap_or(&path), words)?;
    headers::write(job.scratch())?;
    // Any directive may bring in another file, and only the preprocessor can tell which.
    if job::has_directive(source) {
        key = key.with(job.preprocess(&options.roots).map_err(job::refusal)?);
    }
    let make = || Ok(job.text(&job.run(&["-S"]).map_err(job::refusal)?.file).into());
    let ptx = rotations::masked(&text::decode(&key.get_or_make(options.cache, make)?));
    // Unoptimised code passes references through memory, where the assembler can't follow them.
    if options.debug && (ptx.contains(".texref") || ptx.contains(".surfref")) {
        return compile(&path, source, &CompileOptions { debug: false, ..options.clone() });
    }
    Ok(ptx)
}

/// PTX that defines the functions of libdevice which `units` declare, if there are any.
pub(crate) fn libdevice_for(units: &[&str], width: PointerWidth, cache: bool) -> Result<Option<String>, Error> {
    let declarations = units.iter().flat_map(|ptx| ptx.split(".extern .func").skip(1));
    let words = declarations
        .flat_map(|rest| rest.split(';').take(1))
        .flat_map(|it| it.split([' ', '\t', '\r', '\n', '(', ')']));
    let is_name = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let names: BTreeSet<&str> =
        words.filter(|word| word.starts_with("__nv_") && !word.contains("_param_")).filter(is_name).collect();
    let Some(first) = names.first() else { return Ok(None) };
    let clang = find::clang().map_err(|missing| Error::MissingTool(format!("the PTX calls {first}, and {missing}")))?;
    // Taking a function's address gives it a body.
    let keep =
        |name| format!("static __device__ __attribute__((used)) void *keep{name}() {{ return (void *){name}; }}\n");
    let source = format!("#include <warplift/libdevice.h>\n{}", names.iter().map(keep).collect::<String>());
    let options = CompileOptions { pointer_width: width, lines: false, ..CompileOptions::default() };
    let key = Key::default().with_tool(&clang).with(headers::digest()).with(&source).with([width.bits() as u8]);
    let ptx = key.get_or_make(cache, || {
        let mut job =
            Job::new(&clang, Path::new("."), language_words(false, &options).into_iter().map(Into::into).collect())?;
        headers::write(job.scratch())?;
        let file = job.write("libdevice.cu", &source)?;
        job.words.push(file.into());
        Ok(job.run(&["-S"])?.file)
    })?;
    Ok(Some(text::decode(&ptx).into_owned()))
}

fn language_words(has_library: bool, options: &CompileOptions) -> Vec<&'static str> {
    let is_64 = options.pointer_width == PointerWidth::Bits64;
    // Contraction within an expression is written into the PTX, so the assembler's version can't change a rounding.
    let mut words = vec!["-O3", "-ffp-contract=on", "-ferror-limit=5", "-w"];
    words.extend([
        "-x",
        "cuda",
        "-std=c++17",
        "--cuda-device-only",
        "--cuda-gpu-arch=sm_20",
        "-nocudainc",
        "-nocudalib",
    ]);
    // An installed toolkit would only make clang refuse Fermi, or ask for that toolkit's launch calls.
    words.extend(["--cuda-path=<none>", "--no-cuda-version-check", "-Wno-register", "-Wno-c++11-narrowing"]);
    words.extend([if is_64 { "-m64" } else { "-m32" }, "-include", "warplift_cuda.h"]);
    words.extend(has_library.then_some("-D__WARPLIFT_LIBDEVICE__"));
    words.extend(options.flush_denormals.then_some("-fgpu-flush-denormals-to-zero"));
    words.extend(job::assembler_words());
    if options.lines {
        words.extend(job::LINE_WORDS);
    }
    words.extend(options.debug.then_some(["-O0", "-g"]).into_iter().flatten());
    words
}
