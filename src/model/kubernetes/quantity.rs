//! Resource quantities, with exact arithmetic.

use std::cmp::Ordering;
use std::fmt;

use crate::yaml::{Node, Value};

const NANOS: i128 = 1_000_000_000;
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// An amount such as `500m` or `16Gi`. Like Kubernetes, it rounds up to billionths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

impl Quantity {
    /// A whole amount.
    pub fn whole(amount: i64) -> Quantity {
        Quantity {
            nanos: i128::from(amount) * NANOS,
            notation: Notation::Decimal,
        }
    }

    /// The amount that a number or string stands for.
    pub fn of(node: &Node) -> Option<Quantity> {
        match &node.value {
            Value::Int(amount) => Some(Quantity::whole(*amount)),
            Value::Float(amount) => Quantity::parse(&amount.to_string()),
            Value::Str(text) => Quantity::parse(text),
            _ => None,
        }
    }

    /// Reads the syntax that both the CRDs and the operator accept. Huge amounts saturate.
    pub fn parse(text: &str) -> Option<Quantity> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &unsigned[..unsigned.len() - suffix.len()];
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return None;
        }
        let (notation, factor, exponent) =
            if let Some(step) = DECIMAL.iter().position(|unit| *unit == suffix) {
                (Notation::Decimal, 1, 3 * step as i64 - 9)
            } else if let Some(step) = BINARY.iter().position(|unit| *unit == suffix) {
                (Notation::Binary, 1_i128 << (10 * step), 0)
            } else {
                (
                    Notation::Exponent,
                    1,
                    i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?),
                )
            };
        let fraction = fraction.trim_end_matches('0');
        let fraction = &fraction[..fraction.len().min(18)];
        let digits = whole.bytes().chain(fraction.bytes());
        let mantissa = digits.fold(0_i128, |sum, digit| {
            sum.saturating_mul(10)
                .saturating_add(i128::from(digit - b'0'))
        });
        let scaled = mantissa.saturating_mul(factor);
        let shift = exponent + 9 - fraction.len() as i64;
        let power = 10_i128.saturating_pow(shift.unsigned_abs().min(40) as u32);
        let nanos = if shift >= 0 {
            scaled.saturating_mul(power)
        } else {
            divide_up(scaled, power)
        };
        Some(Quantity {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            notation,
        })
    }

    /// The string that a controller writes back for a quantity that it was given as `text`.
    /// Both spellings give the same hash in KubeRay, so one can replace the other.
    pub fn as_written_back(text: &str) -> Option<String> {
        let quantity = Quantity::parse(text)?;
        // Go caps such amounts in ways of its own, and no node has them.
        let is_huge = quantity.truncated().unsigned_abs() >= 1 << 63;
        if is_huge || go_keeps_spelling(text) {
            return Some(text.to_owned());
        }
        // `1.953125Ki` comes back as `2000`, and that as `2k`, which would be another hash.
        let canonical = quantity.to_string();
        let is_stable = Quantity::parse(&canonical)?.to_string() == canonical;
        Some(if is_stable {
            canonical
        } else {
            text.to_owned()
        })
    }

    /// Whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }

    /// Whether the amount has no fraction.
    pub fn is_whole(self) -> bool {
        self.nanos % NANOS == 0
    }

    /// The amount rounded towards zero.
    pub fn truncated(self) -> i128 {
        self.nanos / NANOS
    }

    /// The sum, in this quantity's notation unless it is zero.
    pub fn plus(self, other: Quantity) -> Quantity {
        let notation = if self.is_zero() {
            other.notation
        } else {
            self.notation
        };
        Quantity {
            nanos: self.nanos.saturating_add(other.nanos).max(-i128::MAX),
            notation,
        }
    }

    /// The amount times a count.
    pub fn times(self, count: i64) -> Quantity {
        Quantity {
            nanos: self.nanos.saturating_mul(i128::from(count)).max(-i128::MAX),
            ..self
        }
    }

    /// The shorter of the decimal and binary spellings, so that equal amounts read the same.
    pub fn shortest(self) -> String {
        let decimal = self.in_notation(Notation::Decimal);
        let binary = self.in_notation(Notation::Binary);
        if binary.len() < decimal.len() && self.truncated().abs() >= 1 << 20 {
            binary
        } else {
            decimal
        }
    }

    /// The amount as a decimal number without a unit.
    pub fn plain(self) -> String {
        let sign = if self.is_negative() { "-" } else { "" };
        let text = format!(
            "{sign}{}.{:09}",
            self.truncated().unsigned_abs(),
            (self.nanos % NANOS).unsigned_abs()
        );
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }

    fn in_notation(self, notation: Notation) -> String {
        Quantity { notation, ..self }.to_string()
    }
}

