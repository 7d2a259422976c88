//! C's `printf` formatting, as the GNU C library does it, with the same result on every host.

/// The largest width or precision. More would let one call fill the host's memory.
const FIELD_LIMIT: usize = 1 << 14;

/// The most values that one call formats (Programming Guide, "Formatted Output").
const MOST_VALUES: u32 = 32;

/// Where a format's values come from.
pub(super) trait Arguments {
    type Error;

    /// The size of a pointer, and so of a `long`.
    fn pointer_bytes(&self) -> usize;
    /// The next value, of 4 or 8 bytes.
    fn next(&mut self, bytes: usize) -> Result<u64, Self::Error>;
    /// A string, up to its zero or to `limit` bytes.
    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>, Self::Error>;
}

/// What lies between a `%` and its conversion.
#[derive(Default)]
struct Spec<'a> {
    flags: &'a [u8],
    left: bool,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer.
    bytes: usize,
}

/// Appends the formatted text, and gives the number of conversions. One that C doesn't have is copied as it stands,
/// and so are those past the limit.
pub(super) fn write<A: Arguments>(out: &mut Vec<u8>, mut format: &[u8], arguments: &mut A) -> Result<u32, A::Error> {
    let mut count = 0;
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&format[..percent]);
        let whole = &format[percent..];
        format = &whole[1..];
        if count == MOST_VALUES {
            out.push(b'%');
            format = format.strip_prefix(b"%").unwrap_or(format);
            continue;
        }
        let spec = Spec::parse(&mut format, arguments)?;
        match format.split_off_first() {
            Some(b'%') => out.push(b'%'),
            Some(&conversion) if spec.convert(out, conversion, arguments)? => count += 1,
            _ => out.extend_from_slice(&whole[..whole.len() - format.len()]),
        }
    }
    out.extend_from_slice(format);
    Ok(count)
}

fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
    *text = rest;
    taken
}

/// A width or a precision, from the format or, for `*`, from the arguments.
fn field<A: Arguments>(format: &mut &[u8], arguments: &mut A) -> Result<i64, A::Error> {
    let limit = FIELD_LIMIT as i64;
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return Ok(i64::from(arguments.next(4)? as i32).clamp(-limit, limit));
    }
    let digits = take_while(format, u8::is_ascii_digit);
    Ok(digits.iter().fold(0, |value, digit| (value * 10 + i64::from(digit - b'0')).min(limit)))
}

