//! The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use crate::CompileOptions;

/// Those that allow what we don't do, or ask for what we always do.
const PERMISSIONS: [&str; 12] = [
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-strict-aliasing",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-uniform-work-group-size",
    "-cl-nv-verbose",
    "-nv-line-info",
    "-g",
];

/// Which call the options are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Compile,
    Link,
}

#[derive(Debug, Default)]
pub(super) struct Options {
    /// For clang.
    pub words: Vec<String>,
    /// The user's macros, as directives. They come after our headers, whose names they would otherwise change.
    pub macros: String,
    pub max_registers: Option<u32>,
    pub makes_library: bool,
}

impl Options {
    /// `text`, on top of `base`.
    pub fn parse(text: &str, stage: Stage, base: &CompileOptions) -> Result<Self, String> {
        let mut options = Self { max_registers: base.max_registers, ..Self::default() };
        base.defines.iter().for_each(|definition| options.define(definition));
        options.words.extend(base.flush_denormals.then(|| "-cl-denorms-are-zero".into()));
        let mut words = shlex::split(text).ok_or("the options have a quotation that doesn't end")?.into_iter();
        while let Some(word) = words.next() {
            options.take(&word, &mut words, stage)?;
        }
        Ok(options)
    }

    fn take(&mut self, word: &str, rest: &mut impl Iterator<Item = String>, stage: Stage) -> Result<(), String> {
        let mut value = |joined: &str| match joined {
            "" => rest.next().ok_or_else(|| format!("the option {word} needs a value")),
            _ => Ok(joined.to_owned()),
        };
        let (name, joined) = match word.split_at_checked(2) {
            Some((name @ ("-D" | "-U" | "-I"), joined)) => (name, joined),
            _ => word.split_once('=').unwrap_or((word, "")),
        };
        match (name, stage) {
            ("-D", Stage::Compile) => self.define(&value(joined)?),
            ("-U", Stage::Compile) => self.macros += &format!("#undef {}\n", value(joined)?),
            ("-I", Stage::Compile) => self.words.push(format!("-I{}", value(joined)?)),
            ("-cl-std", Stage::Compile) => self.define(&format!("__OPENCL_C_VERSION__={}", version(joined)?)),
            ("-cl-single-precision-constant", Stage::Compile) | ("-cl-denorms-are-zero" | "-w" | "-Werror", _) => {
                self.words.push(name.into());
            }
            ("-cl-opt-disable", Stage::Compile) => self.words.push("-O1".into()),
            ("-cl-fast-relaxed-math", _) => {
                self.words.extend(["-D__FAST_RELAXED_MATH__=1", "-mllvm", "-nvptx-prec-divf32=1"].map(Into::into));
            }
            ("-cl-nv-maxrregcount", _) => self.max_registers = Some(number(name, &value(joined)?)?),
            ("-cl-nv-opt-level", _) => self.words.push(format!("-O{}", number(name, &value(joined)?)?.clamp(1, 3))),
            ("-create-library", Stage::Link) => self.makes_library = true,
            ("-enable-link-options", Stage::Link) => {}
            _ if PERMISSIONS.contains(&word) => {}
            _ => return Err(format!("{word} is not an option of OpenCL 1.2's {}", stage.tool())),
        }
        Ok(())
    }

    fn define(&mut self, definition: &str) {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        let bare = name.split('(').next().unwrap_or(name);
        self.macros += &format!("#undef {bare}\n#define {name} {}\n", value.replace('\n', " "));
    }
}

impl Stage {
    fn tool(self) -> &'static str {
        match self {
            Self::Compile => "compiler",
            Self::Link => "linker",
        }
    }
}

fn version(standard: &str) -> Result<u32, String> {
    match standard.to_ascii_uppercase().as_str() {
        "CL1.0" => Ok(100),
        "CL1.1" => Ok(110),
        "CL1.2" => Ok(120),
        _ => Err(format!("-cl-std={standard} is not known: the device has OpenCL C 1.0 to 1.2")),
    }
}

fn number(name: &str, text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("the option {name} needs a number, not {text}"))
}
