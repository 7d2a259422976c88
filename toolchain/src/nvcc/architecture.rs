//! The architectures that a command line names, and the nearest that we have.

use warplift_loader::Arch;

pub(super) const FERMI: Arch = Arch(20);
pub(super) const KEPLER: Arch = Arch(30);

/// The architectures in a value of `-arch`, `-code` or `-gencode`. `None` if it is none of those.
pub(super) fn parse(value: &str) -> Option<Vec<Arch>> {
    let names = value.split([',', '=', '[', ']', '"', '\\', '\'', ' ']).filter(|it| !["", "arch", "code"].contains(it));
    let one = |name: &str| match name {
        "native" | "all" | "all-major" => Some(KEPLER),
        _ => {
            let (_, number) = name.split_once('_').filter(|(kind, _)| ["sm", "compute", "lto"].contains(kind))?;
            number.trim_end_matches(['a', 'f']).parse().ok().filter(|number| (10..1000).contains(number)).map(Arch)
        }
    };
    names.map(one).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

/// What to compile for. One build serves, since a newer card can run the oldest one's PTX.
pub(super) fn choose(wanted: &[Arch]) -> Arch {
    if wanted.iter().min().is_some_and(|&oldest| oldest >= KEPLER) { KEPLER } else { FERMI }
}

/// Whether architectures are named, and all are older than Kepler.
pub(super) fn excludes_kepler(wanted: &[Arch]) -> bool {
    wanted.iter().max().is_some_and(|&newest| newest < KEPLER)
}

/// Whether some are older than Kepler, and some aren't.
pub(super) fn spans_kepler(wanted: &[Arch]) -> bool {
    choose(wanted) == FERMI && wanted.iter().any(|&arch| arch >= KEPLER)
}

/// Says so if nothing that was asked for is built.
pub(super) fn note(wanted: &[Arch]) -> Option<String> {
    let (chosen, oldest) = (choose(wanted), wanted.iter().min()?);
    let is_served = wanted.iter().any(|arch| arch.is_fermi() || *arch == chosen);
    (!is_served).then(|| format!("note: Warplift builds for {chosen}, the nearest to {oldest} that it has"))
}

/// What `--list-gpu-arch` and `--list-gpu-code` print.
pub(super) fn list(prefix: &str) -> String {
    [FERMI, KEPLER].map(|arch| format!("{prefix}_{}\n", arch.0)).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_nearest_architecture() {
        for (value, chosen, is_noted) in [
            ("sm_13", FERMI, true),
            ("sm_21", FERMI, false),
            ("native", KEPLER, false),
            ("sm_90a", KEPLER, true),
            ("arch=compute_35,code=[sm_35,compute_35]", KEPLER, true),
            (r#"arch=compute_10,code=\"sm_10,sm_20\""#, FERMI, false),
        ] {
            let wanted = parse(value).unwrap();
            assert_eq!((choose(&wanted), note(&wanted).is_some()), (chosen, is_noted), "{value}");
        }
        assert_eq!(parse("gfx900"), None);
    }
}
