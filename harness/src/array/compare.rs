//! Comparing an array with the expected one.

use std::fmt;
use std::io;

use super::{Chunks, Element, Layout};

/// How far a finite float may be from the expected one. Any one of the three suffices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tolerance {
    pub(crate) ulp: f64,
    pub(crate) abs: f64,
    pub(crate) rel: f64,
}

/// Tolerances from the command line, each of which wins over the launch file's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerances {
    /// In units in the last place.
    pub ulp: Option<f64>,
    /// Absolute.
    pub abs: Option<f64>,
    /// Relative.
    pub rel: Option<f64>,
}

impl Tolerances {
    pub(crate) fn over(self, file: Tolerance) -> Tolerance {
        Tolerance {
            ulp: self.ulp.unwrap_or(file.ulp),
            abs: self.abs.unwrap_or(file.abs),
            rel: self.rel.unwrap_or(file.rel),
        }
    }
}

impl Tolerance {
    pub(crate) fn is_exact(self) -> bool {
        self == Self::default()
    }

    fn accepts(self, element: Element, expected_bits: u64, actual_bits: u64) -> bool {
        if expected_bits == actual_bits || !element.is_float() {
            return expected_bits == actual_bits;
        }
        let (expected, actual) = (element.float(expected_bits), element.float(actual_bits));
        if !expected.is_finite() || !actual.is_finite() {
            return expected.is_nan() && actual.is_nan();
        }
        let allowed = self.abs.max(self.rel * expected.abs()).max(self.ulp * spacing(element, expected));
        allowed > 0.0 && (actual - expected).abs() <= allowed
    }
}

/// The size of one unit in the last place of a finite float.
fn spacing(element: Element, value: f64) -> f64 {
    // Both neighbours of an even significand's last bit lie in one binade, even at the largest finite value.
    let bits = element.round(value.abs());
    element.float(bits | 1) - element.float(bits & !1)
}

/// An element that differs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wrong {
    pub(crate) index: u64,
    pub(crate) expected: u64,
    pub(crate) actual: u64,
}

/// How two arrays of one length differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub(crate) layout: Layout,
    pub(crate) count: u64,
    pub(crate) first: Wrong,
    /// The pair of finite floats that are furthest apart.
    worst: Option<(Wrong, f64)>,
}

impl Mismatch {
    fn add(&mut self, wrong: Wrong) {
        let element = self.layout.element;
        self.count += 1;
        let error = (element.float(wrong.actual) - element.float(wrong.expected)).abs();
        if element.is_float() && error.is_finite() && self.worst.is_none_or(|(_, worst)| error > worst) {
            self.worst = Some((wrong, error));
        }
    }

    /// A value with its bits.
    pub(crate) fn show(&self, bits: u64) -> String {
        let element = self.layout.element;
        format!("{} ({bits:#0width$x})", element.show(bits), width = 2 + 2 * element.size())
    }

    /// The report, given the words for the first pair of values.
    pub(crate) fn describe(&self, values: &str) -> String {
        let (count, Layout { element, count: all }, index) = (self.count, self.layout, self.first.index);
        let mut text = format!("{count} of {all} elements differ; the first is at index {index}: {values}");
        if let Some((worst, error)) = self.worst {
            let ulp = error / spacing(element, element.float(worst.expected));
            let ulp = if ulp < 1e6 { format!(" ({ulp:.0} ulp)") } else { String::new() };
            text += &format!("\n  the largest error is {error:.3e}{ulp}, at index {}", worst.index);
        }
        text
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = format!("expected {}, got {}", self.show(self.first.expected), self.show(self.first.actual));
        f.write_str(&self.describe(&values))
    }
}

/// Compares `expected` with the same number of bytes that `read` fetches, as elements of `element`.
pub(crate) fn compare(
    element: Element,
    expected: &dyn Chunks,
    read: &dyn Fn(u64, &mut [u8]) -> io::Result<()>,
    tolerance: Tolerance,
) -> io::Result<Option<Mismatch>> {
    let layout = Layout { element, count: expected.layout().bytes() / element.size() as u64 };
    let (mut mismatch, mut actual) = (None, Vec::new());
    expected.chunks(&mut |offset, expected| {
        actual.resize(expected.len(), 0);
        read(offset, &mut actual)?;
        if actual != expected {
            let pairs = (offset / element.size() as u64..).zip(element.split(expected).zip(element.split(&actual)));
            for (index, (expected, actual)) in pairs.filter(|(_, pair)| !tolerance.accepts(element, pair.0, pair.1)) {
                let wrong = Wrong { index, expected, actual };
                mismatch.get_or_insert(Mismatch { layout, count: 0, first: wrong, worst: None }).add(wrong);
            }
        }
        Ok(())
    })?;
    Ok(mismatch)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(tolerance: Tolerance, expected: f32, actual: f32) -> bool {
        tolerance.accepts(Element::F32, expected.to_bits().into(), actual.to_bits().into())
    }

    #[test]
    fn without_a_tolerance_only_nans_may_differ_in_their_bits() {
        assert!(accepts(Tolerance::default(), f32::NAN, f32::from_bits(0x7fff_ffff)));
        assert!(!accepts(Tolerance::default(), 0.0, -0.0));
        assert!(!accepts(Tolerance::default(), 1.0, 1.0f32.next_up()));
    }

    #[test]
    fn an_ulp_is_measured_at_the_expected_value() {
        let one = Tolerance { ulp: 1.0, ..Tolerance::default() };
        assert!(accepts(one, 1.0, 1.0f32.next_down().next_down()));
        assert!(!accepts(one, 1.0f32.next_down(), 1.0f32.next_up()));
        assert!(accepts(one, f32::MAX, f32::MAX.next_down()));
        assert!(!accepts(one, f32::MAX, 1.0));
    }

    #[test]
    fn no_tolerance_reaches_an_infinity_or_a_nan() {
        let loose = Tolerance { ulp: 1e30, abs: 1e300, rel: 1e30 };
        assert!(!accepts(loose, f32::INFINITY, f32::MAX));
        assert!(!accepts(loose, f32::MAX, f32::INFINITY));
        assert!(!accepts(loose, 1.0, f32::NAN));
    }
}
