//! Words for a race.

use super::judge::Conflict;
use super::lanes::Clash;
use super::order::{Order, Signalling};
use super::record::Class;
use super::roles::Roles;
use crate::FaultKind;
use crate::check::findings::{Clue, Details, Reporter, Who};
use crate::fault::Index;
use warplift_translator::ir::{Pc, Space};

/// `barrier` is the last that the block passed.
#[cold]
pub(super) fn conflict(
    conflict: Conflict,
    space: Space,
    order: &Order,
    roles: &Roles,
    barrier: Pc,
    reporter: &mut Reporter,
) {
    let Conflict { later, earlier, address } = conflict;
    let pcs = [later, earlier].map(|record| record.who().pc);
    reporter.report(FaultKind::Race, later.who(), pcs[1], 1, |reporter| {
        let [block, other_block] = [later, earlier].map(|record| order.block_of(record));
        let ([does, _], [other_does, done]) = (later.class().verbs(), earlier.class().verbs());
        let (place, mut clues) = (reporter.describe(space, address), pcs.map(|pc| reporter.line(pc, space)).to_vec());
        clues.extend(steered(pcs[0], roles, reporter));
        let message = if block == other_block {
            clues.push(Clue::Gap { space, barrier, between: pcs[0].min(pcs[1])..pcs[0].max(pcs[1]) });
            let (warp, other_warp) = (later.warp(), earlier.warp());
            format!("warp {warp} {does} {place} and warp {other_warp} {other_does} it, with no barrier between")
        } else {
            let is_write = matches!(earlier.class(), Class::Write | Class::Agreed | Class::Mark);
            let why = match order.signalling {
                Signalling::BetweenBlocks if order.was_signalled(earlier, later.warp()) => {
                    "with no fence between that write and the flag or atomic that announces it"
                }
                Signalling::WithinBlocks if is_write => "with nothing to order them: a flag or an atomic needs a fence",
                _ => "with nothing to order them",
            };
            format!("block {} {does} {place} and block {} {other_does} it, {why}", Index(block), Index(other_block))
        };
        let related = Some((format!("it is {done}"), reporter.site_in(other_block, earlier.who())));
        Details { message, related, subject: reporter.subject(space, address), clues, block: Some(block) }
    });
}

#[cold]
pub(super) fn clash(clash: Clash, warp: usize, roles: &Roles, reporter: &mut Reporter) {
    let Clash { pc, space, address, lanes, is_count, .. } = clash;
    let [first, other] = lanes.map(|lane| Who::first(pc, warp as u32, 1 << lane));
    reporter.report(FaultKind::Race, first, Pc::MAX, 1, |reporter| {
        let ([a, b], place) = (lanes, reporter.describe(space, address));
        let what = match is_count {
            true => format!("both count in {place} at once, so one of their counts is lost"),
            false => format!("write different values to {place} at once"),
        };
        Details {
            message: format!("lanes {a} and {b} of warp {warp} {what}"),
            related: Some(("it is written".to_owned(), reporter.site(other))),
            subject: reporter.subject(space, address),
            clues: [reporter.line(pc, space)].into_iter().chain(steered(pc, roles, reporter)).collect(),
            block: None,
        }
    });
}

fn steered(pc: Pc, roles: &Roles, reporter: &Reporter) -> impl Iterator<Item = Clue> {
    let loads = [roles.sources(pc).steered_by, roles.sources(pc).guarded_by];
    loads.into_iter().flatten().map(|load| Clue::Steered(reporter.site(Who { pc: load, thread: 0 }).place()))
}
