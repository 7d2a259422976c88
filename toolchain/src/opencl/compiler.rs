//! Runs clang on OpenCL C, and finishes its PTX.

use super::options::Options;
use super::{LAUNCH_SYMBOL, Signature, builtins};
use crate::cache::Key;
use crate::job::{self, Job};
use crate::{CompileOptions, find, headers, rotations};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use warplift_loader::{Error, PointerWidth, text};

/// The extensions that the language has.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_3d_image_writes",
    "cl_nv_pragma_unroll",
    "cl_nv_compiler_options",
];

#[rustfmt::skip]
const LANGUAGE: [&str; 15] = [
    "-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-cl-kernel-arg-info", "-march=sm_20", "-O3", "-ferror-limit=20",
    // Contraction within an expression is written into the PTX, so the assembler's version can't change a rounding.
    "-ffp-contract=on",
    "-fno-builtin", "-fno-math-errno", "-fno-strict-aliasing", "-fno-vectorize", "-fno-slp-vectorize", "-iquote.",
];
/// Printing the module on its way to PTX gives the kernels' metadata without a second run.
const TO_PTX: [&str; 3] = ["-S", "-mllvm", "-print-before=nvptx-assign-valid-global-names"];
const MODULE_HEADING: &str = "*** IR Dump";
const TO_OBJECT: [&str; 4] = ["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];

const PRELUDE: &str =
    "#include <warplift/opencl/common.h>\n#include <built_ins.h>\n#include <warplift/opencl/keywords.h>\n";
/// Ends our headers, and starts the user's source.
const MARK: &str = "#pragma clang diagnostic push\n";

/// A program's or a header's text.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What messages, source lines and `#include` call it.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a [u8],
}

/// What clang is to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Ptx,
    Object,
}

/// PTX or bitcode, and the warnings.
#[derive(Serialize, Deserialize)]
pub(super) struct Made {
    pub code: Vec<u8>,
    pub log: String,
}

pub(super) struct Compiler<'a> {
    clang: PathBuf,
    libclc: Option<PathBuf>,
    /// Where `#include` and `-I` start.
    folder: &'a Path,
    options: &'a Options,
    base: &'a CompileOptions,
    words: Vec<OsString>,
}

impl<'a> Compiler<'a> {
    pub fn new(folder: &'a Path, options: &'a Options, base: &'a CompileOptions) -> Result<Self, Error> {
        let needs = |missing| Error::MissingTool(format!("this is OpenCL source, and {missing}"));
        let clang = find::clang().map_err(needs)?;
        let libclc = find::libclc(Some(&clang), base.pointer_width).map_err(needs)?;
        let target = if base.pointer_width == PointerWidth::Bits64 { "nvptx64--nvidiacl" } else { "nvptx--nvidiacl" };
        let extensions = format!("-cl-ext=-all,+{}", EXTENSIONS.join(",+"));
        let mut words: Vec<OsString> =
            LANGUAGE.iter().chain(&["-target", target, "-Xclang", &extensions]).map(Into::into).collect();
        words.extend(job::LINE_WORDS.iter().filter(|_| base.lines).map(Into::into));
        words.extend(job::assembler_words().iter().map(Into::into));
        words.extend(options.words.iter().map(Into::into));
        words.extend(debug_words(base.pointer_width).iter().filter(|_| base.debug).map(Into::into));
        for folder in &base.include_dirs {
            words.extend(["-I".into(), std::path::absolute(folder)?.into()]);
        }
        if let Some(libclc) = &libclc {
            words.push("-D__WARPLIFT_LIBCLC__".into());
            words.extend(job::library_words(libclc));
        }
        Ok(Self { clang, libclc, folder, options, base, words })
    }

    fn key(&self, goal: Goal) -> Key {
        let key = Key::default().with_tool(&self.clang).with(headers::digest());
        let key = self.libclc.iter().fold(key, |key, library| key.with_tool(library));
        key.with(format!("{goal:?} {:?} {:?}", self.words, self.options))
    }

