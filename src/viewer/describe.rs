//! Describes the inputs, the options, a model and a frame to the page.

use serde_json::{Value, json};

use super::State;
use crate::api::{Model, Picture};
use crate::formats::{self, Format};
use crate::scene::Result;
use crate::shot::Shot;
use crate::shot::option_table::{AnyOption, Arity, Options, ValueKind};

/// Returns what the page needs before it shows anything.
pub fn catalogue(state: &State) -> Value {
    let options = Shot::table().into_iter().filter(|option| option.info().value_kind != ValueKind::SearchPath);
    json!({
        "models": Vec::from_iter(state.inputs.keys()),
        "options": Vec::from_iter(options.map(option)),
        "initial": Vec::from_iter(state.policy.initial_options.pairs().map(|(name, value)| json!([name, value.to_string_lossy()]))),
    })
}

fn option(option: &dyn AnyOption) -> Value {
    let info = option.info();
    json!({
        "name": info.name,
        "help": info.help,
        "syntax": info.value_name,
        "isFlag": info.arity == Arity::Flag,
        "repeats": info.arity == Arity::Repeated,
        "choices": (info.completions)(),
        "replaces": Vec::from_iter(info.replaces.iter().chain(&info.conflicts_with).map(|other| other.name)),
    })
}

/// Returns the model's `info`, with the teams, settings and rules of its game.
pub fn model(model: &Model) -> Result<Value> {
    let renderer = model.renderer();
    let is_of_game = |key: &str| game_of(key) == game_of_format(renderer.loaded.format);
    let settings = formats::settings().filter(|setting| is_of_game(setting.key())).map(|setting| {
        let key = setting.key();
        let values = if setting.has_values_of_model() { renderer.model().setting_values(key) } else { Vec::new() };
        json!({ "key": key, "help": setting.help(), "syntax": setting.value_syntax(), "values": values })
    });
    Ok(json!({
        "info": model.info()?,
        "format": renderer.loaded.format.title,
        "teams": renderer.model().team_names(),
        "settings": Vec::from_iter(settings),
        "rules": Vec::from_iter(formats::rules().filter(|rule| is_of_game(rule.id))),
    }))
}

/// Returns the start of a rule's id or a setting's key, such as `wow`. All the formats of a game share it.
fn game_of(key: &str) -> &str {
    key.split('.').next().unwrap_or(key)
}

fn game_of_format(format: &Format) -> &'static str {
    format.rules.first().map_or("", |rule| game_of(rule.id))
}

/// Returns a picture's size and warnings, and the camera from which the page moves on.
pub fn frame(model: &Model, picture: &Picture) -> Value {
    json!({
        "width": picture.width(),
        "height": picture.height(),
        "warnings": picture.warnings(),
        "shot": picture.shot(),
        "controls": picture.shot().map(|shot| shot.controls),
        "worldUp": model.renderer().axes().up.to_array(),
    })
}
