//! A `SpriteFrames` resource of Godot 4.

use glam::I64Vec2;

use super::{Atlas, six_figures};
use crate::sheet::pass::SheetPass;
use crate::sheet::plan::Animation;

pub fn sprite_frames(atlas: &Atlas<'_>, pass: &SheetPass) -> String {
    let sheet = atlas.sheet;
    let mut text = String::from("[gd_resource type=\"SpriteFrames\" format=3]\n\n");
    for page in 0..sheet.pages.len() {
        let path = string_literal(&atlas.names.picture(page, pass));
        text += &format!("[ext_resource type=\"Texture2D\" path={path} id=\"p{page}\"]\n");
    }
    for (page_index, page) in sheet.pages.iter().enumerate() {
        for &sprite in page.positions.keys() {
            text += &atlas_texture(atlas, page_index, sprite);
        }
    }
    let animations: Vec<_> = sheet.animations.iter().map(|animation| animation_entry(atlas, animation)).collect();
    text + &format!("\n[resource]\nanimations = [{}]\n", animations.join(", "))
}

/// Describes one frame. Godot has no pivot and centres each sprite, so margins put the pivot at the centre.
fn atlas_texture(atlas: &Atlas<'_>, page: usize, sprite: usize) -> String {
    let sheet = atlas.sheet;
    let vector = |x: usize, y: usize| I64Vec2::new(x as i64, y as i64);
    let anchor = sheet.cell.anchor.as_i64vec2();
    let half_size = anchor.max(vector(sheet.cell.size.width(), sheet.cell.size.height()) - anchor);
    let rect = sheet.sprites[sprite].rect;
    let offset = vector(rect.x, rect.y) + half_size - anchor;
    let extra = 2 * half_size - vector(rect.width, rect.height);
    let [x, y] = sheet.pages[page].positions[&sprite];
    let region = format!("Rect2({x}, {y}, {}, {})", rect.width, rect.height);
    let margin = format!("Rect2({}, {}, {}, {})", offset.x, offset.y, extra.x, extra.y);
    format!(
        "\n[sub_resource type=\"AtlasTexture\" id=\"f{sprite}\"]\natlas = ExtResource(\"p{page}\")\n\
         region = {region}\nmargin = {margin}\nfilter_clip = true\n"
    )
}

fn animation_entry(atlas: &Atlas<'_>, animation: &Animation) -> String {
    let frame = |sprite: usize| format!("{{\"duration\": 1.0, \"texture\": SubResource(\"f{sprite}\")}}");
    let frames = Vec::from_iter(animation.sprites.clone().map(frame)).join(", ");
    let name = string_literal(&atlas.names.animation(animation));
    let looping = animation.looping;
    let speed = six_figures(animation.fps);
    // `{:?}` keeps the decimal point, which makes the number a float.
    format!("{{\n\"frames\": [{frames}],\n\"loop\": {looping},\n\"name\": &{name},\n\"speed\": {speed:?}\n}}")
}

fn string_literal(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
