//! What `--summary`, `--stats` and `--profile` print.

use warplift_jit_runtime::{
    Counts, Device, InstructionStatistics, KernelStatistics, Occupancy, Reason, Totals, Traffic,
};

use crate::settings::Settings;

/// The lines of `--summary`.
pub fn summary(totals: Totals) -> String {
    let (kernel, compile) = (totals.kernel_time.as_secs_f64(), totals.compile_time.as_secs_f64());
    let Totals { launches, interpreted, reasons, .. } = totals;
    let mut text = format!("launches: {launches}\nkernel seconds: {kernel:.6}\ncompile seconds: {compile:.6}\n");
    text += &format!("interpreted warp instructions: {interpreted}\n");
    for (reason, count) in Reason::ALL.into_iter().zip(reasons).filter(|(_, count)| *count > 0) {
        text += &format!("  {count} {}\n", reason.describe());
    }
    text
}

/// A command's last lines: any warning about its trace, and the summary if that was asked for.
pub fn closing(settings: &Settings, totals: Totals) -> String {
    let warning = settings.trace.as_ref().filter(|_| totals.traced == 0).and_then(|trace| {
        let kernel = trace.kernel.as_ref().map(|name| format!("kernel `{name}`"));
        let block = trace.block.map(|[x, y, z]| format!("block ({x},{y},{z})"));
        let filters: Vec<_> =
            kernel.into_iter().chain(block).chain(trace.warp.map(|it| format!("warp {it}"))).collect();
        (!filters.is_empty())
            .then(|| format!("warning: the trace is empty, since nothing ran in {}\n", filters.join(", ")))
    });
    warning.into_iter().chain(settings.summary.then(|| summary(totals))).collect()
}

/// The lines of `--stats`, `--profile` and `--estimate` for all that a device has run, or nothing if none was asked for.
pub fn counts(device: &mut Device, settings: &Settings) -> String {
    let card = device.profile().name;
    let kernel =
        |it: &KernelStatistics| overview(it, card) + &if settings.profile { listing(it) } else { String::new() };
    device.take_statistics().iter().map(kernel).chain([crate::estimate::report(device)]).collect()
}

/// The same counts as a JSON array.
pub fn json(kernels: &[KernelStatistics]) -> String {
    serde_json::to_string(kernels).expect("counts are plain data")
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn overview(kernel: &KernelStatistics, card: &str) -> String {
    let Counts { warps, threads, predicated_off, branches, divergent_branches, memory, .. } = &kernel.total;
    let kinds: Vec<String> = kernel.kinds.iter().map(|(kind, count)| format!("{} {count}", kind.name())).collect();
    let plural = if kernel.launches == 1 { "launch" } else { "launches" };
    let mut lines = vec![
        format!("kernel {}: {} {plural}, counted by the {card}'s rules", kernel.kernel, kernel.launches),
        format!("warp instructions: {warps} ({})", kinds.join(", ")),
        format!(
            "thread instructions: {threads} ({} of lanes active), {predicated_off} predicated off",
            percent(*threads, 32 * warps)
        ),
        format!("branches: {branches}, {divergent_branches} divergent"),
    ];
    lines
        .extend(memory.iter().map(|(access, it)| format!("{}: {} requests, {}", access.name(), it.requests, cost(it))));
    lines.extend(kernel.occupancy.iter().map(occupancy));
    lines.join("\n  ") + "\n"
}

fn cost(traffic: &Traffic) -> String {
    let Traffic { transactions, bytes_requested, bytes_moved, conflicts, ways, .. } = *traffic;
    match (transactions, conflicts) {
        (0, 0) => "0 conflicts".to_owned(),
        (0, _) => format!("{conflicts} conflicts (up to {ways}-way)"),
        _ => format!("{transactions} transactions, {bytes_moved} bytes moved for {bytes_requested} requested"),
    }
}

fn occupancy(it: &Occupancy) -> String {
    let Occupancy { threads, registers, shared_bytes, blocks, warps, most_warps, limited_by, .. } = *it;
    format!(
        "occupancy: {} ({warps} of {most_warps} warps; blocks: {blocks} of {threads} threads, {registers} registers and \
         {shared_bytes} shared bytes), limited by {limited_by}",
        percent(warps.into(), most_warps.into())
    )
}

fn listing(kernel: &KernelStatistics) -> String {
    let width = kernel.instructions.iter().map(|it| it.text.len()).max().unwrap_or(0);
    let mut text = format!("  {:>10} {:>6}  instruction\n", "warps", "active");
    let mut source = &None;
    for instruction in &kernel.instructions {
        if let Some(line) = instruction.source.as_ref().filter(|_| instruction.source != *source) {
            text += &format!("  {:17}  // {line}\n", "");
        }
        source = &instruction.source;
        text += row(instruction, width).trim_end();
        text.push('\n');
    }
    text
}

fn row(InstructionStatistics { address, text, counts, .. }: &InstructionStatistics, width: usize) -> String {
    let active = if counts.warps == 0 {
        String::new()
    } else {
        percent(counts.threads - counts.predicated_off, 32 * counts.warps)
    };
    let divergence = (counts.divergent_branches > 0).then(|| format!("{} divergent", counts.divergent_branches));
    let notes: Vec<String> = divergence.into_iter().chain(counts.memory.values().map(cost)).collect();
    format!("  {:>10} {active:>6}  /*{address:04x}*/ {text:<width$}  {}", counts.warps, notes.join("; "))
}
