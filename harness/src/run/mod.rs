//! Running a launch file with one build.

pub(crate) mod expect;
pub(crate) mod memory;
mod modules;
mod opencl;
mod read;
mod results;
mod scope;
mod script;
mod texture;
mod types;

use std::cell::{RefCell, RefMut};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use warplift_driver::debug::Debugger;
use warplift_jit_runtime::{
    self as runtime, Device, Fault, FaultKind, Kernel, Launch, Limit, PrintFn, ProgressFn, Totals,
};

use crate::array::Element;
use crate::case::{Build, Case};
use crate::error::{At, Blame, Error, Place, Problem};
use crate::settings::Settings;
use memory::Region;
use modules::Modules;
use scope::Scope;
use script::{Call, Op};

/// How the caller watches a run, and stops it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Hooks {
    /// Once this is set, the run stops with [`FaultKind::Interrupted`].
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Told how long launches are doing.
    pub progress: Option<ProgressFn>,
    /// Given what kernels print. Without it, the device keeps that.
    pub print: Option<PrintFn>,
    /// The longest that the whole run may take.
    pub time_limit: Option<Duration>,
}

impl Hooks {
    pub(crate) fn interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(std::sync::atomic::Ordering::Relaxed))
    }
}

/// Why a run ended before its last launch did.
#[derive(Debug)]
#[non_exhaustive]
pub enum Stop {
    /// The launch file asks for something that can't be done.
    Error(Error),
    /// A kernel faulted, or ran past its own time limit.
    Fault(Box<Fault>),
    /// The run passed [`Hooks::time_limit`], perhaps inside a launch.
    Overtime(Duration, Option<Box<Fault>>),
    /// [`Hooks::interrupt`] was set, perhaps inside a launch.
    Interrupted(Option<Box<Fault>>),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => write!(f, "{error}"),
            Self::Fault(fault) | Self::Interrupted(Some(fault)) => write!(f, "{fault}"),
            Self::Interrupted(None) => write!(f, "interrupted"),
            Self::Overtime(limit, fault) => {
                write!(
                    f,
                    "the case ran past its limit of {} seconds, which --case-timeout changes",
                    limit.as_secs_f64()
                )?;
                fault.iter().try_for_each(|fault| write!(f, "\n{fault}"))
            }
        }
    }
}

impl std::error::Error for Stop {}

/// A launch file on a device of its own, with one build loaded.
pub struct Run<'a> {
    scope: Scope<'a>,
    device: RefCell<Device>,
    settings: Settings,
    hooks: Hooks,
    ops: Vec<Op>,
    warnings: Vec<String>,
    next: usize,
    started: Instant,
}

impl<'a> Run<'a> {
    /// Loads the build, allocates the buffers and resolves every name. `settings` win over the launch file's.
    pub fn new(case: &'a Case, build: &Build, settings: &Settings, hooks: &Hooks) -> Result<Self, Error> {
        let (settings, started) = (settings.over(&case.plan.settings), Instant::now());
        let (card, modules) = read::read(case, build, &settings)?;
        let mut options = settings.options();
        (options.interrupt, options.progress, options.print) =
            (hooks.interrupt.clone(), hooks.progress.clone(), hooks.print.clone());
        options.sources = read::source_folders(case, build);
        let refused = |error| Error::in_file(case.path(), format!("{build}: {error}"));
        let mut device = Device::new(card, options).map_err(refused)?;
        let buffers = scope::allocate(case, &mut device).map_err(|problem| case.locate(problem))?;
        let mut scope =
            Scope { case, modules: Modules::load(&mut device, modules, &case.plan.pins).map_err(refused)?, buffers };
        let (ops, warnings) = script::compile(&mut scope, &mut device).map_err(|problem| case.locate(problem))?;
        Ok(Self {
            scope,
            device: RefCell::new(device),
            settings,
            hooks: hooks.clone(),
            ops,
            warnings,
            next: 0,
            started,
        })
    }

