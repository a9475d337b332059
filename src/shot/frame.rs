//! A pose's draw list for one camera, and the ways to render it.

use std::borrow::Cow;

use glam::Vec3;

use super::framing::CameraSource;
use super::{FrameCamera, Renderer, game_view};
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{
    Draw, DrawList, DrawOptions, Frame, Light, Pose, Result, SHADOW, TRANSPARENT, over, shadow_from_coverage, unit_rgb,
};
use crate::studio::{Look, Shadow, Studio, Subject, UNIFORM_LIGHT};

/// A frame that is ready to be rendered, by the rasterizer or by the game's own renderer.
pub struct PreparedFrame<'a> {
    pub renderer: &'a Renderer,
    pub pose: &'a dyn Pose,
    pub camera: FrameCamera,
    pub light: Light,
    pub options: DrawOptions,
    pub list: DrawList,
}

impl<'a> PreparedFrame<'a> {
    /// Builds the draw list of a pose. `options` supplies what the shot does not: what to record for an explanation.
    pub fn new(
        renderer: &'a Renderer,
        pose: &'a dyn Pose,
        camera: FrameCamera,
        light: Light,
        options: DrawOptions,
    ) -> Result<Self> {
        let shot = &renderer.shot;
        let format_light = match shot.finish.look() {
            Look::Game => light,
            Look::Studio => Light { direction: light.direction, ..UNIFORM_LIGHT },
        };
        let options = DrawOptions {
            light: (!shot.unlit).then_some(format_light),
            specular: shot.specular.map_or(Vec3::ZERO, unit_rgb),
            filter: shot.filter.map(|filter| filter.to_sampler_filter()),
            is_fitted: camera.surrounds_model(),
            ..options
        };
        let list = game_view::draw_list(pose, &camera, &options)?;
        renderer.assets().check_memory()?;
        Ok(Self { renderer, pose, camera, light, options, list })
    }

    /// Returns the rasterizer's target. It has face ids and depth if the frame is to be explained.
    pub fn target(&self) -> Target {
        Target {
            background: self.renderer.shot.flat_background(),
            deadline: self.renderer.deadline,
            aovs: Aovs { faces: self.options.explain, depth: self.options.explain, ..Aovs::default() },
            ..Target::new(self.camera.size, self.renderer.shot.samples)
        }
    }

    /// Returns the target that reproduces the frame's pixels as closely as the rasterizer can, for tracing them.
    pub(super) fn trace_target(&self) -> Target {
        match self.camera.source {
            CameraSource::Native(_) => Target { samples: Samples::One, ..self.target() },
            _ => self.target(),
        }
    }

    /// Renders the draws that `keep` accepts, over the game's ground shadow if there is one and it is wanted.
    pub fn render_colour(&self, keep: impl Fn(&Draw) -> bool, with_shadow: bool) -> Result<Frame> {
        if let Some(native) = game_view::render_native(self)? {
            return Ok(native
                .frame
                .map_pixels(|pixel| if pixel == SHADOW && !with_shadow { TRANSPARENT } else { pixel }));
        }
        let list = &self.list;
        let filtered = (!list.draws.iter().all(&keep))
            .then(|| list.with_draws(list.draws.iter().filter(|draw| keep(draw)).cloned()));
        let list = filtered.as_ref().unwrap_or(list);
        match self.renderer.studio.as_deref() {
            Some(studio) if with_shadow => self.in_studio(list, |subject| studio.render(subject)),
            Some(studio) => {
                let studio = Studio { shadow: Shadow::None, ..studio.clone() };
                self.in_studio(&list.with_draws(list.draws.iter().cloned()), |subject| studio.render(subject))
            }
            None => self.rasterize(list, with_shadow),
        }
    }

    /// Renders the studio's ground shadow alone. Returns `None` if the shot has none.
    pub fn render_studio_shadow(&self) -> Result<Option<Frame>> {
        let studio = self.renderer.shadow_studio();
        studio.map(|studio| self.in_studio(&self.list, |subject| studio.render_shadow(subject))).transpose()
    }

    /// Hands a list of this frame's draws to the studio.
    pub(super) fn in_studio(
        &self,
        list: &DrawList,
        render: impl FnOnce(Subject<'_>) -> Result<Frame>,
    ) -> Result<Frame> {
        let needs_body = self.renderer.shot.finish.needs_geometry() && !self.camera.is_inside_model();
        render(Subject {
            list,
            body: &if needs_body { self.pose.body_points() } else { Cow::default() },
            view: &self.camera.view,
            target: &self.target(),
            light: self.light,
            is_seen_from_inside: self.camera.is_inside_model(),
        })
    }

    /// Renders the game's ground shadow alone. Returns `None` unless the model is in its game's view.
    pub fn render_game_shadow(&self) -> Result<Option<Frame>> {
        if let Some(native) = game_view::render_native(self)? {
            return Ok(Some(native.frame.map_pixels(|pixel| if pixel == SHADOW { SHADOW } else { TRANSPARENT })));
        }
        if !game_view::is_active(self.renderer) {
            return Ok(None);
        }
        Ok(Some(self.rasterize_shadow_coverage()?.map_pixels(shadow_from_coverage)))
    }

    /// Rasterizes a list. Shadows are drawn in a pass of their own, so that two that overlap are no darker than one.
    pub(super) fn rasterize(&self, list: &DrawList, with_shadow: bool) -> Result<Frame> {
        let target = self.target();
        if !with_shadow || self.list.shadows.is_empty() {
            return raster::render(list, &self.camera.view, &target);
        }
        let coverage = self.rasterize_shadow_coverage()?;
        let mut frame = raster::render(list, &self.camera.view, &Target { background: TRANSPARENT, ..target })?;
        for (pixel, &covered) in frame.colour.iter_mut().zip(&coverage.colour) {
            let ground = over(shadow_from_coverage(covered), target.background);
            *pixel = over(*pixel, ground);
        }
        Ok(frame)
    }

    fn rasterize_shadow_coverage(&self) -> Result<Frame> {
        let target = Target { background: TRANSPARENT, aovs: Aovs::default(), ..self.target() };
        raster::render(&self.list.with_draws(self.list.shadows.iter().cloned()), &self.camera.view, &target)
    }
}
