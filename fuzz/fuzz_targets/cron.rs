//! No schedule panics, and spaces round the fields change nothing.
#![no_main]

use rayform::model::kuberay::cron;

libfuzzer_sys::fuzz_target!(|schedule: &str| {
    if cron::check(schedule).is_ok() && !schedule.starts_with('@') {
        assert_eq!(cron::check(&format!(" {schedule} ")), Ok(()));
    }
});
