//! `polykiln info`: lists what is in a model.

use crate::scene::Result;
use crate::scene::words::counted;
use crate::{Info, Loader};
use serde_json::Value;

use super::input_args::InputArgs;
use super::option_args::ShotArgs;
use super::{Outcome, console, info_table};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,
    /// Print the result as JSON: for several models, one line each
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shot: ShotArgs,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let shot = arguments.shot.shot()?;
    let loader = Loader::new();
    let store = loader.store_for(&shot);
    let Some(file) = arguments.inputs.single_model(&store) else {
        return info_table::run(&arguments.inputs.search_without_output(&store)?, &loader, shot, arguments.json);
    };
    let info = loader.open(file, &shot)?.info()?;
    if arguments.json {
        console::write(&console::json(&info)?)?;
    } else {
        console::write_lines(&lines(&info))?;
    }
    Ok(Outcome::Success)
}

fn lines(info: &Info) -> Vec<String> {
    let field = |name: &str, value: &dyn std::fmt::Display| format!("  {name:<10} {value}");
    let mut lines = vec![
        format!("{}: {}", info.input, info.format_title),
        field("root", &info.root),
        field("triangles", &info.triangles),
    ];
    let point = |[x, y, z]: [f32; 3]| format!("{x:.3}, {y:.3}, {z:.3}");
    if let Some(bounds) = &info.bounds {
        lines.push(field("bounds", &format!("{} to {}", point(bounds.min), point(bounds.max))));
    }
    for (name, value) in &info.details {
        let rows = match value {
            Value::Array(rows) if rows.iter().any(|row| row.is_array() || row.is_object()) => {
                rows.iter().map(plain_text).collect()
            }
            _ => vec![plain_text(value)],
        };
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
            lines.push(field(if index == 0 { name } else { "" }, row));
        }
    }

    let mut section = |noun: &str, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.extend([String::new(), counted(rows.len(), noun)]);
            lines.extend(rows.into_iter().map(|row| format!("  {row}")));
        }
    };
    let clips = info.clips.iter().enumerate();
    section(
        "clip",
        clips
            .map(|(i, clip)| {
                format!("{i:<3} {:<24} {:.3} s{}", clip.name, clip.seconds, if clip.looping { ", loops" } else { "" })
            })
            .collect(),
    );
    section("part", part_tree(info));
    section("point", info.points.clone());
    section(
        "texture",
        info.textures
            .iter()
            .map(|used| format!("{:<24} {}", used.name, used.file.as_deref().unwrap_or("MISSING")))
            .collect(),
    );
    section(
        "warning",
        info.warnings.iter().map(|warning| format!("{} [{}]", warning.message, warning.kind.name())).collect(),
    );
    lines
}

/// Formats a JSON value without quotes or brackets, and leaves out empty fields.
fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let filled =
                fields.iter().map(|(name, value)| (name, plain_text(value))).filter(|(_, text)| !text.is_empty());
            filled.map(|(name, text)| format!("{} {text}", name.replace('_', " "))).collect::<Vec<_>>().join("; ")
        }
        other => other.to_string(),
    }
}

/// Returns a line for each part, indented by its depth in the hierarchy.
fn part_tree(info: &Info) -> Vec<String> {
    const MAX_INDENT: usize = 16;
    let mut children = vec![Vec::new(); info.parts.len()];
    let mut roots = Vec::new();
    // The lists are built in reverse, so that the stack gives the parts back in their order.
    for (index, part) in info.parts.iter().enumerate().rev() {
        match part.parent.and_then(|parent| children.get_mut(parent)) {
            Some(siblings) => siblings.push(index),
            None => roots.push(index),
        }
    }
    let mut rows = Vec::new();
    let mut stack = Vec::from_iter(roots.iter().map(|&root| (root, 0)));
    while let Some((index, depth)) = stack.pop() {
        let part = &info.parts[index];
        let name = if part.name.is_empty() { "(unnamed)" } else { &part.name };
        let name = format!("{}{name}", "  ".repeat(MAX_INDENT.min(depth)));
        rows.push(if part.faces == 0 { name } else { format!("{name:<24} {}", counted(part.faces, "face")) });
        stack.extend(children[index].iter().map(|&child| (child, depth + 1)));
    }
    rows
}
