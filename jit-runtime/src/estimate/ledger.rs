//! A device's estimates so far, and how much more watching it can afford.

use super::card::{Card, HOST_LINK};
use super::launch::Survey;
use super::model::{self, Verdict};
use super::report::{Bottleneck, KernelEstimate, PlaceEstimate, SizeEstimate};
use super::steps::Steps;
use crate::launch::Shape;
use crate::sources::source_line;
use crate::state::{Context, Prepared};
use crate::{Kernel, Profile};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

// A watched instruction costs about a hundred times a compiled one. These are in warp instructions.
/// What may be watched before any has been earned, and the most and the least for one launch.
const FIRST_CREDIT: u64 = 2 << 20;
const MOST_FOR_A_LAUNCH: u64 = 1 << 19;
const LEAST_FOR_A_LAUNCH: u64 = 1 << 14;
/// Of every so many that run, one more may be watched.
const EARNED_FROM: u64 = 100;
const PLACES_SHOWN: usize = 3;

/// A kernel's last launch.
struct Last {
    sizes: [[u32; 3]; 2],
    params: Vec<u8>,
    verdict: Verdict,
    /// The instructions of one of its blocks, and of all.
    block: u64,
    instructions: u64,
}

struct Account {
    kernel: Kernel,
    prepared: Arc<Prepared>,
    sizes: BTreeMap<[[u32; 3]; 2], (u64, f64)>,
    /// Seconds: that each cause needed by itself; of the launches that it limited; and that each step is blamed for.
    bounds: BTreeMap<Bottleneck, f64>,
    limited: BTreeMap<Bottleneck, f64>,
    steps: Vec<f64>,
    last: Option<Last>,
}

pub(crate) struct Ledger {
    card: Card,
    accounts: Vec<Account>,
    earned: u64,
    spent: u64,
}

/// Between what a copy goes.
#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    WithHost,
    /// So many times through the card's memory: once to fill, twice to copy.
    OnCard(u32),
}

impl Ledger {
    pub fn new(profile: &'static Profile) -> Ledger {
        Ledger { card: Card::of(profile), accounts: Vec::new(), earned: FIRST_CREDIT, spent: 0 }
    }

    pub fn transfer_time(&self, transfer: Transfer, bytes: u64) -> Duration {
        Duration::from_secs_f64(match transfer {
            Transfer::WithHost => bytes as f64 / HOST_LINK,
            Transfer::OnCard(times) => bytes as f64 * f64::from(times) / self.card.dram_rate(),
        })
    }

    /// The survey of a launch, or `None` if it repeats the kernel's last and even one block can't be afforded.
    pub fn survey<'a>(&self, context: &Context, steps: &'a Steps) -> Option<Survey<'a>> {
        let (shape, credit) = (context.shape, self.earned.saturating_sub(self.spent));
        let account = self.accounts.iter().find(|account| Arc::ptr_eq(&account.prepared, context.prepared));
        let last = account.and_then(|account| account.last.as_ref()).filter(|last| last.is_like(shape));
        if last.is_some_and(|last| last.block > credit.max(LEAST_FOR_A_LAUNCH)) {
            return None;
        }
        // A kernel's first launch may be its only one.
        let budget = if account.is_none() { MOST_FOR_A_LAUNCH } else { credit / 4 };
        Some(Survey::new(self.card, steps, shape, budget.clamp(LEAST_FOR_A_LAUNCH, MOST_FOR_A_LAUNCH)))
    }

    /// Enters a launch that has ended, and gives its time.
    pub fn enter(
        &mut self,
        kernel: &Kernel,
        prepared: &Arc<Prepared>,
        shape: &Shape,
        survey: Option<&Survey>,
    ) -> Duration {
        let known = self.accounts.iter().position(|account| Arc::ptr_eq(&account.prepared, prepared));
        let index = known.unwrap_or(self.accounts.len());
        self.accounts.extend(known.is_none().then(|| Account::new(kernel, prepared)));
        let account = &mut self.accounts[index];
        if let Some((survey, found)) = survey.map(|it| (it, it.take())).filter(|(_, found)| !found.samples.is_empty()) {
            let watched: u64 = found.samples.iter().map(|sample| sample.instructions).sum();
            let (block, verdict) = (watched / found.samples.len() as u64, model::judge(survey, &found));
            let (sizes, params) = ([shape.grid, shape.block], shape.params.clone());
            self.spent += watched;
            account.last =
                Some(Last { sizes, params, verdict, block, instructions: block.saturating_mul(shape.blocks()) });
        }
        self.earned = self.earned.saturating_add(account.last.as_ref().map_or(0, |it| it.instructions / EARNED_FROM));
        Duration::try_from_secs_f64(account.add_last()).unwrap_or_default()
    }

    /// `sources` are where source files are looked for.
    pub fn take(&mut self, sources: &[PathBuf]) -> Vec<KernelEstimate> {
        self.accounts.drain(..).filter_map(|account| account.into_estimate(sources)).collect()
    }
}

