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
const FIELDS: [(&str, RangeInclusive<i64>, &[&str]); 5] = [
    ("minute", 0..=59, &[]),
    ("hour", 0..=23, &[]),
    ("day of the month", 1..=31, &[]),
    ("month", 1..=12, &MONTHS),
    ("weekday", 0..=6, &WEEKDAYS),
];

/// Says what is wrong with a schedule.
pub fn check(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return duration(interval)
            .map(drop)
            .ok_or_else(|| "`@every` takes a duration in h, m or s, such as `90m`".to_owned());
    }
    if schedule.starts_with('@') {
        let known = DESCRIPTORS.contains(&schedule);
        return known
            .then_some(())
            .ok_or_else(|| format!("the descriptors are {} and @every", DESCRIPTORS.join(", ")));
    }
    let fields: Vec<&str> = schedule.split_whitespace().collect();
    if fields.len() != FIELDS.len() {
        return Err(format!("it has {} fields instead of 5", fields.len()));
    }
    for (field, (name, bounds, words)) in fields.into_iter().zip(&FIELDS) {
        if !field
            .split(',')
            .filter(|part| !part.is_empty())
            .all(|part| is_range(part, bounds, words))
        {
            return Err(format!(
                "the {name} takes {} to {}, rising ranges, lists and steps",
                bounds.start(),
                bounds.end()
            ));
        }
    }
    Ok(())
}

/// Reads a duration as Go does, which takes no number without a unit but a lone zero.
pub fn duration(text: &str) -> Option<kube_core::Duration> {
    let has_unit = text.ends_with(char::is_alphabetic) || matches!(text, "0" | "+0" | "-0");
    text.parse().ok().filter(|_| has_unit)
}

fn is_range(part: &str, bounds: &RangeInclusive<i64>, words: &[&str]) -> bool {
    let (range, step) = part.split_once('/').unwrap_or((part, "1"));
    let (low, high) = range.split_once('-').unwrap_or((range, range));
    let value = |text: &str| {
        let named = words
            .iter()
            .position(|word| word.eq_ignore_ascii_case(text));
        named
            .map(|index| bounds.start() + index as i64)
            .or(text.parse().ok())
            .filter(|value| bounds.contains(value))
    };
    step.parse::<i64>().is_ok_and(|step| step > 0)
        && (matches!(low, "*" | "?")
            || value(low)
                .zip(value(high))
                .is_some_and(|(low, high)| low <= high))
}
