//! Aseprite's JSON, which has one page.

use serde_json::{Value, json};

use super::atlas::Atlas;
use crate::shot::Animation;

/// Frames are named by their numbers, since Phaser passes over any others.
pub fn json(atlas: &Atlas<'_>) -> Value {
    let mut frames = serde_json::Map::new();
    let mut meta = atlas.meta(0);
    for animation in atlas.animations {
        // Each is rounded so that they add up to the clip's length.
        let start = |number: usize| (1000.0 * number as f64 / animation.fps).round() as u64;
        for (number, sprite) in animation.sprites.clone().enumerate() {
            let mut frame = atlas.frame(0, sprite);
            frame["duration"] = (start(number + 1) - start(number)).max(1).into();
            frames.insert(sprite.to_string(), frame);
        }
    }
    let tag = |animation: &Animation| {
        let name = atlas.names.animation(animation);
        let sprites = &animation.sprites;
        let mut tag = json!({ "name": name, "from": sprites.start, "to": sprites.end - 1, "direction": "forward" });
        if !animation.looping {
            tag["repeat"] = "1".into();
        }
        tag
    };
    let size = atlas.cell.size;
    let anchor = atlas.cell.anchor;
    let bounds = json!({ "x": 0, "y": 0, "w": size.width(), "h": size.height() });
    meta["frameTags"] = atlas.animations.iter().map(tag).collect();
    meta["slices"] = json!([{ "name": "pivot", "keys": [{ "frame": 0, "bounds": bounds, "pivot": { "x": anchor.x, "y": anchor.y } }] }]);
    json!({ "frames": frames, "meta": meta })
}
