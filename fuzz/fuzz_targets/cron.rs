//! No schedule panics, and spaces round the fields change nothing.
#![no_main]

use rayform::for_tests::check_cron;

libfuzzer_sys::fuzz_target!(|schedule: &str| {
    if check_cron(schedule).is_ok() && !schedule.starts_with('@') {
        assert_eq!(check_cron(&format!(" {schedule} ")), Ok(()));
    }
});
