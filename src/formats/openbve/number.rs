//! Parses numbers as OpenBVE does.

/// The limit to which numbers are clamped. No object is this large, and products of it stay finite as `f32`.
pub const MAX_MAGNITUDE: f64 = 1e9;

/// Parses text that is a finite number and nothing else.
pub fn parse_strict(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Parses the longest prefix that is a number, once all white space is removed. A leading dash counts as a minus.
pub fn parse_lenient(text: &str) -> Option<f64> {
    let number = parse_strict(text).or_else(|| parse_prefix(text))?;
    Some(number.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
}

fn parse_prefix(text: &str) -> Option<f64> {
    /// An en dash, an em dash, a minus sign, and what each becomes when it is decoded wrongly.
    const DASHES: [char; 4] = ['\u{2013}', '\u{2014}', '\u{2212}', char::REPLACEMENT_CHARACTER];
    let mut text: String = text.chars().filter(|letter| !letter.is_whitespace()).collect();
    if let Some(rest) = text.strip_prefix(DASHES) {
        text = format!("-{rest}");
    }
    let (number, _) = fast_float2::parse_partial::<f64, _>(&text).ok()?;
    number.is_finite().then_some(number)
}

/// Rounds to the nearest integer, and a tie to the even one.
pub fn round_to_integer(number: f64) -> i64 {
    number.round_ties_even() as i64
}

/// Parses `SECONDS`, `HH:MM` or `HH:MM:SS` as seconds since midnight.
pub fn parse_time_of_day(text: &str) -> Option<f64> {
    let parse_part = |part| parse_strict(part).filter(|number| (0.0..=MAX_MAGNITUDE).contains(number));
    let parts: Vec<f64> = text.split(':').map(parse_part).collect::<Option<_>>()?;
    match parts[..] {
        [seconds] => Some(seconds),
        [hours, minutes] => Some(3600.0 * hours + 60.0 * minutes),
        [hours, minutes, seconds] => Some(3600.0 * hours + 60.0 * minutes + seconds),
        _ => None,
    }
}
