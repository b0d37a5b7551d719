//! The text of a quantity, taken apart.

/// Each is 1024 times the one before.
pub const BINARY_UNITS: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Each is 1000 times the one before.
pub const DECIMAL_UNITS: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// The power of ten of the smallest unit, `n`.
const NANO_EXPONENT: i64 = -9;
/// Digits of a fraction past these are dropped, so that they cannot overflow the amount.
const LONGEST_FRACTION: usize = 18;
/// Ten to this power saturates an `i128`, as any larger power would.
const SATURATING_EXPONENT: u64 = 40;

/// The power of ten of the unit at an index of [`DECIMAL_UNITS`].
pub fn decimal_exponent(step: usize) -> i64 {
    NANO_EXPONENT + 3 * step as i64
}

/// What follows the number.
#[derive(Clone, Copy)]
pub enum Suffix {
    /// One of [`DECIMAL_UNITS`], which includes no suffix at all.
    Decimal { exponent: i64 },
    /// The unit at this index of [`BINARY_UNITS`].
    Binary { step: usize },
    /// As in `2e9`.
    Exponent { exponent: i64 },
}

impl Suffix {
    fn parse(text: &str) -> Option<Suffix> {
        if let Some(step) = DECIMAL_UNITS.iter().position(|unit| *unit == text) {
            let exponent = decimal_exponent(step);
            return Some(Suffix::Decimal { exponent });
        }
        if let Some(step) = BINARY_UNITS.iter().position(|unit| *unit == text) {
            return Some(Suffix::Binary { step });
        }

        let exponent: i32 = text.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Suffix::Exponent {
            exponent: exponent.into(),
        })
    }
}

/// A quantity as it is written.
pub struct Literal<'a> {
    is_negative: bool,
    /// The digits before the point.
    whole: &'a str,
    /// The digits after the point.
    fraction: &'a str,
    pub suffix: Suffix,
}

impl Literal<'_> {
    pub fn parse(text: &str) -> Option<Literal<'_>> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix =
            unsigned.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '.');
        let number = &unsigned[..unsigned.len() - suffix.len()];

        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let has_digits = !whole.is_empty() || !fraction.is_empty();
        if !has_digits || fraction.contains('.') {
            return None;
        }

        Some(Literal {
            is_negative: text.starts_with('-'),
            whole,
            fraction,
            suffix: Suffix::parse(suffix)?,
        })
    }

    /// The amount in billionths, rounded away from zero.
    pub fn nanos(&self) -> i128 {
        let fraction = self.fraction.trim_end_matches('0');
        let fraction = &fraction[..fraction.len().min(LONGEST_FRACTION)];

        // All digits are read as one integer. `shift` says where the point then has to go.
        let mut amount: i128 = 0;
        for digit in self.whole.bytes().chain(fraction.bytes()) {
            let digit = i128::from(digit - b'0');
            amount = amount.saturating_mul(10).saturating_add(digit);
        }
        let mut shift = -NANO_EXPONENT - fraction.len() as i64;

        match self.suffix {
            Suffix::Binary { step } => amount = amount.saturating_mul(1 << (10 * step)),
            Suffix::Decimal { exponent } | Suffix::Exponent { exponent } => shift += exponent,
        }

        let power = 10_i128.saturating_pow(shift.unsigned_abs().min(SATURATING_EXPONENT) as u32);
        let nanos = if shift >= 0 {
            amount.saturating_mul(power)
        } else {
            divide_rounding_up(amount, power)
        };
        if self.is_negative { -nanos } else { nanos }
    }

    /// Mirrors the fast path of `ParseQuantity`, which takes some spellings for canonical that are
    /// not, such as `1.250` and `+3Gi`, and keeps them.
    pub fn is_kept_by_go(&self) -> bool {
        // That path is only for amounts whose digits are sure to fit an `int64`.
        const MOST_DECIMAL_DIGITS: usize = 18;
        const MOST_BINARY_DIGITS: usize = 14;

        let whole = self.whole.trim_start_matches('0');
        if whole.is_empty() {
            return false;
        }

        match self.suffix {
            Suffix::Binary { step } => {
                // Each step of 1024 counts as three digits.
                let fits = whole.len() + 3 * step <= MOST_BINARY_DIGITS;
                // Go's quick test that no larger unit would do.
                let is_in_largest_unit = whole.parse::<u64>().is_ok_and(|amount| amount % 8 != 0);
                fits && self.fraction.is_empty() && is_in_largest_unit
            }
            Suffix::Decimal { exponent } | Suffix::Exponent { exponent } => {
                let digits = [whole, self.fraction].concat();
                let scale = exponent - self.fraction.len() as i64;

                let fits = digits.len() <= MOST_DECIMAL_DIGITS && scale >= NANO_EXPONENT;
                let is_in_largest_unit = scale % 3 == 0 && !digits.ends_with("000");
                fits && is_in_largest_unit
            }
        }
    }
}

fn divide_rounding_up(amount: i128, divisor: i128) -> i128 {
    let quotient = amount / divisor;
    if amount % divisor == 0 {
        quotient
    } else {
        quotient + 1
    }
}
