//! What is added round a model for looks: backdrop, ground, shadows, relighting and border. It names no format.
//!
//! A picture is built from back to front, at the supersampled size:
//!
//! 1. [`backdrop`] fills the frame.
//! 2. [`ground`] and [`ground_shadow`] are drawn over it, as textured quads.
//! 3. The model's own draw list is drawn over those, in its own order, so its glows and glass blend as in its game.
//!    For the studio look, [`lights`] first computes the light at each pixel, which the rasterizer then applies.
//! 4. The frame is scaled down, and gets its [`border`].

mod backdrop;
mod blur;
mod border;
mod g_buffer;
mod ground;
mod ground_shadow;
mod lights;
mod occlusion;
mod quad;
mod shadow_map;
mod solids;
mod stage;
mod terrain;
mod unseen;

use std::sync::Arc;

use glam::Vec3;

use crate::common::resample::downscale;
use crate::raster::{self, Aovs, Target};
use crate::scene::{
    DrawList, Frame, Light, Result, Size, TRANSPARENT, Texture, View, memory, over, shadow_from_coverage,
};
pub use backdrop::{Backdrop, Background};
pub use border::Border;
pub use ground::Ground;
use ground_shadow::GroundShadow;
pub use ground_shadow::Shadow;
pub use lights::{Look, UNIFORM_LIGHT, key_light};
use solids::Solids;
pub use stage::Stage;
pub use terrain::Terrain;

/// The set in which one model is shown.
#[derive(Clone, Debug)]
pub struct Studio {
    pub look: Look,
    pub backdrop: Backdrop,
    /// Where the model stands. Without one there is no ground, and no shadow on it.
    pub stage: Option<Stage>,
    pub ground: Option<Ground>,
    /// The size of one model as a share of all that is shown, to which blurs and biases are scaled.
    pub detail: f32,
    pub shadow: Shadow,
    /// The length of the shadow on the ground, as a multiple of the true one.
    pub shadow_length: f32,
    pub shadow_opacity: f32,
    /// How many times wider and taller the picture is drawn than it ends up.
    pub supersample: usize,
    pub border: Option<Border>,
    pub border_picture: Option<Arc<Texture>>,
}

/// One frame of a model, and how it is seen.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub list: &'a DrawList,
    /// The vertices of the model's body, without its effects.
    pub body: &'a [Vec3],
    pub view: &'a View,
    pub target: &'a Target,
    /// The key light.
    pub light: Light,
    /// Whether the camera is inside the model, as in a room or on a route, where no light from outside would reach.
    pub is_seen_from_inside: bool,
}

impl Studio {
    /// Renders the finished picture.
    pub fn render(&self, subject: Subject<'_>) -> Result<Frame> {
        let target = self.supersampled(subject.target)?;
        let enlarged = Subject { target: &target, ..subject };
        let solids = Solids::of(subject)?;
        let (relit, scenery) = rayon::join(
            || if self.look == Look::Studio { lights::relight(enlarged, &solids, self.detail) } else { Ok(None) },
            || self.draw_scenery(enlarged, &solids, self.backdrop.render(&target, self.supersample)?),
        );
        let frame = raster::render_over(relit?.as_ref().unwrap_or(subject.list), subject.view, &target, scenery?)?;
        self.add_border(self.scale_down(frame, subject.target.size), subject.target)
    }

    /// Renders the shadow on the ground alone, over a transparent background.
    pub fn render_shadow(&self, subject: Subject<'_>) -> Result<Frame> {
        let target = Target { background: TRANSPARENT, aovs: Aovs::default(), ..*subject.target };
        let mut list = DrawList::default();
        self.add_shadow(&mut list, subject, &Solids::of(subject)?)?;
        raster::render(&list, subject.view, &target)
    }

    /// Adds the backdrop and the border to a frame that a game's own renderer made.
    pub fn finish_flat(&self, frame: Frame, target: &Target) -> Result<Frame> {
        let mut flat = self.backdrop.render(&Target { size: frame.size, ..*target }, 1)?;
        for (behind, &pixel) in flat.colour.iter_mut().zip(&frame.colour) {
            *behind = over(pixel, *behind);
        }
        Ok(Frame { colour: self.add_border(flat, target)?.colour, indexed: None, ..frame })
    }

    pub fn has_shadow(&self) -> bool {
        self.shadow != Shadow::None && self.stage.is_some()
    }

    /// Returns points on the ground that enclose the shadow of a body, which a fitted camera must keep in view.
    pub fn shadow_outline(&self, body: &[Vec3], view: &View, to_light: Vec3) -> Vec<Vec3> {
        self.ground_shadow(view, to_light).map(|shadow| shadow.outline(body)).unwrap_or_default()
    }

    fn supersampled(&self, target: &Target) -> Result<Target> {
        let size = Size::new(target.size.width() * self.supersample, target.size.height() * self.supersample)
            .map_err(|error| error.context("with supersampling, which --supersample 1 turns off"))?;
        memory::check(size_of_val(&TRANSPARENT) * size.pixels(), format_args!("a picture of {size}"))?;
        Ok(Target { size, aovs: Aovs::default(), ..*target })
    }

    fn scale_down(&self, frame: Frame, size: Size) -> Frame {
        if frame.size == size { frame } else { downscale(&frame, size) }
    }

    /// Returns the stage, unless the camera is below its ground.
    fn visible_stage(&self, view: &View) -> Option<Stage> {
        self.stage.filter(|stage| stage.is_seen_from_above(view))
    }

    fn ground_shadow(&self, view: &View, to_light: Vec3) -> Option<GroundShadow> {
        GroundShadow::new(self.shadow, self.visible_stage(view)?, to_light, self.shadow_length)
    }

    /// Draws the ground and the shadows on it over the backdrop.
    fn draw_scenery(&self, subject: Subject<'_>, solids: &Solids, backdrop: Frame) -> Result<Frame> {
        let mut list = DrawList::default();
        if let (Some(ground), Some(stage)) = (&self.ground, self.visible_stage(subject.view))
            && !subject.is_seen_from_inside
        {
            ground.add_to(&mut list, &stage)?;
        }
        self.add_shadow(&mut list, subject, solids)?;
        let mut frame = raster::render_over(&list, subject.view, subject.target, backdrop)?;
        if self.shadow == Shadow::None && !subject.list.shadows.is_empty() {
            let game_shadows = subject.list.with_draws(subject.list.shadows.iter().cloned());
            let target = Target { background: TRANSPARENT, ..*subject.target };
            let coverage = raster::render(&game_shadows, subject.view, &target)?;
            for (pixel, &covered) in frame.colour.iter_mut().zip(&coverage.colour) {
                *pixel = over(shadow_from_coverage(covered), *pixel);
            }
        }
        Ok(frame)
    }

    fn add_shadow(&self, list: &mut DrawList, subject: Subject<'_>, solids: &Solids) -> Result<()> {
        match self.ground_shadow(subject.view, subject.light.direction) {
            Some(shadow) if !subject.is_seen_from_inside => shadow.add_to(list, subject, solids, self.shadow_opacity),
            _ => Ok(()),
        }
    }

    fn add_border(&self, mut frame: Frame, target: &Target) -> Result<Frame> {
        if let Some(border) = self.border {
            border.draw(&mut frame);
        }
        match &self.border_picture {
            Some(picture) => quad::draw_picture(picture, quad::Fit::Stretch, frame, target),
            None => Ok(frame),
        }
    }
}
