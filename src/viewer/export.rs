//! Writes a picture's options as a command line and as a job of a plan. Their paths are absolute, so they work anywhere.

use serde_json::json;
use toml::{Table, Value};

use super::query::Query;
use crate::farm::paths::normalised;
use crate::scene::{Error, Result};
use crate::shot::option_table::{Arity, Options, ValueKind};
use crate::shot::{OptionValues, Shot};

pub fn describe(query: &Query<'_>) -> Result<serde_json::Value> {
    let options = query.options.effective::<Shot>().with_paths(normalised)?;
    let model = normalised(&query.input.path).display().to_string();
    let file_name = format!("{}.png", query.input.path.file_name().unwrap_or_default().display());
    Ok(json!({ "command": command(&model, &options, &file_name)?, "plan": plan_entry(model, &options) }))
}

fn command(model: &str, options: &OptionValues, file_name: &str) -> Result<String> {
    let flags = options.flags();
    // A word with an `=` would be quoted, so each value that allows it is a word of its own.
    let words = flags.iter().flat_map(|flag| match flag.split_once('=') {
        Some((name, value)) if Shot::find(&name[2..]).is_some_and(|option| option.info.arity == Arity::One) => {
            vec![name, value]
        }
        _ => vec![flag.as_str()],
    });
    let output = format!("./{file_name}");
    let words = ["polykiln", "thumb", model].into_iter().chain(words).chain(["-o", &output]);
    shlex::try_join(words).map_err(|error| Error::invalid_option(format!("no shell can take this: {error}")))
}

fn plan_entry(model: String, options: &OptionValues) -> String {
    let mut job = Table::from_iter([("name".to_owned(), "view".into()), ("inputs".to_owned(), model.into())]);
    let mut settings = Table::new();
    for (name, value) in options.pairs() {
        let text = value.to_string_lossy().into_owned();
        let Some(info) = Shot::find(name).map(|option| &option.info) else { continue };
        if let (ValueKind::Setting, Some((key, value))) = (info.value_kind, text.split_once('=')) {
            settings.insert(key.to_owned(), value.into());
        } else if info.arity != Arity::Repeated {
            job.insert(name.to_owned(), text.into());
        } else if let Value::Array(values) = job.entry(name).or_insert(Value::Array(Vec::new())) {
            values.push(text.into());
        }
    }
    job.extend((!settings.is_empty()).then(|| ("set".to_owned(), settings.into())));
    let lines: String = job.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    format!("[[job]]\n{lines}")
}
