//! Any number of distinct, valid names, half Korean and half Latin, in no order.

const LATIN: [&str; 32] = [
    "ba", "be", "bo", "da", "de", "do", "fa", "fe", "ga", "go", "ha", "he", "ka", "ke", "ko", "la",
    "le", "lu", "ma", "me", "na", "ne", "pa", "po", "sa", "se", "ta", "te", "va", "ve", "za", "zu",
];

/// A different name for every number below 2^31, and no two are twins.
pub fn name(number: u64) -> String {
    // An odd multiplier scatters the numbers and maps no two to one.
    let scattered = (number / 2).wrapping_mul(0x9E37_79B1) % (1 << 30);
    let digit = |place: u32, bits: u32| {
        u16::try_from((scattered >> (place * bits)) % (1 << bits)).expect("it is small")
    };

    if number.is_multiple_of(2) {
        (0..4)
            .filter_map(|place| char::from_u32(0xAC00 + u32::from(digit(place, 8)) * 43))
            .collect()
    } else {
        let mut name: String = (0..6).map(|place| LATIN[usize::from(digit(place, 5))]).collect();
        name[..1].make_ascii_uppercase();
        name
    }
}
