//! The steps of each mode.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use warplift_loader::{Error, PointerWidth, text};

use super::cuda::Source;
use super::device_code::{self, Cubin, Fatbin};
use super::device_link::Units;
use super::job::{self, Job, in_file};
use super::request::{Language, Mode};
use super::{Ending, architecture, host, words};

#[derive(Clone, Copy)]
struct Input<'a> {
    path: &'a Path,
    language: Language,
}

pub(super) fn run(job: &Job) -> Result<Ending, Error> {
    let request = job.request;
    describe_toolkit(job);
    if request.is_dry_run {
        return Ok(Ending::Done);
    }
    let inputs = inputs(job)?;
    if inputs.iter().any(|input| input.language == Language::Cuda) {
        job.warn(&architecture::note(&request.device.architectures).unwrap_or_default());
    }
    let mut sources = inputs.iter().copied().filter(|input| input.language != Language::Linkable);
    match request.mode {
        Mode::Preprocess | Mode::Dependencies(_) => return preprocess(job, sources),
        Mode::Ptx | Mode::Cubin | Mode::Fatbin => sources.try_for_each(|input| write_device_code(job, input))?,
        Mode::Compile => sources.try_for_each(|input| compile(job, input, &request.output_for(input.path, "o")))?,
        Mode::HostSource => sources.try_for_each(|input| write_host_source(job, input))?,
        Mode::Archive => host::archive(job, &objects(job, &inputs)?, &request.output_or("a.a".as_ref()))?,
        Mode::DeviceLink => {
            Units::find(job, &objects(job, &inputs)?)?.link(job, &request.output_or("a_dlink.o".as_ref()))?
        }
        _ => link(job, &request.output_or("a.out".as_ref()))?,
    }
    if request.mode != Mode::Run {
        return Ok(Ending::Done);
    }
    let mut program = Command::new(Path::new(".").join(request.output_or("a.out".as_ref())));
    program.args(&request.run_arguments);
    Ok(Ending::Run(program))
}

/// The lines of `-v` from which CMake learns where things are.
fn describe_toolkit(job: &Job) {
    let root = job.toolkit.root().display();
    job.trace(&format!("TOP={root}"));
    job.trace(&format!("NVVMIR_LIBRARY_DIR={root}/nvvm/libdevice"));
    job.trace(&format!("PATH={}", env::var_os("PATH").unwrap_or_default().display()));
    job.trace(&format!("INCLUDES={}", words::quote(&format!("-I{}", job.toolkit.include().display()))));
    job.trace(&format!("LIBRARIES={}", words::quote(&host::library_option(job))));
}

fn inputs<'a>(job: &Job<'a>) -> Result<Vec<Input<'a>>, Error> {
    let (request, refuse) = (job.request, |why: &str| Error::Compile(why.into()));
    let input = |path: &'a PathBuf| {
        let unknown = || refuse("nvcc takes .cu, .c, .cpp and .ptx files, objects and libraries; -x names a language");
        let language = request.language_of(path).ok_or_else(unknown).map_err(in_file(path))?;
        let file = path.canonicalize().map_err(in_file(path))?;
        if request.output.as_ref().is_some_and(|output| output.canonicalize().is_ok_and(|output| output == file)) {
            return Err(in_file(path)(refuse("the output would replace this input")));
        }
        Ok(Input { path, language })
    };
    let inputs: Vec<_> = request.inputs.iter().map(input).collect::<Result<_, _>>()?;
    let is_device_only = matches!(request.mode, Mode::Ptx | Mode::Cubin | Mode::Fatbin);
    let sources = inputs.iter().filter(|input| input.language != Language::Linkable).count();
    if inputs.is_empty() {
        Err(refuse("there are no input files"))
    } else if (is_device_only || request.mode == Mode::Compile) && request.output.is_some() && sources > 1 {
        Err(refuse("-o names one file, and each of the sources makes its own"))
    } else if request.device.pointer_width == Some(PointerWidth::Bits32) && !is_device_only {
        Err(refuse("-m32 goes only with -ptx, -cubin or -fatbin, since Warplift's runtime has 64 bits"))
    } else {
        Ok(inputs)
    }
}

/// Builds a program or a shared library from all the inputs.
pub(super) fn link(job: &Job, output: &Path) -> Result<(), Error> {
    let mut objects = objects(job, &inputs(job)?)?;
    let units = Units::find(job, &objects)?;
    if !units.is_empty() && !job.request.host.skips_device_link {
        let linked = job.scratch("linked.o");
        units.link(job, &linked)?;
        objects.push(linked);
    }
    host::link(job, &objects, output)
}

/// Each input as something that the linker takes.
fn objects(job: &Job, inputs: &[Input]) -> Result<Vec<PathBuf>, Error> {
    let object = |input: &Input| match input.language {
        Language::Linkable => Ok(input.path.to_owned()),
        _ => {
            let object = job.scratch(input.path.with_extension("o").file_name().unwrap_or_default());
            compile(job, *input, &object).map(|()| object)
        }
    };
    inputs.iter().map(object).collect()
}

