//! nvcc's command line.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};
use warplift_loader::{Error, PointerWidth, text};

use super::request::{Language, Mode, Request};
use super::{architecture, words};

/// Past this, files of options are taken to include each other.
const MAX_OPTION_FILES: usize = 256;

type Taken = Result<(), String>;

#[derive(Clone, Copy)]
enum Action {
    Stop(Mode),
    Flag(fn(&mut Request)),
    Text(fn(&mut Request, &str) -> Taken),
    File(fn(&mut Request, PathBuf)),
    /// `true` or `false`.
    Switch(fn(&mut Request, bool)),
    /// Files or folders, which the preprocessor is given after this option.
    Search(&'static str),
    OptionsFile,
    /// Options that change nothing here, without a value and with one.
    Needless,
    NeedlessValue,
    Refused(&'static str),
}
use Action::{File, Flag, Needless, NeedlessValue, OptionsFile, Refused, Search, Stop, Switch, Text};

/// Each option's names, which may follow one dash or two. A one-letter name may be joined to its value.
#[rustfmt::skip]
const OPTIONS: &[(&str, Action)] = &[
    ("c compile", Stop(Mode::Compile)),
    ("dc device-c", Flag(|it| (it.mode, it.device.is_relocatable) = (stronger(it.mode, Mode::Compile), true))),
    ("dw device-w", Stop(Mode::Compile)),
    ("dlink device-link", Stop(Mode::DeviceLink)),
    ("link", Stop(Mode::Link)),
    ("lib", Stop(Mode::Archive)),
    ("run", Stop(Mode::Run)),
    ("cuda", Stop(Mode::HostSource)),
    ("ptx", Stop(Mode::Ptx)),
    ("cubin", Stop(Mode::Cubin)),
    ("fatbin", Stop(Mode::Fatbin)),
    ("E preprocess", Stop(Mode::Preprocess)),
    ("M generate-dependencies", Stop(Mode::Dependencies("-M"))),
    ("MM generate-nonsystem-dependencies", Stop(Mode::Dependencies("-MM"))),
    ("V version", Stop(Mode::Version)),
    ("h help", Stop(Mode::Help)),
    ("arch-ls list-gpu-arch", Stop(Mode::ListArchitectures("compute"))),
    ("code-ls list-gpu-code", Stop(Mode::ListArchitectures("sm"))),
    ("o output-file", File(|it, path| it.output = Some(path))),
    ("odir output-directory", File(|it, path| it.output_folder = Some(path))),
    ("x", Text(language)),
    ("std", Text(dialect)),
    ("optf options-file", OptionsFile),
    ("run-args", Text(|it, list| extend(&mut it.run_arguments, words::split(list, true)))),
    ("v verbose", Flag(|it| it.is_verbose = true)),
    ("dryrun", Flag(|it| (it.is_verbose, it.is_dry_run) = (true, true))),
    ("w disable-warnings", Flag(|it| it.is_quiet = true)),
    ("keep save-temps", Flag(|it| it.keeps = true)),
    ("keep-dir", File(|it, path| it.keep_folder = path)),

    ("D define-macro", Text(|it, list| macros(it, "-D", list))),
    ("U undefine-macro", Text(|it, list| macros(it, "-U", list))),
    ("I include-path", Search("-I")),
    ("isystem system-include", Search("-isystem")),
    ("include pre-include", Search("-include")),
    ("MD generate-dependencies-with-compile", Flag(|it| it.side_dependencies = Some("-MD"))),
    ("MMD generate-nonsystem-dependencies-with-compile", Flag(|it| it.side_dependencies = Some("-MMD"))),
    ("MF dependency-output", File(|it, path| it.dependency_file = Some(path))),
    ("MT dependency-target-name", File(|it, name| it.dependency_options.extend(["-MT".into(), name.into()]))),
    ("MP generate-dependency-targets", Flag(|it| it.dependency_options.push("-MP".into()))),

    ("arch gpu-architecture gpu-name code gpu-code gencode generate-code", Text(architectures)),
    ("m machine", Text(machine)),
    ("rdc relocatable-device-code", Switch(|it, on| it.device.is_relocatable = on)),
    ("G G0 device-debug", Flag(|it| it.device.is_debug = true)),
    ("lineinfo generate-line-info", Flag(|it| it.device.has_lines = true)),
    ("use_fast_math use-fast-math", Flag(|it| it.device.is_fast_math = true)),
    ("ftz", Switch(|it, on| it.device.flushes = Some(on))),
    ("fmad", Switch(|it, on| it.device.fuses = Some(on))),
    ("prec-div", Switch(|it, on| it.device.divides_exactly = Some(on))),
    ("prec-sqrt", Switch(|it, on| it.device.has_exact_roots = Some(on))),
    ("maxrregcount", Text(max_registers)),
    ("res-usage resource-usage", Flag(|it| it.device.reports_resources = true)),
    ("Xptxas ptxas-options", Text(assembler_options)),

    ("ccbin compiler-bindir", File(|it, path| it.host.compiler = Some(path))),
    ("Xcompiler compiler-options", Text(|it, list| extend(&mut it.host.options, words::split(list, true)))),
    ("O optimize", Text(|it, level| extend(&mut it.host.options, [format!("-O{level}")]))),
    ("g debug", Flag(|it| it.host.options.push("-g".into()))),
    ("pg profile", Flag(|it| it.host.options.push("-pg".into()))),
    ("shared", Flag(|it| it.host.linker_options.push("-shared".into()))),
    ("Xlinker linker-options", Text(linker_options)),
    ("Xarchive archive-options", Text(|it, list| extend(&mut it.host.archiver_options, words::split(list, true)))),
    ("L library-path", File(|it, list| it.host.library_folders.extend(paths(&list)))),
    ("l library", Text(|it, list| extend(&mut it.host.libraries, words::split(list, true)))),
    ("nodlink no-device-link", Flag(|it| it.host.skips_device_link = true)),
    ("cudart", Text(runtime)),

    ("expt-extended-lambda extended-lambda expt-relaxed-constexpr relaxed-constexpr restrict \
      Wno-deprecated-gpu-targets Wno-deprecated-declarations Wreorder Wdefault-stream-launch Wmissing-launch-bounds \
      Wext-lambda-captures-this allow-unsupported-compiler forward-unknown-to-host-compiler \
      forward-unknown-to-host-linker forward-unknown-opts extra-device-vectorization src-in-ptx source-in-ptx dlto \
      dlink-time-opt no-compress noprof dont-use-profile err-no display-error-number no-err-no \
      no-display-error-number keep-device-functions objtemp objdir-as-tempdir ewp extensible-whole-program \
      no-host-device-move-forward no-host-device-initializer-list foreign", Needless),
    ("default-stream cudadevrt t threads split-compile Werror Xcudafe Xnvlink nvlink-options Xfatbin Xcicc Xopencc \
      opencc-options diag-suppress diag-warn diag-error dopt ldir libdevice-directory target-dir target-directory \
      host-compilation compress-mode opt-info optimization-info", NeedlessValue),
    ("deviceemu device-emulation multicore", Refused("leave it out, and Warplift runs the device's own code")),
    ("gpu optix-ir ltoir", Refused("Warplift has no such intermediate form")),
    ("e entries", Refused("Warplift builds every kernel")),
    ("no-align-double", Refused("the device always aligns doubles")),
    ("clean clean-targets", Refused("remove the files yourself")),
];

/// The starts of the host compiler's own options, which are passed on to it.
const HOST_OPTIONS: [&str; 12] = [
    "-W",
    "-f",
    "-m",
    "-g",
    "-pthread",
    "-pipe",
    "-pedantic",
    "-rdynamic",
    "-static-",
    "-pie",
    "-no-pie",
    "--coverage",
];

pub(super) fn parse(arguments: Vec<OsString>) -> Result<Request, Error> {
    let from = |name| words::split(&env::var(name).unwrap_or_default(), false).into_iter().map(OsString::from);
    let mut rest: VecDeque<_> = from("NVCC_PREPEND_FLAGS").chain(arguments).chain(from("NVCC_APPEND_FLAGS")).collect();
    let (mut request, mut option_files) = (Request::default(), 0);
    while let Some(word) = rest.pop_front() {
        take(&mut request, &word, &mut rest, &mut option_files)
            .map_err(|cause| Error::Compile(format!("{}: {cause}", word.display())))?;
    }
    Ok(request)
}

/// Takes one word, and its value if it has one.
fn take(request: &mut Request, word: &OsStr, rest: &mut VecDeque<OsString>, option_files: &mut usize) -> Taken {
    let Some((action, joined)) = find(word) else { return take_unlisted(request, word) };
    let mut value = || joined.map(OsStr::to_owned).or_else(|| rest.pop_front()).ok_or("it needs a value");
    let as_text = |value: OsString| value.into_string().map_err(|_| "its value is not UTF-8");
    match action {
        Stop(mode) => request.mode = stronger(request.mode, mode),
        Flag(set) => set(request),
        Text(set) => set(request, &as_text(value()?)?)?,
        File(set) => set(request, value()?.into()),
        Switch(set) => set(request, as_text(value()?)?.parse().map_err(|_| "expected true or false")?),
        Search(option) => {
            let each = paths(value()?.as_ref()).into_iter().flat_map(|path| [option.into(), path.into()]);
            request.preprocessor.extend(each);
        }
        OptionsFile => {
            for path in paths(value()?.as_ref()).iter().rev() {
                read_options(path, option_files)?.into_iter().rev().for_each(|word| rest.push_front(word.into()));
            }
        }
        Needless => {}
        NeedlessValue => _ = value()?,
        Refused(why) => return Err(format!("this option is not supported: {why}")),
    }
    Ok(())
}

/// An option's action, and the value that the word itself holds.
fn find(word: &OsStr) -> Option<(Action, Option<&OsStr>)> {
    let named =
        |name: &[u8]| OPTIONS.iter().find(|row| row.0.split(' ').any(|it| it.as_bytes() == name)).map(|row| row.1);
    let takes_value = |action: &Action| !matches!(action, Stop(_) | Flag(_) | Needless);
    let body = word.as_bytes().strip_prefix(b"-")?;
    let mut halves = body.strip_prefix(b"-").unwrap_or(body).splitn(2, |&byte| byte == b'=');
    match (named(halves.next()?), halves.next()) {
        (Some(action), value) if value.is_none() || takes_value(&action) => {
            Some((action, value.map(OsStr::from_bytes)))
        }
        _ => {
            let (letter, value) = body.split_at_checked(if body.starts_with(b"isystem") { 7 } else { 1 })?;
            let may_join = b"DUILlOoi".contains(&letter[0]) || value.iter().all(u8::is_ascii_digit);
            named(letter).filter(|action| may_join && takes_value(action)).zip(Some(Some(OsStr::from_bytes(value))))
        }
    }
}

fn take_unlisted(request: &mut Request, word: &OsStr) -> Taken {
    let text = word.to_string_lossy();
    if text.starts_with("-Wl,") {
        request.host.linker_options.push(word.into());
    } else if HOST_OPTIONS.iter().any(|start| text.starts_with(start)) {
        request.host.options.push(text.into());
    } else if text.starts_with('-') {
        return Err("this option is unknown; -Xcompiler passes one to the host's compiler".into());
    } else if !text.is_empty() {
        request.inputs.push(word.into());
    }
    Ok(())
}

fn read_options(path: &Path, count: &mut usize) -> Result<Vec<String>, String> {
    *count += 1;
    if *count > MAX_OPTION_FILES {
        return Err(format!("there are more than {MAX_OPTION_FILES} files of options; does one include itself?"));
    }
    let contents = fs::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    Ok(words::split(&text::decode(&contents), false))
}

/// Makefiles put `-c` and `-dc` in flags that every rule uses, so they give way to any other mode.
fn stronger(earlier: Mode, later: Mode) -> Mode {
    if later == Mode::Compile && earlier != Mode::Link { earlier } else { later }
}

/// A list of paths, unless it is one path that has a comma.
fn paths(list: &Path) -> Vec<PathBuf> {
    let each = list.as_os_str().as_bytes().split(|&byte| byte == b',').filter(|path| !path.is_empty());
    if list.exists() { vec![list.to_owned()] } else { each.map(|path| OsStr::from_bytes(path).into()).collect() }
}

fn extend<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Taken {
    list.extend(items);
    Ok(())
}

fn macros(request: &mut Request, option: &str, list: &str) -> Taken {
    extend(&mut request.preprocessor, words::macros(list).iter().map(|name| format!("{option}{name}").into()))
}

fn linker_options(request: &mut Request, list: &str) -> Taken {
    let each = words::split(list, true).into_iter().flat_map(|word| ["-Xlinker".into(), word.into()]);
    extend(&mut request.host.linker_options, each)
}

fn language(request: &mut Request, name: &str) -> Taken {
    let known = [("cu", Language::Cuda), ("c", Language::C), ("c++", Language::Cxx)];
    request.language = Some(known.iter().find(|row| row.0 == name).ok_or("expected cu, c or c++")?.1);
    Ok(())
}

fn dialect(request: &mut Request, name: &str) -> Taken {
    request.dialect = Some(name.contains("++").then(|| name.to_owned()).ok_or("expected a dialect such as c++17")?);
    Ok(())
}

fn runtime(request: &mut Request, kind: &str) -> Taken {
    request.host.skips_runtime = kind == "none";
    if ["none", "shared", "static"].contains(&kind) { Ok(()) } else { Err("expected none, shared or static".into()) }
}

fn architectures(request: &mut Request, value: &str) -> Taken {
    let named = architecture::parse(value).ok_or(format!("`{value}` names no architecture, as sm_20 does"))?;
    extend(&mut request.device.architectures, named)
}

fn machine(request: &mut Request, bits: &str) -> Taken {
    request.device.pointer_width =
        Some(bits.parse().ok().and_then(PointerWidth::from_bits).ok_or("expected 32 or 64")?);
    Ok(())
}

fn max_registers(request: &mut Request, count: &str) -> Taken {
    let count = count.parse::<u32>().map_err(|_| "expected a number of registers")?;
    request.device.max_registers = (count > 0).then_some(count);
    Ok(())
}

/// Most of ptxas's options only tune speed or warnings. These are the others.
fn assembler_options(request: &mut Request, list: &str) -> Taken {
    let mut rest = words::split(list, true).into_iter();
    while let Some(word) = rest.next() {
        let word = word.trim_start_matches('-');
        let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value.to_owned())));
        let value = || joined.or_else(|| rest.next()).unwrap_or_default();
        match name {
            "v" | "verbose" => request.device.reports_resources = true,
            "O0" | "O1" | "O2" | "O3" => request.device.assembler_level = name[1..].parse().ok(),
            "O" | "opt-level" => request.device.assembler_level = value().parse().ok(),
            "maxrregcount" => max_registers(request, &value())?,
            "fmad" => request.device.fuses = Some(value() != "false"),
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn help() -> String {
    let mut text = "Usage: nvcc [OPTION]... FILE...\n\nThis is Warplift's nvcc. These options mean what they do to \
                    NVIDIA's, and docs/programs.md has the differences.\n\n"
        .to_owned();
    for (names, _) in OPTIONS.iter().filter(|row| !matches!(row.1, Needless | NeedlessValue | Refused(_))) {
        let dashed =
            names.split(' ').enumerate().map(|(at, name)| format!("{}{name}", if at == 0 { "-" } else { "--" }));
        text += &format!("  {}\n", dashed.collect::<Vec<_>>().join(", "));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Request, Error> {
        parse(words::split(line, false).into_iter().map(Into::into).collect())
    }

    #[test]
    fn values_may_be_joined_separate_or_after_an_equals_sign() {
        let line = "-DA=1 -D B -Ia,b -isystem=c -lm -link -lineinfo -L/x -O3 -m64 -march=native --maxrregcount 32 \
                    -Xptxas=-v,-dlcm=cg -odir d -oapp -t0 -Xcompiler '-Wall -fPIC' -dlink -dc a.cu";
        let request = parsed(line).unwrap();
        assert_eq!(request.preprocessor, ["-DA=1", "-DB", "-I", "a", "-I", "b", "-isystem", "c"]);
        assert_eq!(request.host.options, ["-O3", "-march=native", "-Wall", "-fPIC"]);
        assert_eq!((request.host.libraries, request.device.max_registers), (vec!["m".into()], Some(32)));
        assert_eq!((request.mode, request.output), (Mode::DeviceLink, Some("app".into())));
        assert!(request.device.reports_resources && request.device.has_lines && request.device.is_relocatable);
        assert_eq!(request.inputs, [Path::new("a.cu")]);
    }

    #[test]
    fn a_mistake_names_its_option() {
        for (line, said) in [
            ("-deviceemu", "-deviceemu: this option is not supported"),
            ("--bogus", "--bogus: this option is unknown"),
            ("a.cu -o", "-o: it needs a value"),
            ("-rdc=yes", "-rdc=yes: expected true or false"),
            ("-arch gfx900", "-arch: `gfx900` names no architecture"),
        ] {
            let error = parsed(line).unwrap_err().to_string();
            assert!(error.starts_with(said), "{error}");
        }
    }
}
