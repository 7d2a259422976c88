//! What `--estimate` prints.

use std::time::Duration;

use warplift_jit_runtime::{Device, KernelEstimate};

/// A part of the card that needs less than this share of the slowest's time isn't worth naming.
const LEAST_SHOWN: f64 = 0.1;
const SIZES_SHOWN: usize = 4;
const CAVEAT: &str = "Estimates come from a model that is not cycle-accurate. Against times published for real cards, it is \
                      typically off by 1.2 times, and by up to 2.6.\n";

/// Milliseconds, to four figures.
pub fn milliseconds(seconds: f64) -> String {
    let value = seconds * 1e3;
    let decimals = (3.0 - value.log10().floor()).clamp(3.0, 6.0) as usize;
    format!("{value:.decimals$} ms")
}

/// The time on the card's own clock, which events and profiling read in place of the host's if it is being estimated.
pub fn card_clock(device: &Device) -> Option<Duration> {
    let totals = device.totals();
    device.options().estimate.then(|| totals.estimated_kernel_time + totals.estimated_copy_time)
}

/// The lines for all that a device has run, or nothing if it makes no estimates.
pub(crate) fn report(device: &mut Device) -> String {
    let (card, kernels) = (device.profile().name, device.take_estimates());
    kernels.iter().map(|kernel| describe(kernel, card)).chain(kernels.first().map(|_| CAVEAT.to_owned())).collect()
}

fn describe(kernel: &KernelEstimate, card: &str) -> String {
    let each = |seconds: f64, launches: u64| {
        format!("{} for each of {launches} launches", milliseconds(seconds / launches as f64))
    };
    let slowest = kernel.bounds.first().map_or(0.0, |&(_, seconds)| seconds);
    let notable = kernel.bounds.iter().filter(|(_, seconds)| *seconds >= LEAST_SHOWN * slowest);
    let bounds: Vec<String> = notable
        .map(|(cause, seconds)| format!("{} {}", cause.name(), milliseconds(seconds / kernel.launches as f64)))
        .collect();
    let mut lines = vec![
        format!("estimate: {} of {}", each(kernel.seconds, kernel.launches), kernel.kernel),
        format!("limited by {} on the {card} (each alone: {})", kernel.limited_by.name(), bounds.join(", ")),
    ];
    if kernel.sizes.len() > 1 {
        let sides = |[x, y, z]: [u32; 3]| format!("{x}×{y}×{z}");
        lines.extend(kernel.sizes.iter().take(SIZES_SHOWN).map(|size| {
            format!("{} with {} blocks of {}", each(size.seconds, size.launches), sides(size.grid), sides(size.block))
        }));
    }
    lines.extend(kernel.places.iter().filter(|place| place.share >= 0.005).map(|place| {
        format!("{:>3.0}% {}  {}", 100.0 * place.share, place.place, place.text.as_deref().unwrap_or(""))
            .trim_end()
            .to_owned()
    }));
    lines.join("\n  ") + "\n"
}
