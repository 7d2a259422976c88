//! Mends LLVM's 32-bit rotations by a variable count, from which it drops the source's `& 31`.

/// Ends the declarations of such a rotation. A shift by the count follows, and then the count's complement.
const START: &str = ".reg .b32 %amt2;";

pub(crate) fn masked(ptx: &str) -> String {
    let mut pieces = ptx.split(START);
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(head, |all, rest| all + START + &mask(rest).unwrap_or_else(|| rest.to_owned()))
}

fn mask(code: &str) -> Option<String> {
    let (shift, rest) = code.split_once(';')?;
    let (complement, rest) = rest.split_once(';')?;
    let (shift, count) = shift.rsplit_once(", ")?;
    let complement = complement.strip_suffix(count).filter(|it| it.ends_with("%amt2, 32, "))?;
    Some(format!("\n\tand.b32 %amt2, {count}, 31;{shift}, %amt2;{complement}%amt2;{rest}"))
}
