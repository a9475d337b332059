//! Answers each of the page's requests.

use std::sync::atomic::Ordering;
use std::sync::{MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::{Value, json};

use super::http::Response;
use super::open_model::OpenModel;
use super::query::Query;
use super::{State, describe, export};
use crate::api::{Model, Picture};
use crate::farm::pages;
use crate::scene::Result;
use crate::shot::parse;

const SCRIPTS: [(&str, &str); 10] = [
    ("/browse.js", include_str!("page/browse.js")),
    ("/camera.js", include_str!("page/camera.js")),
    ("/dom.js", include_str!("page/dom.js")),
    ("/gestures.js", include_str!("page/gestures.js")),
    ("/main.js", include_str!("page/main.js")),
    ("/panels.js", include_str!("page/panels.js")),
    ("/player.js", include_str!("page/player.js")),
    ("/server.js", include_str!("page/server.js")),
    ("/stage.js", include_str!("page/stage.js")),
    ("/state.js", include_str!("page/state.js")),
];

/// Returns the response for a path. A model or a value that is wrong is an answer like any other, with an `error`.
pub fn respond(path: &str, query: &str, state: &State) -> Response {
    let parsed = || Query::parse(query, state);
    let json_or_error =
        |result: Result<Value>| Response::json(&result.unwrap_or_else(|error| json!({ "error": error.to_string() })));
    match path {
        "/" => Response::new("text/html; charset=utf-8", include_str!("page/index.html")),
        "/style.css" => Response::new("text/css", [pages::STYLE, include_str!("page/style.css")].concat()),
        "/catalogue" => Response::json(&describe::catalogue(state)),
        "/changes" => {
            let watched = lock_model(state).as_ref().map(OpenModel::watched).unwrap_or_default();
            Response::json(&json!({ "generation": state.watcher.check(&watched) }))
        }
        "/model" => json_or_error(parsed().and_then(|query| describe::model(&open(&query, state)?))),
        "/export" => json_or_error(parsed().and_then(|query| export::describe(&query))),
        "/frame" => frame(parsed(), state),
        "/thumbnail" => {
            let generation = state.watcher.current();
            frame_response(
                parsed().and_then(|query| generation.loader.open(&query.input.path, &query.shot)),
                generation.number,
            )
        }
        "/picture.png" => match parsed().and_then(|query| open(&query, state)?.render()?.to_png()) {
            Ok(png) => Response::new("image/png", png),
            Err(error) => Response::status(422, &error.to_string()),
        },
        _ => match (path.strip_prefix("/explain/"), SCRIPTS.iter().find(|(name, _)| *name == path)) {
            (Some(pixel), _) => json_or_error(parsed().and_then(|query| explain(&query, pixel, state))),
            (_, Some((_, script))) => Response::new("text/javascript", *script),
            _ => Response::status(404, "the viewer has no such page"),
        },
    }
}

fn lock_model(state: &State) -> MutexGuard<'_, Option<OpenModel>> {
    state.open_model.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open(query: &Query<'_>, state: &State) -> Result<Model> {
    OpenModel::get(&mut lock_model(state), query, &state.watcher.current())
}

fn explain(query: &Query<'_>, pixel: &str, state: &State) -> Result<Value> {
    Ok(json!(open(query, state)?.explain(&query.shot, Some(parse::integers(pixel, "X,Y")?))?.pixel))
}

/// Draws frames one at a time, and drops a request if a later one has come while it waited.
fn frame(query: Result<Query<'_>>, state: &State) -> Response {
    let number = state.latest_frame.fetch_add(1, Ordering::Relaxed) + 1;
    let mut slot = lock_model(state);
    if state.latest_frame.load(Ordering::Relaxed) != number {
        return Response::frame(&json!({ "stale": true }), None);
    }
    let generation = state.watcher.current();
    frame_response(query.and_then(|query| OpenModel::get(&mut slot, &query, &generation)), generation.number)
}

fn frame_response(model: Result<Model>, generation: u64) -> Response {
    let start = Instant::now();
    let described = |model: Model, picture: Picture| {
        let mut description = describe::frame(&model, &picture);
        description["generation"] = generation.into();
        description["milliseconds"] = (start.elapsed().as_secs_f64() * 1000.0).into();
        Response::frame(&description, Some(picture))
    };
    model
        .and_then(|model| model.render().map(|picture| described(model, picture)))
        .unwrap_or_else(|error| Response::frame(&json!({ "error": error.to_string(), "generation": generation }), None))
}