    fn cached(&self, key: Key, make: impl FnOnce() -> Result<Made, Error>) -> Result<Made, Error> {
        let damaged = |cause: postcard::Error| Error::Malformed(format!("a kept build is damaged: {cause}"));
        let kept = key.get_or_make(self.base.cache, || postcard::to_stdvec(&make()?).map_err(damaged))?;
        postcard::from_bytes(&kept).map_err(damaged)
    }

    pub fn compile(&self, source: Source, headers: &[Source], goal: Goal) -> Result<Made, Error> {
        let plain = text::decode(source.text);
        let key = self.key(goal).with(source.name).with(source.text);
        let finish = |job: Job, expanded: &str| {
            job.write("built_ins.h", builtins::definitions(expanded))?;
            self.run(job, goal)
        };
        let preprocess = || {
            let job = self.prepare(source, headers)?;
            let expanded = job.preprocess(&self.base.roots)?;
            Ok::<_, Error>((job, expanded.split_once(MARK).map_or(expanded.as_str(), |(_, own)| own).to_owned()))
        };
        if may_include(&plain) {
            // Only the preprocessor can tell what the result depends on.
            let (job, expanded) = preprocess()?;
            self.cached(key.with(&expanded), || finish(job, &expanded))
        } else if may_hide_calls(&plain) || !self.options.macros.is_empty() {
            self.cached(key, || preprocess().and_then(|(job, expanded)| finish(job, &expanded)))
        } else {
            self.cached(key, || finish(self.prepare(source, headers)?, &plain))
        }
    }

    /// Writes the source, after what it needs of ours, and the headers.
    fn prepare(&self, source: Source, headers: &[Source]) -> Result<Job, Error> {
        let mut job = Job::new(&self.clang, self.folder, self.words.clone())?;
        for (name, text) in headers::HEADERS.iter().filter(|(name, _)| builtins::is_needed(name)) {
            job.write(name, text)?;
        }
        job.write("built_ins.h", "")?;
        job.write("prelude.h", PRELUDE)?;
        // The first header of a name wins.
        for header in headers.iter().rev() {
            if !Path::new(header.name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return Err(Error::Compile(format!("the header's name {} must not leave its folder", header.name)));
            }
            job.write(Path::new("given").join(header.name), header.text)?;
        }
        let head = format!("#include <prelude.h>\n{MARK}{}#line 1 {:?}\n", self.options.macros, source.name);
        let text = source.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source.text);
        let main = job.write("given/__source.cl", [head.as_bytes(), text].concat())?;
        job.words.splice(..0, ["-I".into(), job.scratch().join("given").into()]);
        job.words.extend(["-I.".into(), main.into()]);
        Ok(job)
    }

    pub fn link(&self, objects: &[Vec<u8>]) -> Result<Made, Error> {
        self.cached(objects.iter().fold(self.key(Goal::Ptx), Key::with), || {
            let mut job = Job::new(&self.clang, self.folder, self.words.clone())?;
            for (index, object) in objects.iter().enumerate() {
                let path = job.write(format!("object{}", index + 1), object)?;
                job.words.extend(["-Xclang".into(), "-mlink-bitcode-file".into(), "-Xclang".into(), path.into()]);
            }
            let empty = job.write("linked.cl", "")?;
            job.words.push(empty.into());
            self.run(job, Goal::Ptx)
        })
    }

    fn run(&self, mut job: Job, goal: Goal) -> Result<Made, Error> {
        if goal == Goal::Object {
            return job.run(&TO_OBJECT).map(|output| Made { code: output.file, log: output.printed });
        }
        let mut output = to_ptx(&job, &[])?;
        let kernels = Signature::all_in_llvm(&output.printed);
        if ["call spir_kernel ", "call ptx_kernel "].iter().any(|call| output.printed.contains(call)) {
            // Only the optimiser inlines a kernel.
            job.words.retain(|word| !debug_words(self.base.pointer_width).iter().any(|it| word == it));
            output = to_ptx(&job, &kernels)?;
        }
        let ptx = finish(&job.text(&output.file), &kernels, self.options.max_registers);
        Ok(Made { code: ptx.into(), log: messages(&output.printed) })
    }
}