    /// What is odd in the launch file, though it can run.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The device.
    pub fn device(&self) -> RefMut<'_, Device> {
        self.device.borrow_mut()
    }

    /// Launches and times so far.
    pub fn totals(&self) -> Totals {
        self.device().totals()
    }

    /// What `--stats`, `--profile` and `--estimate` print.
    pub fn counts(&self) -> String {
        crate::report::counts(&mut self.device(), &self.settings)
    }

    /// Runs every launch that is left.
    pub fn finish(&mut self) -> Result<(), Stop> {
        while self.step()?.is_some() {}
        Ok(())
    }

    /// Runs the next launch, and gives its kernel and how the launch file names that. Gives `None` at the end.
    pub(crate) fn step(&mut self) -> Result<Option<(Kernel, At<String>)>, Stop> {
        let Some(call) = self.advance().map_err(|problem| self.refuse(problem))? else { return Ok(None) };
        self.launch(&call)?;
        Ok(Some((call.kernel, call.name)))
    }

    /// Does all that comes before the next launch, and hands that over for the caller to run on [`Run::device`].
    pub fn next_launch(&mut self) -> Result<Option<(Kernel, Launch)>, Error> {
        let call = self.advance().map_err(|problem| self.scope.case.locate(problem))?;
        Ok(call.map(|call| (call.kernel, call.launch)))
    }

    /// Runs the launches that are left under a debugger, until that is told to leave them.
    pub(crate) fn debug(&mut self, debugger: &mut Debugger) -> Result<(), Stop> {
        while let Some(call) = self.advance().map_err(|problem| self.refuse(problem))? {
            let launched = debugger.launch(self.device.get_mut(), &call.kernel, &call.launch);
            launched.map_err(|error| match error {
                runtime::Error::Fault(fault) => Stop::Fault(fault),
                error => self.refuse(blamed(&error, &call).problem(error)),
            })?;
            if debugger.is_leaving() {
                break;
            }
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<Option<Call>, Problem> {
        let device = self.device.get_mut();
        while let Some(op) = self.ops.get_mut(self.next) {
            self.next += 1;
            match op {
                Op::Store(store) => store.apply(device)?,
                Op::Bind(bind) => bind.apply(device)?,
                Op::Launch(call) => return Ok(Some(call.clone())),
                Op::Again { start, done, repeat, flag } => {
                    *done += 1;
                    if done < repeat && flag.map_or(Ok(true), |(place, flag)| is_set(device, flag).at(place))? {
                        self.next = *start;
                    } else {
                        *done = 0;
                    }
                }
            }
        }
        Ok(None)
    }

    fn launch(&mut self, call: &Call) -> Result<(), Stop> {
        if self.hooks.interrupted() {
            return Err(Stop::Interrupted(None));
        }
        let limit = self.hooks.time_limit.unwrap_or(Duration::MAX);
        let left = self.hooks.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()));
        if left == Some(Duration::ZERO) {
            return Err(Stop::Overtime(limit, None));
        }
        let timeout = left.into_iter().chain(self.settings.timeout).min();
        let device = self.device.get_mut();
        device.set_timeout(timeout);
        device.launch(&call.kernel, &call.launch).map_err(|error| match error {
            runtime::Error::Fault(fault) => match fault.kind {
                FaultKind::Interrupted => Stop::Interrupted(Some(fault)),
                FaultKind::Timeout if timeout != self.settings.timeout => Stop::Overtime(limit, Some(fault)),
                _ => Stop::Fault(fault),
            },
            error => self.refuse(blamed(&error, call).problem(error)),
        })
    }

    fn refuse(&self, problem: Problem) -> Stop {
        Stop::Error(self.scope.case.locate(problem))
    }

    /// What the checks found. For `--check init` the results are read first: those under `[expect]`, or every buffer.
    pub fn findings(&self) -> Result<Vec<Fault>, Error> {
        if self.settings.checks.is_some_and(|checks| checks.init) {
            self.read_results()?;
        }
        Ok(self.device().take_findings())
    }

    /// Adds to the file of `--findings`, if there is one.
    #[doc(hidden)]
    pub fn save_faults(&self, faults: &[Fault]) -> Result<(), Error> {
        warplift_driver::findings::save(&self.settings, faults).map_err(Error::new)
    }
}

fn blamed(error: &runtime::Error, call: &Call) -> Place {
    match error {
        runtime::Error::Arguments(_) => call.places.args,
        runtime::Error::Limit(exceeded) if exceeded.limit == Limit::Grid => call.places.grid,
        runtime::Error::Limit(exceeded) if exceeded.limit == Limit::Block => call.places.block,
        _ => call.name.place,
    }
}

/// Whether a region's first element is other than zero. A symbol with no type is taken for an `int` or a `bool`.
fn is_set(device: &mut Device, flag: Region) -> runtime::Result<bool> {
    let element = flag.element.unwrap_or(Element::U32);
    let mut bytes = [0; 8];
    device.read(flag.address, &mut bytes[..flag.bytes.min(element.size() as u64) as usize])?;
    let bits = u64::from_le_bytes(bytes);
    Ok(if element.is_float() { element.float(bits) != 0.0 } else { bits != 0 })
}
