//! How kernels are run, as a command line or a launch file says it.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warplift_jit_runtime::{Checks, Engine, Options, Profile, SfuMode, Trace};

use crate::error::{Error, unknown};

/// The engines, by name.
pub const ENGINES: &[(&str, Engine)] = &[("auto", Engine::Auto), ("jit", Engine::Jit), ("interp", Engine::Interp)];

/// What stands in an engine's place to ask for [`Settings::compare_engines`].
pub const BOTH_ENGINES: &str = "both";

/// Every name that [`Settings::choose_engine`] takes.
pub fn engine_names() -> impl Iterator<Item = &'static str> {
    ENGINES.iter().map(|engine| engine.0).chain([BOTH_ENGINES])
}

/// The ways to compute special functions, by name.
pub const SFU_MODES: &[(&str, SfuMode)] = &[("fast", SfuMode::Fast), ("exact", SfuMode::Exact)];

/// The checks, by name.
pub const CHECKS: &[(&str, Checks)] = &[
    ("memory", Checks { memory: true, ..Checks::NONE }),
    ("race", Checks { race: true, ..Checks::NONE }),
    ("init", Checks { init: true, ..Checks::NONE }),
    ("sync", Checks { sync: true, ..Checks::NONE }),
    ("all", Checks::ALL),
    ("none", Checks::NONE),
];

/// How kernels are run. What is `None` is left to the launch file, and then to the default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// What executes kernels.
    #[serde(with = "engine")]
    pub engine: Option<Engine>,
    /// Whether each launch runs on both engines, which are compared.
    #[serde(default)]
    pub compare_engines: bool,
    /// Host threads.
    pub threads: Option<usize>,
    /// The card's name.
    pub device: Option<String>,
    /// Which bugs to look for.
    #[serde(with = "checks")]
    pub checks: Option<Checks>,
    /// How special functions are computed.
    #[serde(with = "sfu")]
    pub sfu: Option<SfuMode>,
    /// The limit for each launch.
    pub timeout: Option<Duration>,
    /// The seed by which blocks and warps are reordered.
    pub shuffle: Option<u64>,
    /// Whether to do without the disk cache.
    pub no_cache: bool,
    /// Macros for source, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Whether source is built for the debugger, even if it doesn't run under it.
    pub device_debug: bool,
    /// Folders in which source looks for headers.
    pub include_dirs: Vec<PathBuf>,
    /// The folder for listings of compiled code.
    pub dump: Option<PathBuf>,
    /// Whether to name compiled code for `perf`.
    pub perf_map: bool,
    /// Whether to report launches and times.
    pub summary: bool,
    /// Whether to report detailed counts.
    pub stats: bool,
    /// Whether to report those counts for each instruction.
    pub profile: bool,
    /// Whether to estimate each kernel's time on the card.
    pub estimate: bool,
    /// A file to add faults and findings to as JSON, or `-` for standard output.
    pub findings: Option<PathBuf>,
    /// Where to write a trace, and of what.
    pub trace: Option<Trace>,
    /// Whether launches run under the debugger.
    #[doc(hidden)]
    pub debug: bool,
}

impl Settings {
    /// These settings, with a launch file's where these say nothing.
    #[doc(hidden)]
    pub fn over(&self, file: &Settings) -> Settings {
        Settings {
            threads: self.threads.or(file.threads),
            device: self.device.clone().or_else(|| file.device.clone()),
            checks: self.checks.or(file.checks),
            sfu: self.sfu.or(file.sfu),
            timeout: self.timeout.or(file.timeout),
            ..self.clone()
        }
    }

    /// Takes an engine's name, or `both`.
    #[doc(hidden)]
    pub fn choose_engine(&mut self, name: &str) -> Result<(), Error> {
        self.compare_engines = name == BOTH_ENGINES;
        let named = ENGINES.iter().find(|engine| engine.0 == name).map(|engine| engine.1);
        self.engine = named.or(self.compare_engines.then_some(Engine::Jit));
        let names = || engine_names().collect::<Vec<_>>().join(", ");
        self.engine.map(drop).ok_or_else(|| Error::new(format!("engine must be one of {}, not `{name}`", names())))
    }

