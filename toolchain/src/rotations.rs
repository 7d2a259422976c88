//! Mends LLVM's rotations by a variable count, from which it drops the source's `& 31` or `& 63`.

/// What ends the declarations of such a rotation, by its bits. A shift by the count follows, then the count's complement.
const STARTS: [(u32, &str); 2] = [(32, ".reg .b32 %amt2;"), (64, ".reg .u32 %amt2;")];

pub(crate) fn masked(ptx: &str) -> String {
    STARTS.into_iter().fold(ptx.to_owned(), |ptx, (bits, start)| {
        let mut pieces = ptx.split(start);
        let head = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(head, |all, rest| all + start + &mask(rest, bits).unwrap_or_else(|| rest.to_owned()))
    })
}

fn mask(code: &str, bits: u32) -> Option<String> {
    let (shift, rest) = code.split_once(';')?;
    let (complement, rest) = rest.split_once(';')?;
    let (shift, count) = shift.rsplit_once(", ")?;
    let complement = complement.strip_suffix(count).filter(|it| it.ends_with(&format!("%amt2, {bits}, ")))?;
    Some(format!("\n\tand.b32 %amt2, {count}, {};{shift}, %amt2;{complement}%amt2;{rest}", bits - 1))
}
