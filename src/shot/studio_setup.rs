//! Builds the studio that a shot asks for.

use std::path::Path;

use super::Renderer;
use super::options::finish::{BorderChoice, GroundChoice};
use crate::assets::Asset;
use crate::scene::{AlphaClass, Error, Result, Texture};
use crate::studio::{Backdrop, Background, Ground, Look, Shadow, Stage, Studio};

const DEFAULT_SHADOW_OPACITY: f32 = 0.5;
/// The key light is low, to bring out shapes. A shadow as long as it would cast leaves too little room for the model.
const STUDIO_SHADOW_LENGTH: f32 = 0.5;

/// Loads the studio's pictures and places its ground. Returns `None` if the shot needs no studio.
pub(super) fn build(renderer: &Renderer) -> Result<Option<Studio>> {
    let shot = &renderer.shot;
    let finish = &shot.finish;
    if !shot.needs_studio() {
        return Ok(None);
    }
    let load = |file: &Path| renderer.assets().upright_picture(&Asset::from_path(file));
    let ground = match &finish.ground {
        None | Some(GroundChoice::None) => None,
        Some(GroundChoice::Colour(colour)) => Some(Ground::tiled(Texture::flat(*colour))),
        Some(GroundChoice::Tile(file)) => Some(Ground::tiled(load(file)?)),
        Some(GroundChoice::Terrain(terrain)) => Some(Ground::terrain(*terrain)?),
    };
    let detail = detail(renderer)?;
    let mut studio = Studio {
        detail,
        look: if shot.unlit { Look::Game } else { finish.look() },
        backdrop: Backdrop {
            background: shot.background.unwrap_or(Background::TRANSPARENT),
            picture: finish.backdrop.as_deref().map(load).transpose()?,
        },
        stage: if ground.is_some() || finish.shadow() != Shadow::None { stage(renderer, detail)? } else { None },
        ground,
        shadow: finish.shadow(),
        shadow_length: if finish.look() == Look::Studio && shot.light.is_none() { STUDIO_SHADOW_LENGTH } else { 1.0 },
        shadow_opacity: finish.shadow_opacity.unwrap_or(DEFAULT_SHADOW_OPACITY),
        supersample: finish.supersample(),
        border: None,
        border_picture: None,
    };
    match &finish.border {
        None | Some(BorderChoice::None) => {}
        Some(BorderChoice::BuiltIn(border)) => studio.border = Some(*border),
        Some(BorderChoice::Picture(file)) => {
            let picture = load(file)?;
            if picture.alpha() == AlphaClass::Opaque {
                return Err(Error::invalid_option("a border needs alpha, or it would hide the model").in_file(file));
            }
            studio.border_picture = Some(picture);
        }
    }
    Ok(Some(studio))
}

fn detail(renderer: &Renderer) -> Result<f32> {
    let Some(member_size) = renderer.model().member_size() else { return Ok(1.0) };
    Ok(renderer.idle_pose()?.bounds().map_or(1.0, |bounds| (member_size / bounds.diagonal()).min(1.0)))
}

/// Places the ground under the idle pose, so that it stays put while a model jumps, falls or rises from it.
fn stage(renderer: &Renderer, detail: f32) -> Result<Option<Stage>> {
    let model = renderer.model();
    let clip = renderer.clip().and(model.idle_clip());
    let pose = renderer.pose_at(clip, model.default_time(clip))?;
    let up = renderer.axes().up;
    Ok(Stage::under(&pose.body_points(), up, detail).or_else(|| Stage::under(pose.framing_points(), up, detail)))
}
