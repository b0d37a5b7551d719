//! Every spelling that we give a quantity reads back as the same amount.
#![no_main]

use rayform::for_tests::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(quantity) = Quantity::parse(text) {
        for amount in [quantity, quantity.times(i64::MAX).plus(quantity)] {
            for spelling in [amount.to_string(), amount.shortest(), amount.plain()] {
                assert_eq!(Quantity::parse(&spelling), Some(amount), "{spelling}");
            }
        }
    }
});