impl Last {
    fn is_like(&self, shape: &Shape) -> bool {
        self.sizes == [shape.grid, shape.block] && self.params == shape.params
    }
}

impl Account {
    fn new(kernel: &Kernel, prepared: &Arc<Prepared>) -> Account {
        let ((sizes, bounds, limited), steps) = (Default::default(), vec![0.0; prepared.program.insts.len()]);
        Account { kernel: kernel.clone(), prepared: prepared.clone(), sizes, bounds, limited, steps, last: None }
    }

    /// Counts one more launch like the last, and gives its seconds.
    fn add_last(&mut self) -> f64 {
        let Some(Last { sizes, verdict: Verdict { seconds, bounds }, .. }) = &self.last else { return 0.0 };
        let (launches, sum) = self.sizes.entry(*sizes).or_default();
        (*launches, *sum) = (*launches + 1, *sum + seconds);
        *self.limited.entry(bounds[0].cause).or_default() += seconds;
        for (index, bound) in bounds.iter().enumerate() {
            if bounds[..index].iter().all(|longer| longer.cause != bound.cause) {
                *self.bounds.entry(bound.cause).or_default() += bound.seconds;
            }
        }
        let whole: f64 = bounds[0].shares.iter().sum();
        self.steps.iter_mut().zip(&bounds[0].shares).for_each(|(sum, share)| *sum += seconds * share / whole);
        *seconds
    }

    fn into_estimate(self, sources: &[PathBuf]) -> Option<KernelEstimate> {
        let limited_by = *self.limited.iter().max_by(|a, b| a.1.total_cmp(b.1))?.0;
        let size = |(&[grid, block], &(launches, seconds)): (&[_; 2], &(_, _))| SizeEstimate {
            grid,
            block,
            launches,
            seconds,
        };
        let mut sizes: Vec<SizeEstimate> = self.sizes.iter().map(size).collect();
        sizes.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let places = self.costliest_places(sources);
        let mut bounds: Vec<_> = self.bounds.into_iter().filter(|&(_, seconds)| seconds > 0.0).collect();
        bounds.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (launches, seconds) = (sizes.iter().map(|it| it.launches).sum(), sizes.iter().map(|it| it.seconds).sum());
        Some(KernelEstimate {
            kernel: self.prepared.name.clone(),
            launches,
            seconds,
            limited_by,
            bounds,
            sizes,
            places,
        })
    }

    fn costliest_places(&self, sources: &[PathBuf]) -> Vec<PlaceEstimate> {
        let (info, whole) = (self.kernel.info(), self.steps.iter().sum::<f64>());
        let mut places: BTreeMap<String, (u32, f64)> = BTreeMap::new();
        for (inst, seconds) in self.prepared.program.insts.iter().zip(&self.steps).filter(|(_, it)| **it > 0.0) {
            let place =
                info.line_at(inst.address).map_or_else(|| format!("/*{:04x}*/", inst.address), |it| it.to_string());
            places.entry(place).or_insert((inst.address, 0.0)).1 += seconds / whole;
        }
        let mut places: Vec<_> = places.into_iter().collect();
        places.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
        let describe = |(place, (address, share))| {
            let text = match info.line_at(address) {
                Some(line) => source_line(sources, &line.file, line.line),
                None => Some(self.prepared.text_at(address)),
            };
            PlaceEstimate { place, text, share }
        };
        places.into_iter().take(PLACES_SHOWN).map(describe).collect()
    }
}
