//! Compares the atlas files of sprite sheets, which hold the pivots, the frames' rectangles and the timing.

use std::path::Path;

use serde_json::Value;

use super::case::{Case, Verdict};
use crate::assets::text;
use crate::farm::gate::FileKind;

pub fn is_atlas(name: &str) -> bool {
    FileKind::of_output(Path::new(name)) == FileKind::Atlas
}

/// Compares two atlas files. Line endings do not count, nor does the layout of JSON.
pub fn compare(name: &str, expected: &[u8], actual: &[u8]) -> Case {
    let [expected, actual] = [expected, actual].map(text::decode);
    let difference = match [&expected, &actual].map(|text| serde_json::from_str::<Value>(text)) {
        [Ok(expected), Ok(actual)] => first_different_value("", &expected, &actual),
        _ => first_different_line(&expected, &actual),
    };
    match difference {
        Some(detail) => Case::new(name, Verdict::Changed, detail),
        None => Case::new(name, Verdict::Pass, ""),
    }
}

/// Describes the first difference below a path, as in `/frames/tank_000/frame/x was 3, is 11`.
fn first_different_value(path: &str, old: &Value, new: &Value) -> Option<String> {
    let within = |key: &dyn std::fmt::Display, old: Option<&Value>, new: Option<&Value>| match old.zip(new) {
        Some((old, new)) => first_different_value(&format!("{path}/{key}"), old, new),
        None => Some(format!("{path}/{key} is {}", if old.is_some() { "gone" } else { "new" })),
    };
    match (old, new) {
        _ if old == new => None,
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys()).find_map(|key| within(key, old.get(key), new.get(key)))
        }
        (Value::Array(old), Value::Array(new)) => {
            (0..old.len().max(new.len())).find_map(|index| within(&index, old.get(index), new.get(index)))
        }
        // A formatter may write 1.0 as 1.
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => None,
        _ => Some(format!("{path} was {:.80}, is {:.80}", old.to_string(), new.to_string())),
    }
}

fn first_different_line(old: &str, new: &str) -> Option<String> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let index = (0..old.len().max(new.len())).find(|&index| old.get(index) != new.get(index))?;
    let [old, new] = [old, new].map(|lines| lines.get(index).map_or("", |line| line.trim()));
    Some(format!("line {} was `{old:.80}`, is `{new:.80}`", index + 1))
}
