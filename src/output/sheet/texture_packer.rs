//! TexturePacker's JSON, as PixiJS and Phaser read it.

use serde_json::{Value, json};

use super::atlas::{Atlas, short};
use crate::shot::{Animation, Pass};

fn frames<'a>(atlas: &'a Atlas<'_>, page: usize) -> impl Iterator<Item = (String, Value)> + 'a {
    let of = move |animation: &'a Animation| {
        animation.sprites.clone().map(move |sprite| (atlas.names.frame(animation, sprite), atlas.frame(page, sprite)))
    };
    atlas.animations_on(page).iter().flat_map(of)
}

/// The lists of frames, and beside them what the format has no place for.
fn animations(atlas: &Atlas<'_>, own: &[Animation]) -> [Value; 2] {
    let frames = |own: &Animation| own.sprites.clone().map(|sprite| atlas.names.frame(own, sprite)).collect();
    let playback = |own: &Animation| {
        let Animation { model, clip, direction, fps, looping, .. } = own;
        json!({ "model": atlas.names.models[*model], "clip": clip, "direction": direction, "fps": short(*fps), "loop": looping })
    };
    let by_name =
        |value: &dyn Fn(&Animation) -> Value| own.iter().map(|own| (atlas.names.animation(own), value(own))).collect();
    [by_name(&frames), by_name(&playback)]
}

pub fn hash(atlas: &Atlas<'_>, page: usize) -> Value {
    let [animations, playback] = animations(atlas, atlas.animations_on(page));
    let mut meta = atlas.meta(page);
    meta["playback"] = playback;
    // Pages that list each other have made PixiJS wait for ever.
    if page == 0 && atlas.pages.len() > 1 {
        meta["related_multi_packs"] = (1..atlas.pages.len()).map(|page| atlas.hash_name(page)).collect();
    }
    let mut whole = json!({});
    whole["frames"] = frames(atlas, page).collect();
    whole["animations"] = animations;
    whole["meta"] = meta;
    whole
}

pub fn multiatlas(atlas: &Atlas<'_>) -> Value {
    let named = |(name, mut frame): (String, Value)| {
        frame["filename"] = name.into();
        frame
    };
    let texture = |page: usize| {
        let mut texture = atlas.meta(page);
        if atlas.passes.contains(&Pass::Normal) {
            texture["normalMap"] = atlas.names.picture(page, &Pass::Normal).into();
        }
        texture["frames"] = frames(atlas, page).map(named).collect();
        texture
    };
    let [animations, playback] = animations(atlas, atlas.animations);
    json!({
        "textures": Value::from_iter((0..atlas.pages.len()).map(texture)),
        "animations": animations,
        "meta": { "app": "polykiln", "version": "1", "playback": playback },
    })
}
