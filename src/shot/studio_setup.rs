//! Builds the studio that a shot asks for.

use std::borrow::Cow;
use std::path::Path;

use glam::Vec3;

use super::Renderer;
use super::options::finish::{BorderChoice, GroundChoice};
use crate::assets::Asset;
use crate::scene::{Pose, Result, Texture};
use crate::studio::{Backdrop, Background, Ground, Look, Shadow, Stage, Studio};

const DEFAULT_SHADOW_OPACITY: f32 = 0.5;

/// Loads the studio's pictures and places its ground. Returns `None` if the shot needs no studio.
pub(super) fn build(renderer: &Renderer) -> Result<Option<Studio>> {
    let shot = &renderer.shot;
    let finish = &shot.finish;
    if !finish.needs_geometry() && !shot.has_scenery() {
        return Ok(None);
    }
    let load = |file: &Path| renderer.assets().texture(&Asset::from_path(file));
    let ground = match &finish.ground {
        None | Some(GroundChoice::None) => None,
        Some(GroundChoice::Colour(colour)) => Some(Ground::tiled(Texture::flat(*colour))),
        Some(GroundChoice::Tile(file)) => Some(Ground::tiled(load(file)?)),
        Some(GroundChoice::Terrain) => Some(Ground::terrain()?),
    };
    let mut studio = Studio {
        look: if shot.unlit { Look::Game } else { finish.look() },
        backdrop: Backdrop {
            background: shot.background.unwrap_or(Background::TRANSPARENT),
            picture: finish.backdrop.as_deref().map(load).transpose()?,
        },
        stage: if ground.is_some() || finish.shadow() != Shadow::None { stage(renderer)? } else { None },
        ground,
        shadow: finish.shadow(),
        shadow_opacity: finish.shadow_opacity.unwrap_or(DEFAULT_SHADOW_OPACITY),
        supersample: finish.supersample(),
        border: None,
        border_picture: None,
    };
    match &finish.border {
        None | Some(BorderChoice::None) => {}
        Some(BorderChoice::BuiltIn(border)) => studio.border = Some(*border),
        Some(BorderChoice::Picture(file)) => studio.border_picture = Some(load(file)?),
    }
    Ok(Some(studio))
}

/// Places the ground under the idle pose, so that it stays put while a model jumps, falls or rises from it.
fn stage(renderer: &Renderer) -> Result<Option<Stage>> {
    let model = renderer.model();
    let clip = renderer.clip().and(model.idle_clip());
    let pose = renderer.pose_at(clip, model.default_time(clip))?;
    let up = renderer.axes().up;
    Ok(Stage::under(&body_points(&*pose), up).or_else(|| Stage::under(pose.framing_points(), up)))
}

/// Returns the points of a pose that can cast a shadow.
pub fn body_points(pose: &dyn Pose) -> Cow<'_, [Vec3]> {
    pose.mesh_framing_points().map_or_else(|| pose.framing_points().into(), Cow::Owned)
}
