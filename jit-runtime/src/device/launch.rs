//! Launching kernels.

use super::Device;
use crate::check::Checker;
use crate::estimate::{Sampler, Survey};
use crate::launch::Shape;
use crate::observe::{Observer, Observers};
use crate::platform::{DefaultFloatMode, with_stack};
use crate::run::stepper::Stepper;
use crate::run::{self, Job, Pools, Runnable, lock};
use crate::state::{self, Bank, Clock, Context, Setup};
use crate::stats::Counter;
use crate::texture::Textures;
use crate::trace::TraceFile;
use crate::{Error, Kernel, Launch, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};

const FIRST_PATIENCE: Duration = Duration::from_millis(35);

/// What a device keeps from launch to launch.
#[derive(Default)]
pub(super) struct Reusable {
    /// Fermi's banks 0 and 1, which the driver fills, and how much of bank 0 the last launch wrote.
    driver_banks: Option<([Bank; 2], usize)>,
    pools: Pools,
}

impl Device {
    /// Runs a kernel to its end. After a fault the device stays usable, and keeps what was written and printed.
    pub fn launch(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()> {
        let compares = self.options.compare_engines && !self.has_observers() && self.options.shuffle.is_none();
        with_stack(|| if compares { self.launch_on_both(kernel, launch) } else { self.launch_once(kernel, launch) })
    }

    pub(super) fn launch_once(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()> {
        let observes = self.has_observers();
        self.run(kernel, launch, |job, observers, pools| run::run(job, observes.then_some(observers), pools))
    }

    fn has_observers(&self) -> bool {
        self.options.observes() || self.options.estimate
    }

    /// Lets `drive` run a launch an instruction at a time. What it leaves unfinished is abandoned.
    /// The device needs [`crate::Options::stepping`].
    #[doc(hidden)]
    pub fn step_through(&mut self, kernel: &Kernel, launch: &Launch, drive: impl FnOnce(&mut Stepper)) -> Result<()> {
        if !self.options.stepping {
            return Err(Error::Invalid("this device was not made for stepping".to_owned()));
        }
        self.run(kernel, launch, |job, observers, _| {
            let _mode = DefaultFloatMode::enter();
            let driven = Stepper::new(job, observers).and_then(|mut stepper| {
                drive(&mut stepper);
                stepper.end()
            });
            (driven, 0)
        })
    }

    /// Sets a launch up for `blocks`, which gives its outcome and how many instructions it interpreted.
    fn run(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        blocks: impl for<'a> FnOnce(&'a Job<'a>, &'a Observers<'a>, &'a mut Pools) -> (Result<()>, u64),
    ) -> Result<()> {
        self.state_of(kernel.module())?;
        let shape = Shape::new(self.profile, self.stack_size, kernel, launch)?;
        let runnable = self.prepare(kernel)?;
        if runnable.prepared.uses_local {
            shape.check_local_memory(self.profile)?;
        }
        self.totals.launches += 1;
        let mut reusable = std::mem::take(&mut self.reusable);
        let Reusable { driver_banks, pools } = &mut reusable;
        let bindings = &self.modules[&kernel.module.0.number].bindings;
        let textures = match self.profile.abi().bindless {
            true => Textures::by_handle(&self.memory, bindings, &self.objects, kernel.info()),
            false => Textures::new(&self.memory, bindings, kernel.info()),
        };
        let context = Context::new(Setup {
            kernel,
            prepared: &runnable.prepared,
            shape: &shape,
            profile: self.profile,
            options: &self.options,
            memory: &self.memory,
            heap: self.heap.as_ref(),
            driver_banks: state::fill_driver_banks(driver_banks, kernel, &runnable.prepared, &shape, &textures)?,
            textures,
            grid: self.totals.launches as u32,
            clock: Clock::start(&self.options, self.patience()),
        });
        let job = Job::new(context, &runnable);
        if self.options.statistics {
            lock(&self.tallies).count_launch(&job.context);
        }
        runnable.roles.iter().for_each(|_| self.races.start_launch());
        let estimating = self.ledger.as_ref().zip(runnable.steps.as_ref());
        let survey = estimating.and_then(|(ledger, steps)| ledger.survey(&job.context, steps));
        let (outcome, interpreted) = blocks(&job, &|| self.observers(&job.context, &runnable, survey.as_ref()), pools);
        let (mut totals, printed) = (job.totals(interpreted), job.context.printer.finish());
        drop(job);
        if let (Some(ledger), Ok(())) = (&mut self.ledger, &outcome) {
            totals.estimated_kernel_time = ledger.enter(kernel, &runnable.prepared, &shape, survey.as_ref());
        }
        self.output.extend(printed);
        self.reusable = reusable;
        let traced = self.trace.as_ref().map_or(Ok(0), TraceFile::finish_launch).map(|lines| totals.traced = lines);
        self.totals += totals;
        outcome.and(traced).and(runnable.roles.as_ref().map_or(Ok(()), |_| self.races.finish_launch()))
    }

    /// How long the next launch may wait for the compiler: a little at first, and then a small share of the time.
    fn patience(&self) -> Duration {
        (FIRST_PATIENCE + self.totals.kernel_time / 20).saturating_sub(self.totals.blocked_time).min(FIRST_PATIENCE)
    }

    pub(super) fn prepare(&mut self, kernel: &Kernel) -> Result<Arc<Runnable>> {
        if let Some(known) = &self.state_of(kernel.module())?.kernels[kernel.index] {
            return Ok(known.clone());
        }
        let started = Instant::now();
        let runnable = Arc::new(Runnable::new(kernel, self.profile, &self.options)?);
        self.totals.compile_time += started.elapsed();
        self.totals.blocked_time += started.elapsed();
        if runnable.prepared.uses_heap {
            self.create_heap()?;
        }
        Ok(self.state_of(kernel.module())?.kernels[kernel.index].insert(runnable).clone())
    }

    /// The observers for one resident block.
    fn observers<'a>(
        &'a self,
        context: &'a Context<'a>,
        runnable: &'a Runnable,
        survey: Option<&'a Survey<'a>>,
    ) -> Vec<Box<dyn Observer + 'a>> {
        let mut observers: Vec<Box<dyn Observer>> = Vec::new();
        if self.options.checks.any() {
            observers.push(Box::new(Checker::new(
                context,
                &self.findings,
                runnable.roles.as_ref().map(|roles| (roles, &self.races)),
            )));
        }
        if self.options.statistics {
            observers.push(Box::new(Counter::new(context, &self.tallies)));
        }
        if let Some(tracer) = self.trace.as_ref().and_then(|file| file.tracer(context)) {
            observers.push(Box::new(tracer));
        }
        if let Some(survey) = survey {
            observers.push(Box::new(Sampler::new(context, survey)));
        }
        observers
    }
}
