//! A `SpriteFrames` resource of Godot 4.

use glam::I64Vec2;

use super::atlas::{Atlas, short};
use crate::shot::{Animation, Pass};

fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub fn sprite_frames(atlas: &Atlas<'_>, pass: &Pass) -> String {
    // Godot has no pivot and centres a sprite, so the cell is widened until the pivot is its centre.
    let size = atlas.cell.size;
    let anchor = atlas.cell.anchor.as_i64vec2();
    let half = anchor.max(I64Vec2::new(size.width() as i64, size.height() as i64) - anchor);
    let mut text = String::from("[gd_resource type=\"SpriteFrames\" format=3]\n\n");
    for page in 0..atlas.pages.len() {
        text += &format!(
            "[ext_resource type=\"Texture2D\" path={} id=\"p{page}\"]\n",
            quoted(&atlas.names.picture(page, pass))
        );
    }
    for (page, own) in atlas.pages.iter().enumerate() {
        for (&sprite, [x, y]) in &own.places {
            let kept = atlas.sprites[sprite].kept;
            let [width, height] = atlas.sprites[sprite].size();
            let [left, top] = (I64Vec2::new(kept.x as i64, kept.y as i64) + half - anchor).to_array();
            let [across, down] = (2 * half - I64Vec2::new(width as i64, height as i64)).to_array();
            text += &format!(
                "\n[sub_resource type=\"AtlasTexture\" id=\"f{sprite}\"]\natlas = ExtResource(\"p{page}\")\n\
                 region = Rect2({x}, {y}, {width}, {height})\nmargin = Rect2({left}, {top}, {across}, {down})\nfilter_clip = true\n"
            );
        }
    }
    let animation = |own: &Animation| {
        let frames =
            own.sprites.clone().map(|sprite| format!("{{\"duration\": 1.0, \"texture\": SubResource(\"f{sprite}\")}}"));
        let frames = Vec::from_iter(frames).join(", ");
        let name = quoted(&atlas.names.animation(own));
        format!(
            "{{\n\"frames\": [{frames}],\n\"loop\": {},\n\"name\": &{name},\n\"speed\": {:?}\n}}",
            own.looping,
            short(own.fps)
        )
    };
    text + &format!(
        "\n[resource]\nanimations = [{}]\n",
        Vec::from_iter(atlas.animations.iter().map(animation)).join(", ")
    )
}