/// Mirrors the fast path of `ParseQuantity`, which takes some spellings for canonical that are not,
/// such as `1.250` and `+3Gi`, and keeps them.
fn go_keeps_spelling(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &unsigned[..unsigned.len() - suffix.len()];
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = whole.trim_start_matches('0');
    if whole.is_empty() {
        return false;
    }

    if let Some(step) = BINARY
        .iter()
        .position(|unit| *unit == suffix && !unit.is_empty())
    {
        let fits = whole.len() + 3 * step <= 14;
        return fits
            && fraction.is_empty()
            && whole.parse::<u64>().is_ok_and(|value| value % 8 != 0);
    }

    let exponent = match DECIMAL.iter().position(|unit| *unit == suffix) {
        Some(step) => 3 * step as i64 - 9,
        None => suffix[1..].parse().unwrap_or_default(),
    };
    let digits = [whole, fraction].concat();
    let scale = exponent - fraction.len() as i64;
    digits.len() <= 18 && scale >= -9 && scale % 3 == 0 && !digits.ends_with("000")
}

fn divide_up(amount: i128, divisor: i128) -> i128 {
    amount / divisor + i128::from(amount % divisor != 0)
}

/// Divides by `base` as often as it goes evenly, at most `most` times.
fn reduce(mut amount: i128, base: i128, most: usize) -> (i128, usize) {
    let mut steps = 0;
    while steps < most && amount % base == 0 {
        amount /= base;
        steps += 1;
    }
    (amount, steps)
}

/// The canonical form of Kubernetes: the largest unit that leaves no fraction.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        if self.notation == Notation::Binary && self.is_whole() && self.truncated().abs() >= 1024 {
            let (amount, step) = reduce(self.truncated(), 1024, BINARY.len() - 1);
            return write!(f, "{amount}{}", BINARY[step]);
        }
        let (amount, step) = reduce(self.nanos, 1000, DECIMAL.len() - 1);
        match (self.notation, 3 * step as i32 - 9) {
            (Notation::Exponent, exponent) if exponent != 0 => write!(f, "{amount}e{exponent}"),
            _ => write!(f, "{amount}{}", DECIMAL[step]),
        }
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Quantity) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl Ord for Quantity {
    fn cmp(&self, other: &Quantity) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Quantity) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_have_kubernetes_canonical_form() {
        let cases = [
            ("0.5", "500m"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("2e9", "2e9"),
            ("1000", "1k"),
            ("1Ei", "1Ei"),
            ("1E", "1E"),
            ("+.1n", "1n"),
            ("-0", "0"),
        ];
        for (text, canonical) in cases {
            assert_eq!(Quantity::parse(text).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn a_controller_keeps_what_go_takes_for_canonical() {
        let cases = [
            ("2000m", "2"),
            ("1.5Gi", "1536Mi"),
            ("1.125", "1.125"),
            ("1.25", "1250m"),
            ("+3Gi", "+3Gi"),
        ];
        for (text, written) in cases {
            assert_eq!(Quantity::as_written_back(text).unwrap(), written);
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in [
            "", "Gi", "2GB", "2K", "2 Gi", "1.2.3", "2e1.5", "2e", "--1", ".",
        ] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_saturated_amount_can_be_read_back() {
        let lowest = Quantity::parse("-1e99").unwrap().times(2);
        assert_eq!(
            Quantity::parse(&lowest.plus(lowest).to_string()),
            Some(lowest)
        );
    }

    #[test]
    fn arithmetic_is_exact() {
        let tenth = Quantity::parse("0.1").unwrap();
        assert_eq!(
            tenth
                .plus(Quantity::parse("200m").unwrap())
                .times(10)
                .plain(),
            "3"
        );
        assert!(Quantity::parse("1Gi") > Quantity::parse("1G"));
        assert_eq!(Quantity::parse("1073741824").unwrap().shortest(), "1Gi");
    }
}
