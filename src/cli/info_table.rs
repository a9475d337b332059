//! `polykiln info` for many models: a row, or a line of JSON, for each.

use serde_json::json;

use super::{Outcome, console};
use crate::api::Loader;
use crate::farm::{Input, in_parallel};
use crate::scene::Result;
use crate::scene::words::{counted, listed};
use crate::{Info, Shot};

const HEADINGS: [&str; 7] = ["model", "format", "triangles", "clips", "size", "warnings", "missing textures"];
/// The columns that are aligned to the right.
const NUMBER_COLUMNS: [usize; 3] = [2, 3, 5];

type Row = [String; HEADINGS.len()];

pub fn run(inputs: &[Input], loader: &Loader, mut shot: Shot, as_json: bool) -> Result<Outcome> {
    /// A description may be large, so only this many are in memory at a time.
    const BATCH_LEN: usize = 256;
    shot.composition.is_for_batch = true;
    let describe = |input: &Input| match &input.error {
        Some(error) => Err(error.clone()),
        None => loader.open(&input.path, &shot)?.info(),
    };
    let mut outcome = Outcome::Success;
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    for batch in inputs.chunks(BATCH_LEN) {
        for (input, result) in batch.iter().zip(in_parallel(batch, describe)) {
            match result {
                Ok(info) if as_json => console::write(&console::json_line(&info)?)?,
                Ok(info) => rows.push(row(input, &info)),
                Err(error) => {
                    outcome = Outcome::report_error(&error);
                    if as_json {
                        let failure = json!({ "input": input.path.display().to_string(), "error": error.to_string() });
                        console::write(&console::json_line(&failure)?)?;
                    }
                }
            }
        }
    }
    if !as_json {
        console::write_lines(&[aligned(&rows), vec![summary(&rows[1..], inputs.len())]].concat())?;
    }
    Ok(outcome)
}

fn row(input: &Input, info: &Info) -> Row {
    let size = info.bounds.map(|bounds| [0, 1, 2].map(|axis| length(bounds.max[axis] - bounds.min[axis])).join(" x "));
    let missing = Vec::from_iter(info.textures.iter().filter(|texture| !texture.found).map(|texture| &texture.name));
    [
        input.relative.display().to_string(),
        info.format.to_owned(),
        info.triangles.to_string(),
        info.clips.len().to_string(),
        size.unwrap_or_else(|| "empty".to_owned()),
        info.warnings.len().to_string(),
        listed(&missing),
    ]
}

/// Formats a length with about three digits.
fn length(value: f32) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}

fn aligned(rows: &[Row]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; HEADINGS.len()] = std::array::from_fn(width);
    let pad = |(column, cell): (usize, &String)| {
        let width = widths[column];
        if NUMBER_COLUMNS.contains(&column) { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(pad)).join("  ").trim_end().to_owned()).collect()
}

fn summary(rows: &[Row], input_count: usize) -> String {
    let lacking = rows.iter().filter(|[.., missing]| !missing.is_empty()).count();
    format!("{}: {lacking} with missing textures, {} failed", counted(input_count, "model"), input_count - rows.len())
}
