//! Shuffles for Fermi, which has none. This serves builds for several cards whose libraries now assume Kepler.

/// `SOURCE` sets `%wl_from`, and `%wl_inside` if that lane is within the segment. Each vote then carries one bit.
const BY_VOTES: &str = "{
.reg .b32 %wl_value, %wl_lane, %wl_by, %wl_segment, %wl_first, %wl_edge, %wl_from, %wl_bit, %wl_votes, %wl_result;
.reg .pred %wl_inside, %wl_test;
mov.b32 %wl_value, VALUE; mov.b32 %wl_by, LANE; mov.b32 %wl_edge, CLAMP; mov.u32 %wl_lane, %laneid;
bfe.u32 %wl_segment, %wl_edge, 8, 5; and.b32 %wl_first, %wl_lane, %wl_segment; xor.b32 %wl_segment, %wl_segment, 31;
and.b32 %wl_by, %wl_by, 31; and.b32 %wl_edge, %wl_edge, %wl_segment; or.b32 %wl_edge, %wl_edge, %wl_first;
SOURCE
selp.b32 %wl_from, %wl_from, %wl_lane, %wl_inside; mov.b32 %wl_bit, 0; mov.b32 %wl_result, 0;
WL_NEXT_BIT:
bfe.u32 %wl_votes, %wl_value, %wl_bit, 1; setp.ne.u32 %wl_test, %wl_votes, 0; vote.ballot.b32 %wl_votes, %wl_test;
shr.u32 %wl_votes, %wl_votes, %wl_from; bfi.b32 %wl_result, %wl_votes, %wl_result, %wl_bit, 1;
add.u32 %wl_bit, %wl_bit, 1; setp.lt.u32 %wl_test, %wl_bit, 32; @%wl_test bra WL_NEXT_BIT;
RESULTS
}";

const MODES: [(&str, &str, &str); 4] = [
    ("up", "sub.s32 %wl_from, %wl_lane, %wl_by;", "ge"),
    ("down", "add.s32 %wl_from, %wl_lane, %wl_by;", "le"),
    ("bfly", "xor.b32 %wl_from, %wl_lane, %wl_by;", "le"),
    ("idx", "and.b32 %wl_from, %wl_by, %wl_segment; or.b32 %wl_from, %wl_from, %wl_first;", "le"),
];

/// The PTX with votes for its shuffles. One that is guarded stays, and the assembler refuses it.
pub(super) fn by_votes(ptx: &str) -> String {
    let rewrite = |statement: &str| {
        let (before, shuffle) = statement.split_at(statement.find("shfl.")?);
        let is_guarded = before.lines().last().is_some_and(|line| line.contains('@'));
        Some(format!("{before}{}", expansion(shuffle.strip_suffix(';')?).filter(|_| !is_guarded)?))
    };
    ptx.split_inclusive(';').map(|statement| rewrite(statement).unwrap_or_else(|| statement.to_owned())).collect()
}

fn expansion(shuffle: &str) -> Option<String> {
    let (opcode, operands) = shuffle.split_once(char::is_whitespace)?;
    let (_, source, test) = MODES.iter().find(|mode| opcode.split('.').any(|part| part == mode.0))?;
    let [results, value, lane, clamp, ..] = operands.split(',').collect::<Vec<_>>()[..] else { return None };
    let results = match results.split_once('|') {
        Some((word, inside)) => format!("mov.b32 {word}, %wl_result; mov.pred {inside}, %wl_inside;"),
        None => format!("mov.b32 {results}, %wl_result;"),
    };
    let source = format!("{source} setp.{test}.s32 %wl_inside, %wl_from, %wl_edge;");
    let parts = [("VALUE", value), ("LANE", lane), ("CLAMP", clamp), ("SOURCE", &source), ("RESULTS", &results)];
    Some(parts.iter().fold(BY_VOTES.to_owned(), |text, (name, part)| text.replacen(name, part, 1)))
}