impl<'a> Spec<'a> {
    fn parse<A: Arguments>(format: &mut &'a [u8], arguments: &mut A) -> Result<Spec<'a>, A::Error> {
        let flags = take_while(format, |byte| b"-+ #0".contains(byte));
        let width = field(format, arguments)?;
        let mut precision = None;
        if let Some(rest) = format.strip_prefix(b".") {
            *format = rest;
            precision = usize::try_from(field(format, arguments)?).ok();
        }
        let bytes = match take_while(format, |byte| b"hlLjzt".contains(byte)) {
            b"hh" => 1,
            b"h" => 2,
            b"" => 4,
            b"l" | b"z" | b"t" => arguments.pointer_bytes(),
            _ => 8,
        };
        Ok(Spec {
            flags,
            left: width < 0 || flags.contains(&b'-'),
            width: width.unsigned_abs() as usize,
            precision,
            bytes,
        })
    }

    /// Appends one value, and says whether the conversion is known.
    fn convert<A: Arguments>(&self, out: &mut Vec<u8>, conversion: u8, arguments: &mut A) -> Result<bool, A::Error> {
        match conversion {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                self.integer(out, conversion, arguments.next(self.bytes.max(4))?)
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                self.float(out, conversion, f64::from_bits(arguments.next(8)?));
            }
            b'c' => self.pad(out, "", &[arguments.next(4)? as u8], false),
            b's' | b'p' => {
                let text = match (conversion, arguments.next(arguments.pointer_bytes())?) {
                    (b's', 0) => b"(null)".to_vec(),
                    (b's', address) => arguments.string(address, self.precision.unwrap_or(usize::MAX))?,
                    (_, 0) => b"(nil)".to_vec(),
                    (_, address) => format!("{address:#x}").into_bytes(),
                };
                self.pad(out, "", &text, false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn integer(&self, out: &mut Vec<u8>, conversion: u8, bits: u64) {
        let spare = 64 - 8 * self.bytes;
        let (unsigned, signed) = (bits << spare >> spare, (bits << spare) as i64 >> spare);
        let marked = self.flags.contains(&b'#');
        let (prefix, mut digits) = match conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (if marked && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
            _ => (if marked && unsigned != 0 { "0X" } else { "" }, format!("{unsigned:X}")),
        };
        if let Some(precision) = self.precision {
            digits = format!("{:0>precision$}", digits.trim_start_matches('0'));
        }
        if conversion == b'o' && marked && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(out, prefix, digits.as_bytes(), self.precision.is_none());
    }

    fn float(&self, out: &mut Vec<u8>, conversion: u8, value: f64) {
        let (size, precision, marked) = (value.abs(), self.precision.unwrap_or(6), self.flags.contains(&b'#'));
        let mut prefix = self.sign(value.is_sign_negative()).to_owned();
        let (mut digits, exponent) = match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            b'f' => (format!("{size:.precision$}"), String::new()),
            b'e' => with_exponent(scientific(size, precision)),
            b'g' => general(size, precision.max(1), marked),
            _ => {
                prefix += "0x";
                hexadecimal(size, self.precision)
            }
        };
        if marked && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        digits += &exponent;
        if conversion.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            digits.make_ascii_uppercase();
        }
        self.pad(out, &prefix, digits.as_bytes(), value.is_finite());
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.flags.contains(&b'+'), self.flags.contains(&b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8], zeros_allowed: bool) {
        let missing = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left, zeros_allowed && self.flags.contains(&b'0')) {
            (true, _) => (0, 0, missing),
            (_, true) => (0, missing, 0),
            _ => (missing, 0, 0),
        };
        out.resize(out.len() + before, b' ');
        out.extend_from_slice(prefix.as_bytes());
        out.resize(out.len() + zeros, b'0');
        out.extend_from_slice(body);
        out.resize(out.len() + after, b' ');
    }
}

/// The digits and the power of ten.
fn scientific(size: f64, precision: usize) -> (String, i64) {
    let text = format!("{size:.precision$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), power.parse().unwrap_or(0))
}

fn with_exponent((digits, power): (String, i64)) -> (String, String) {
    (digits, format!("e{power:+03}"))
}

/// `%g`: whichever of `%e` and `%f` suits the size, less its trailing zeros.
fn general(size: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (digits, power) = scientific(size, significant - 1);
    let (mut digits, exponent) = match usize::try_from(significant as i64 - 1 - power) {
        Ok(precision) if power >= -4 => (format!("{size:.precision$}"), String::new()),
        _ => with_exponent((digits, power)),
    };
    if !keep_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, exponent)
}

/// `%a`, without its `0x`.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (biased, fraction) = (size.to_bits() >> 52, size.to_bits() & ((1 << 52) - 1));
    let power = if size == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let needed = DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4);
    let (shown, significand) = (precision.unwrap_or(needed), u64::from(biased != 0) << 52 | fraction);
    let kept = shown.min(DIGITS);
    let rounded = match 4 * (DIGITS - kept) {
        0 => significand,
        dropped => (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped,
    };
    let mut digits = format!("{rounded:0width$x}{}", "0".repeat(shown - kept), width = kept + 1);
    if shown > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{power:+}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Values(std::vec::IntoIter<u64>);

    impl Arguments for Values {
        type Error = ();

        fn pointer_bytes(&self) -> usize {
            8
        }

        fn next(&mut self, _: usize) -> Result<u64, ()> {
            self.0.next().ok_or(())
        }

        fn string(&mut self, _: u64, limit: usize) -> Result<Vec<u8>, ()> {
            Ok(b"text".iter().take(limit).copied().collect())
        }
    }

    fn printed(format: &str, values: impl IntoIterator<Item = u64>) -> String {
        let mut out = Vec::new();
        write(&mut out, format.as_bytes(), &mut Values(Vec::from_iter(values).into_iter())).unwrap();
        String::from_utf8(out).unwrap()
    }

    // The expected text is the GNU C library's.
    #[test]
    fn integers_and_strings() {
        let minus = |value: i64| value as u64;
        assert_eq!(printed("%+d|% d|%05d|%-5d|%.3d|%.0d|", [1, 2, minus(-3), 4, 5, 0]), "+1| 2|-0003|4    |005||");
        assert_eq!(printed("%#x %#X %#o %#x %hhd %hu", [255, 255, 8, 0, 255, 65537]), "0xff 0XFF 010 0 -1 1");
        assert_eq!(printed("%*d|%ld|%u", [minus(-3), 7, minus(-1), minus(-1)]), "7  |-1|4294967295");
        assert_eq!(printed("%6s|%.2s|%s|%p|%p|%y%", [1, 1, 0, 16, 0]), "  text|te|(null)|0x10|(nil)|%y%");
    }

    #[test]
    fn floats() {
        let floats = |format, values: &[f64]| printed(format, values.iter().map(|value| value.to_bits()));
        assert_eq!(floats("%.0f %.0f %#.0f %08.2f %E", &[0.5, 1.5, 2.0, -1.005, 0.0]), "0 2 2. -0001.00 0.000000E+00");
        assert_eq!(
            floats("%g %g %g %g %#g", &[1e5, 999_999.5, 1e-4, 1.25e-5, 1.0]),
            "100000 1e+06 0.0001 1.25e-05 1.00000"
        );
        assert_eq!(
            floats("%a %a %.1A %.0a", &[1.0, -0.1, 1.03125, 1.5]),
            "0x1p+0 -0x1.999999999999ap-4 0X1.0P+0 0x2p+0"
        );
        assert_eq!(floats("%05f %+F", &[f64::NEG_INFINITY, f64::NAN]), " -inf +NAN");
    }
}