fn compile(job: &Job, Input { path, language }: Input, output: &Path) -> Result<(), Error> {
    let dependencies = side_dependencies(job);
    match language {
        Language::Cuda => compile_cuda(job, path, output, &dependencies),
        Language::Ptx => Err(in_file(path)(Error::Compile("PTX goes only with -cubin or -fatbin".into()))),
        _ => {
            let mut command = host::command(job, path, language)?;
            job.run(command.args(dependencies).arg("-c").arg("-o").arg(output), &failure(path))
        }
    }
}

fn compile_cuda(job: &Job, path: &Path, output: &Path, host_options: &[OsString]) -> Result<(), Error> {
    let (mut source, device) = (Source::new(job, path)?, &job.request.device);
    let arch = architecture::choose(&device.architectures);
    let ptx = source.compile_for_device(arch, true)?;
    let fatbin = match device.is_relocatable {
        true => Fatbin::new(job).with_ptx(&ptx, arch, "").finish(),
        false => Fatbin::for_every_card(job, &assemble(job, path, &ptx)?, &ptx),
    };
    source.compile_for_host(&fatbin, output, host_options)
}

/// `-cuda`. The C++ is only a wrapper around the host's assembly.
fn write_host_source(job: &Job, Input { path, .. }: Input) -> Result<(), Error> {
    let assembly = job.scratch("s");
    compile_cuda(job, path, &assembly, &["-S", "-fno-addrsig", "-g0"].map(Into::into))?;
    let source = [&b"__asm__(R\"warplift("[..], &fs::read(assembly)?, b")warplift\");\n"].concat();
    job::write(&job.request.output_for(path, "cu.cpp.ii"), &source, job::PLAIN)
}

fn failure(path: &Path) -> String {
    format!("{} can't be compiled", path.display())
}

/// The options for `-MD`, which GCC and clang share with nvcc.
fn side_dependencies(job: &Job) -> Vec<OsString> {
    let request = job.request;
    let Some(option) = request.side_dependencies else { return Vec::new() };
    let file = request.dependency_file.iter().flat_map(|path| ["-MF".into(), path.into()]);
    [option.into()].into_iter().chain(file).chain(request.dependency_options.iter().cloned()).collect()
}

fn assemble(job: &Job, source: &Path, ptx: &str) -> Result<Cubin, Error> {
    let request = job.request;
    let keep = |extension, contents: &[u8]| {
        let path = request.keep_folder.join(source.file_name().unwrap_or_default()).with_extension(extension);
        let is_input = request.language_of(source) == Some(Language::Ptx);
        if request.keeps && !is_input { job::write(&path, contents, job::PLAIN) } else { Ok(()) }
    };
    keep("ptx", ptx.as_bytes())?;
    let cubin = device_code::assemble(job, &[ptx], architecture::choose(&request.device.architectures))?;
    keep("cubin", &cubin.bytes).map(|()| cubin)
}

fn write_device_code(job: &Job, Input { path, language }: Input) -> Result<(), Error> {
    let request = job.request;
    let ptx = match language {
        Language::Cuda => {
            let has_lines = request.device.has_lines || request.mode != Mode::Ptx;
            Source::new(job, path)?
                .compile_for_device(architecture::choose(&request.device.architectures), has_lines)?
        }
        Language::Ptx if request.mode != Mode::Ptx => {
            text::decode(&fs::read(path).map_err(in_file(path))?).into_owned()
        }
        _ => return Err(in_file(path)(Error::Compile("this is not CUDA source; `-x cu` makes it so".into()))),
    };
    let (extension, contents) = match request.mode {
        Mode::Ptx => ("ptx", ptx.into_bytes()),
        Mode::Cubin => ("cubin", assemble(job, path, &ptx)?.bytes),
        _ => ("fatbin", Fatbin::for_every_card(job, &assemble(job, path, &ptx)?, &ptx)),
    };
    let output = request.output_for(path, extension);
    if let (Some(option), Language::Cuda) = (request.side_dependencies, language) {
        let mut command = Source::new(job, path)?.host_command()?;
        command.arg(option.trim_end_matches('D')).arg("-MQ").arg(&output).args(&request.dependency_options);
        let file = request.dependency_file.clone().unwrap_or_else(|| output.with_extension("d"));
        job.run(command.arg("-o").arg(file), &failure(path))?;
    }
    job::write(&output, &contents, job::PLAIN)
}

/// `-E` and `-M`.
fn preprocess<'a>(job: &Job, sources: impl Iterator<Item = Input<'a>>) -> Result<Ending, Error> {
    let (request, mut text) = (job.request, Vec::new());
    for Input { path, language } in sources {
        let mut command = match language {
            Language::Cuda => Source::new(job, path)?.host_command()?,
            _ => host::command(job, path, language)?,
        };
        if let Mode::Dependencies(option) = request.mode {
            command.arg(option).args(&request.dependency_options);
            if !request.dependency_options.contains(&"-MT".into()) {
                let object = Path::new(path.file_name().unwrap_or_default()).with_extension("o");
                command.arg("-MQ").arg(request.output_folder.clone().unwrap_or_default().join(object));
            }
        }
        let output = job.scratch("text");
        job.run(command.arg("-E").arg("-o").arg(&output), &failure(path))?;
        text.extend(fs::read(output)?);
    }
    match request.dependency_file.as_ref().or(request.output.as_ref()) {
        Some(path) => job::write(path, &text, job::PLAIN).map(|()| Ending::Done),
        None => Ok(Ending::Print(text)),
    }
}
