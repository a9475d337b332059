//! Aseprite's JSON, which describes one page.

use serde_json::{Value, json};

use super::Atlas;
use crate::sheet::plan::Animation;

pub fn json(atlas: &Atlas<'_>) -> Value {
    let sheet = atlas.sheet;
    let mut frames = serde_json::Map::new();
    for animation in &sheet.animations {
        // Start times are rounded instead of durations, so that the durations add up to the clip's length.
        let start_ms = |index: usize| (1000.0 * index as f64 / animation.fps).round() as u64;
        for (index, sprite) in animation.sprites.clone().enumerate() {
            let mut frame = atlas.frame_json(0, sprite);
            frame["duration"] = (start_ms(index + 1) - start_ms(index)).max(1).into();
            // Phaser ignores a frame whose name is not its number.
            frames.insert(sprite.to_string(), frame);
        }
    }
    let pivot_key = json!({
        "frame": 0,
        "bounds": { "x": 0, "y": 0, "w": sheet.cell.size.width(), "h": sheet.cell.size.height() },
        "pivot": { "x": sheet.cell.anchor.x, "y": sheet.cell.anchor.y },
    });
    let mut meta = atlas.meta_json(0);
    meta["frameTags"] = sheet.animations.iter().map(|animation| frame_tag(atlas, animation)).collect();
    meta["slices"] = json!([{ "name": "pivot", "keys": [pivot_key] }]);
    json!({ "frames": frames, "meta": meta })
}

fn frame_tag(atlas: &Atlas<'_>, animation: &Animation) -> Value {
    let mut tag = json!({
        "name": atlas.names.animation(animation),
        "from": animation.sprites.start,
        "to": animation.sprites.end - 1,
        "direction": "forward",
    });
    if !animation.looping {
        tag["repeat"] = "1".into();
    }
    tag
}
