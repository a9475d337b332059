//! OpenBVE's number syntax, and its CSV files as spreadsheets save them.

use polykiln::internals::common::parse_warnings::ParseWarnings;
use polykiln::internals::formats::openbve::number::parse_lenient;
use polykiln::internals::formats::openbve::spreadsheet::to_plain_text;
use polykiln::internals::scene::Deadline;
use proptest::prelude::*;

use crate::support::seeded;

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

/// Saves rows as a spreadsheet does: padded to one length, with the cells quoted that need it or all of them.
fn saved(rows: &[Vec<String>], delimiter: &str, has_decimal_commas: bool, quotes_all: bool) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap();
    let save_cell = |cell: &String| {
        let cell = if has_decimal_commas { cell.replace('.', ",") } else { cell.clone() };
        if quotes_all || cell.contains(delimiter) { format!("\"{cell}\"") } else { cell }
    };
    let save_row = |row: &Vec<String>| {
        Vec::from_iter(row.iter().map(save_cell)).join(delimiter) + &delimiter.repeat(width - row.len()) + "\r\n"
    };
    rows.iter().map(save_row).collect()
}

fn row() -> impl Strategy<Value = Vec<String>> {
    ("AddVertex|Cube|Translate|AddFace2", prop::collection::vec("-?[0-9]{1,3}(\\.[0-9]{1,4})?", 1..6))
        .prop_map(|(command, numbers)| [vec![command], numbers].concat())
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn what_a_spreadsheet_saved_is_restored(
        rows in prop::collection::vec(row(), 1..8),
        delimiter in "[,;\t]",
        has_decimal_commas: bool,
        quotes_all: bool,
    ) {
        let text = saved(&rows, &delimiter, has_decimal_commas, quotes_all);
        let restored = to_plain_text(text, Deadline::default(), &mut ParseWarnings::default());
        let restored_rows = restored.lines().map(|row| row.trim_end_matches(','));
        prop_assert_eq!(Vec::from_iter(restored_rows), Vec::from_iter(rows.iter().map(|row| row.join(","))));
    }

    #[test]
    fn any_text_keeps_its_line_numbers(text in "(Cube|\\.Curve|[0-9,;\t\" \né])*\n") {
        let line_count = text.lines().count();
        prop_assert_eq!(to_plain_text(text, Deadline::default(), &mut ParseWarnings::default()).lines().count(), line_count);
    }
}
