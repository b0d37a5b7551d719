//! The schedules that KubeRay's cron parser accepts: five fields, or a descriptor.

use std::ops::RangeInclusive;

const DESCRIPTORS: [&str; 7] = [
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@midnight",
    "@hourly",
];

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

const FIELDS: [Field; 5] = [
    Field::new("minute", 0..=59, &[]),
    Field::new("hour", 0..=23, &[]),
    Field::new("day of the month", 1..=31, &[]),
    Field::new("month", 1..=12, &MONTHS),
    Field::new("weekday", 0..=6, &WEEKDAYS),
];

/// Says what is wrong with a schedule. Mirrors `ParseStandard` of robfig/cron.
pub fn check(schedule: &str) -> Result<(), String> {
    if schedule.starts_with('@') {
        return check_descriptor(schedule);
    }

    let texts: Vec<&str> = schedule.split_whitespace().collect();
    if texts.len() != FIELDS.len() {
        return Err(format!("it has {} fields instead of 5", texts.len()));
    }

    for (field, text) in FIELDS.iter().zip(texts) {
        if !field.accepts(text) {
            return Err(format!(
                "the {} takes {} to {}, rising ranges, lists and steps",
                field.name,
                field.bounds.start(),
                field.bounds.end()
            ));
        }
    }
    Ok(())
}

fn check_descriptor(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        if duration(interval).is_none() {
            return Err("`@every` takes a duration in h, m or s, such as `90m`".to_owned());
        }
    } else if !DESCRIPTORS.contains(&schedule) {
        let known = DESCRIPTORS.join(", ");
        return Err(format!("the descriptors are {known} and @every"));
    }
    Ok(())
}

/// Reads a duration as Go does, which takes no number without a unit but a lone zero.
pub fn duration(text: &str) -> Option<kube_core::Duration> {
    let is_lone_zero = matches!(text, "0" | "+0" | "-0");
    if !is_lone_zero && !text.ends_with(char::is_alphabetic) {
        return None;
    }
    text.parse().ok()
}

/// One of a schedule's five fields.
struct Field {
    name: &'static str,
    bounds: RangeInclusive<i64>,
    /// The words that stand for its values, from the lowest on.
    words: &'static [&'static str],
}

impl Field {
    const fn new(
        name: &'static str,
        bounds: RangeInclusive<i64>,
        words: &'static [&'static str],
    ) -> Field {
        Field {
            name,
            bounds,
            words,
        }
    }

    /// Whether the text is a list of ranges. The parser skips empty ones.
    fn accepts(&self, text: &str) -> bool {
        text.split(',')
            .all(|range| range.is_empty() || self.accepts_range(range))
    }

    /// Whether the text is like `*`, `5` or `mon-fri`, with an optional `/step`. Mirrors `getRange`.
    fn accepts_range(&self, text: &str) -> bool {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        let has_valid_step = step.parse::<i64>().is_ok_and(|step| step > 0);
        if !has_valid_step {
            return false;
        }

        // After a wildcard, the parser does not read the upper end.
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        if matches!(low, "*" | "?") {
            return true;
        }

        match (self.value_of(low), self.value_of(high)) {
            (Some(low), Some(high)) => low <= high,
            _ => false,
        }
    }

    /// The value that a word or number stands for, if it is within bounds.
    fn value_of(&self, text: &str) -> Option<i64> {
        let is_named = |word: &&str| word.eq_ignore_ascii_case(text);
        if let Some(index) = self.words.iter().position(is_named) {
            return Some(self.bounds.start() + index as i64);
        }

        text.parse()
            .ok()
            .filter(|value| self.bounds.contains(value))
    }
}
