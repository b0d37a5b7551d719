//! Every spelling that we give a quantity reads back as the same amount.
#![no_main]

use rayform::for_tests::Quantity;

fn assert_reads_back(amount: Quantity) {
    for spelling in [amount.to_string(), amount.shortest(), amount.plain()] {
        assert_eq!(Quantity::parse(&spelling), Some(amount), "{spelling}");
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(quantity) = Quantity::parse(text) {
        assert_reads_back(quantity);

        let huge_total = quantity.times(i64::MAX).plus(quantity);
        assert_reads_back(huge_total);
    }
});