    /// The card that was asked for, if any.
    pub fn card(&self) -> Result<Option<&'static Profile>, Error> {
        self.device.as_deref().map(device_named).transpose()
    }

    /// How source is compiled.
    #[doc(hidden)]
    pub fn compile_options(&self) -> warplift_toolchain::CompileOptions {
        let mut options = warplift_toolchain::CompileOptions::default();
        options.cache = !self.no_cache;
        options.debug = self.debug || self.device_debug;
        options.defines = self.defines.clone();
        options.include_dirs = self.include_dirs.clone();
        options
    }

    /// The options of a device that runs kernels this way.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.engine = self.engine.unwrap_or_default();
        options.compare_engines = self.compare_engines;
        options.threads = self.threads.unwrap_or(0);
        options.checks = self.checks.unwrap_or_default();
        options.sfu = self.sfu.unwrap_or_default();
        options.timeout = self.timeout;
        options.shuffle = self.shuffle;
        options.cache = warplift_toolchain::cache_dir().filter(|_| !self.no_cache);
        options.dump = self.dump.clone();
        options.perf_map = self.perf_map;
        options.statistics = self.stats || self.profile;
        options.estimate = self.estimate;
        options.trace = self.trace.clone();
        options.stepping = self.debug;
        options
    }
}

/// The card with this name, or an error that lists the names.
pub fn device_named(name: &str) -> Result<&'static Profile, Error> {
    Profile::named(name).ok_or_else(|| Error::new(unknown("device", name, Profile::all().iter().map(|card| card.name))))
}

/// A time limit of so many seconds.
pub fn duration(seconds: f64) -> Result<Duration, Error> {
    /// Adding more to the present time could overflow.
    const CENTURY: f64 = 3.2e9;
    let duration = (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(CENTURY)));
    duration.ok_or_else(|| Error::new("a time limit is a positive number of seconds"))
}

/// A block's index, from `X` or `X,Y` or `X,Y,Z`.
pub fn block_index(text: &str) -> Result<[u32; 3], Error> {
    let sides = text.trim_matches(['(', ')']).split(',').map(|side| side.trim().parse().ok());
    let sides = sides.collect::<Option<Vec<u32>>>().filter(|sides| sides.len() <= 3);
    let index = sides.map(|sides| std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(0)));
    index.ok_or_else(|| Error::new(format!("`{text}` is not a block's index, such as 3 or 3,1")))
}

/// Every check that is in any of these sets.
pub fn all_of(sets: impl IntoIterator<Item = Checks>) -> Checks {
    sets.into_iter().fold(Checks::NONE, |a, b| Checks {
        memory: a.memory | b.memory,
        race: a.race | b.race,
        init: a.init | b.init,
        sync: a.sync | b.sync,
    })
}

/// Serialises an optional value of the runtime's, which knows nothing of serde, as a plainer one.
macro_rules! plain {
    ($module:ident: $value:ty => $plain:ty, $encode:expr, $decode:expr) => {
        mod $module {
            use super::*;

            pub(super) fn serialize<S: serde::Serializer>(value: &Option<$value>, to: S) -> Result<S::Ok, S::Error> {
                value.and_then::<$plain, _>($encode).serialize(to)
            }

            pub(super) fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<$value>, D::Error> {
                Ok(Option::<$plain>::deserialize(from)?.and_then($decode))
            }
        }
    };
}

plain!(engine: Engine => usize, |value| ENGINES.iter().position(|it| it.1 == value), |index| Some(ENGINES.get(index)?.1));
plain!(sfu: SfuMode => bool, |value| Some(value == SfuMode::Exact), |exact| Some(SFU_MODES[usize::from(exact)].1));
plain!(checks: Checks => [bool; 4], |it| Some([it.memory, it.race, it.init, it.sync]),
    |[memory, race, init, sync]| Some(Checks { memory, race, init, sync }));
