//! What an unquoted scalar means to Kubernetes: YAML 1.1 as Go's parser reads it, then JSON.

use super::Value;

/// The value of an unquoted scalar. `.inf` and `.nan` come back as floats that JSON cannot hold.
pub fn resolve(text: &str) -> Value {
    let Some(first) = text.bytes().next() else {
        return Value::Null;
    };
    let special = match first {
        b'0'..=b'9' | b'+' | b'-' | b'.' => number(text),
        _ if text.len() <= 5 => word(text),
        _ => None,
    };
    special.unwrap_or_else(|| text.into())
}

fn word(text: &str) -> Option<Value> {
    match text {
        "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn number(text: &str) -> Option<Value> {
    if matches!(
        text.strip_prefix(['+', '-']).unwrap_or(text),
        ".inf" | ".Inf" | ".INF"
    ) || matches!(text, ".nan" | ".NaN" | ".NAN")
    {
        return Some(Value::Float(f64::NAN));
    }
    if !text.starts_with('.') && text.contains('_') {
        let digits = text.replace('_', "");
        return integer(&digits).or_else(|| float(&digits));
    }
    integer(text).or_else(|| float(text))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let number = if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    };
    Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
}

fn float(text: &str) -> Option<Value> {
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
    {
        return None;
    }
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    // Objects reach the API server as JSON, which writes 2.0 as 2.
    let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    Some(if is_whole {
        Value::Int(number as i64)
    } else {
        Value::Float(number)
    })
}

/// Whether every YAML reader, 1.1 or 1.2, reads the text back as this string without quotes.
pub fn is_safe_unquoted(text: &str) -> bool {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let bytes = text.as_bytes();
    let starts_safely = match bytes {
        [b'0'..=b'9', ..] => return is_quantity_or_version(text),
        [b'-', b'-', letter, ..] | [b'-', letter, ..] => letter.is_ascii_alphabetic(),
        [first, ..] => first.is_ascii_alphabetic() || *first == b'/',
        [] => false,
    };
    if !starts_safely
        || (bytes.len() <= 5 && WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)))
    {
        return false;
    }
    // Most strings are keys and names, which the first test settles.
    bytes
        .iter()
        .all(|byte| matches!(byte, b'!'..=b'9' | b';'..=b'~'))
        || (bytes.iter().all(|byte| matches!(byte, b' '..=b'~'))
            && !bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"))
            && !text.ends_with([' ', ':']))
}

fn is_quantity_or_version(text: &str) -> bool {
    match text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "" => text.matches('.').count() >= 2,
        unit => matches!(
            unit,
            "m" | "k" | "M" | "G" | "T" | "Ki" | "Mi" | "Gi" | "Ti"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_read_as_kubectl_reads_them() {
        let cases: [(&str, Value); 16] = [
            ("0755", 493.into()),
            ("0o17", 15.into()),
            ("-0x1F", (-31).into()),
            ("08", 8.into()),
            ("1e3", 1000.into()),
            ("1_000", 1000.into()),
            ("2.10", Value::Float(2.1)),
            (".5", Value::Float(0.5)),
            ("on", true.into()),
            ("N", false.into()),
            ("yEs", "yEs".into()),
            ("~", Value::Null),
            ("2024-01-01", "2024-01-01".into()),
            ("12:30:45", "12:30:45".into()),
            ("2.58.0", "2.58.0".into()),
            ("1e999", "1e999".into()),
        ];
        for (text, expected) in cases {
            assert_eq!(resolve(text), expected, "{text}");
        }
    }
}
