//! Numbers as OpenBVE reads them.

/// No object is this large, and products of it stay finite in single precision.
pub const HUGE: f64 = 1e9;

/// The whole text, and only digits, point, sign and exponent.
pub fn strict(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The longest start that is a number, once white space is removed. A dash counts as a minus.
pub fn lenient(field: &str) -> Option<f64> {
    let read = || {
        let mut text: String = field.chars().filter(|letter| !letter.is_whitespace()).collect();
        if let Some(rest) = text.strip_prefix(['\u{2013}', '\u{2014}', '\u{fffd}']) {
            text = format!("-{rest}");
        }
        fast_float2::parse_partial::<f64, _>(&text).ok().map(|(number, _)| number).filter(|number| number.is_finite())
    };
    strict(field).or_else(read).map(|number| number.clamp(-HUGE, HUGE))
}

pub fn rounded(number: f64) -> i64 {
    number.round_ties_even() as i64
}

/// Seconds since midnight, from those or from `HH:MM` or `HH:MM:SS`.
pub fn time_of_day(text: &str) -> Option<f64> {
    let parts = text
        .split(':')
        .map(|part| strict(part).filter(|number| (0.0..=HUGE).contains(number)))
        .collect::<Option<Vec<_>>>()?;
    match parts[..] {
        [seconds] => Some(seconds),
        [hours, minutes] => Some(3600.0 * hours + 60.0 * minutes),
        [hours, minutes, seconds] => Some(3600.0 * hours + 60.0 * minutes + seconds),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_the_longest_start_that_makes_one() {
        let fields = ["1 0.5m", "-.5e1x", "1.2.3", "1e", "1-2", "\u{2013}3", "abc", "nan", "info"];
        assert_eq!(
            fields.map(|field| super::lenient(field).unwrap_or(99.0)),
            [10.5, -5.0, 1.2, 1.0, 1.0, -3.0, 99.0, 99.0, 99.0]
        );
    }
}