/// For libclc's target, LLVM casts `__local` arguments to global memory, and only its optimiser undoes that.
fn debug_words(width: PointerWidth) -> [&'static str; 3] {
    ["-O0", "-g", if width == PointerWidth::Bits64 { "--target=nvptx64--nvcl" } else { "--target=nvptx--nvcl" }]
}

/// PTX can't call a kernel, and clang inlines none unless it is named.
fn to_ptx(job: &Job, inlined: &[Signature]) -> Result<job::Output, Error> {
    let force = |Signature { name, .. }: &Signature| {
        [format!("-force-remove-attribute={name}:noinline"), format!("-force-attribute={name}:alwaysinline")]
    };
    let forced = inlined.iter().flat_map(force).flat_map(|word| ["-mllvm".into(), word]);
    job.run(&TO_PTX.map(String::from).into_iter().chain(forced).collect::<Vec<_>>()).map_err(|error| match error {
        Error::Compile(printed) => Error::Compile(messages(&printed)),
        other => other,
    })
}

/// Whether the source may name another file. A backslash or its trigraph can part a word.
fn may_include(source: &str) -> bool {
    let joined = source.replace(|c: char| c == '\\' || c.is_whitespace(), "");
    ["include", "import", "embed", "??/"].iter().any(|word| joined.contains(word))
}

fn may_hide_calls(source: &str) -> bool {
    let has_directive = source.split('#').skip(1).any(|rest| !rest.trim_start().starts_with("pragma"));
    has_directive || ["%:", "??", "\\\n", "\\\r"].iter().any(|sign| source.contains(sign))
}

/// What clang printed, without the module.
fn messages(printed: &str) -> String {
    let (before, after) = printed.split_once(MODULE_HEADING).unwrap_or((printed, ""));
    let is_message = |line: &&str| !line.starts_with(['@', '!']) && line.contains("error: ");
    let lines = before.trim_end_matches([';', ' ']).lines().chain(after.lines().filter(is_message));
    lines.collect::<Vec<_>>().join("\n")
}

/// A pointer to constants may be an argument, which is an address in global memory, so all constants go there.
pub(super) fn constants_as_global(ptx: &str) -> String {
    let moved = |line: &str| match line.contains(LAUNCH_SYMBOL) {
        true => line.to_owned(),
        false => line.replace(".const ", ".global ").replace("ld.const.", "ld.global."),
    };
    ptx.split_inclusive('\n').map(moved).collect()
}

/// LLVM declares the `__local` variable `k.tile` as `k_$_tile`, but keeps the first name in its debugging data.
fn with_valid_debug_names(ptx: &str) -> String {
    let mended = |line: &str| match line.split_once(' ') {
        Some((ty @ (".b32" | ".b64"), name)) if !name.starts_with('.') => format!("{ty} {}", name.replace('.', "_$_")),
        _ => line.to_owned(),
    };
    ptx.split_inclusive('\n').map(mended).collect()
}

/// Adds what clang leaves out: the launch's variable, the kernels' limits, and their signatures.
fn finish(ptx: &str, kernels: &[Signature], max_registers: Option<u32>) -> String {
    let mut ptx = with_valid_debug_names(&constants_as_global(&rotations::masked(ptx)));
    if ptx.contains(LAUNCH_SYMBOL)
        && let Some(end) = find_after(&ptx, ".address_size", "\n")
    {
        ptx.insert_str(end, &format!("\n\n.const .align 4 .b8 {LAUNCH_SYMBOL}[64];"));
    }
    for kernel in kernels {
        let shape = kernel.required_size.map(|[x, y, z]| format!("\n.reqntid {x}, {y}, {z}"));
        let limits = shape.into_iter().chain(max_registers.map(|count| format!("\n.maxnreg {count}")));
        if let Some(end) = find_after(&ptx, &format!(".entry {}(", kernel.name), "\n{") {
            ptx.insert_str(end, &limits.collect::<String>());
        }
        ptx += &kernel.comment();
    }
    ptx
}

/// Where `wanted` is, after the last `earlier`.
fn find_after(text: &str, earlier: &str, wanted: &str) -> Option<usize> {
    let start = text.rfind(earlier)?;
    Some(start + text[start..].find(wanted)?)
}
