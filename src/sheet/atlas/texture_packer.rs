//! TexturePacker's JSON formats, as PixiJS and Phaser read them.

use serde_json::{Map, Value, json};

use super::{Atlas, six_figures};
use crate::sheet::Pass;
use crate::sheet::plan::Animation;

/// Describes one page as a JSON hash.
pub fn json_hash(atlas: &Atlas<'_>, page: usize) -> Value {
    let animations = atlas.animations_on(page);
    let page_count = atlas.sheet.pages.len();
    let mut meta = atlas.meta_json(page);
    meta["playback"] = playback(atlas, animations);
    // Only the first page lists the others, because PixiJS waits for ever on pages that list each other.
    if page == 0 && page_count > 1 {
        meta["related_multi_packs"] = (1..page_count).map(|page| atlas.json_hash_name(page)).collect();
    }
    // Unlike `json!`, this moves the values instead of copying them.
    Value::from_iter([
        ("frames", frames(atlas, page).into()),
        ("animations", frame_lists(atlas, animations)),
        ("meta", meta),
    ])
}

/// Describes all pages in one file.
pub fn multiatlas(atlas: &Atlas<'_>) -> Value {
    let with_name = |(name, mut frame): (String, Value)| {
        frame["filename"] = name.into();
        frame
    };
    let normal_pass = Pass::Normal.into();
    let texture = |page: usize| {
        let mut texture = atlas.meta_json(page);
        if atlas.sheet.passes.contains(&normal_pass) {
            texture["normalMap"] = atlas.names.picture(page, &normal_pass).into();
        }
        texture["frames"] = frames(atlas, page).into_iter().map(with_name).collect();
        texture
    };
    let animations = &atlas.sheet.animations;
    json!({
        "textures": Value::from_iter((0..atlas.sheet.pages.len()).map(texture)),
        "animations": frame_lists(atlas, animations),
        "meta": { "app": "polykiln", "version": "1", "playback": playback(atlas, animations) },
    })
}

/// Returns the frames of a page by name.
fn frames(atlas: &Atlas<'_>, page: usize) -> Map<String, Value> {
    let mut frames = Map::new();
    for animation in atlas.animations_on(page) {
        for sprite in animation.sprites.clone() {
            frames.insert(atlas.names.frame(animation, sprite), atlas.frame_json(page, sprite));
        }
    }
    frames
}

/// Returns the names of each animation's frames.
fn frame_lists(atlas: &Atlas<'_>, animations: &[Animation]) -> Value {
    let entry = |animation: &Animation| {
        let frames: Value = animation.sprites.clone().map(|sprite| atlas.names.frame(animation, sprite)).collect();
        (atlas.names.animation(animation), frames)
    };
    animations.iter().map(entry).collect()
}

/// Returns what TexturePacker's format has no field for: each animation's clip, direction, rate and looping.
fn playback(atlas: &Atlas<'_>, animations: &[Animation]) -> Value {
    let entry = |animation: &Animation| {
        let details = json!({
            "model": atlas.names.models[animation.model],
            "clip": animation.clip,
            "direction": animation.direction,
            "fps": six_figures(animation.fps),
            "loop": animation.looping,
        });
        (atlas.names.animation(animation), details)
    };
    animations.iter().map(entry).collect()
}
