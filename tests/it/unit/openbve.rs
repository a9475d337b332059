//! OpenBVE's number syntax.

use polykiln::internals::formats::openbve::number::parse_lenient;

#[test]
fn a_lenient_number_is_the_longest_prefix_that_parses() {
    for (text, expected) in [("1 0.5m", 10.5), ("-.5e1x", -5.0), ("1.2.3", 1.2), ("1e", 1.0), ("1-2", 1.0)] {
        assert_eq!(parse_lenient(text), Some(expected), "{text}");
    }
    assert_eq!(parse_lenient("\u{2013}3"), Some(-3.0));
    for text in ["abc", "nan", "info"] {
        assert_eq!(parse_lenient(text), None, "{text}");
    }
}
