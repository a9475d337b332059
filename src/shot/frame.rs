//! A pose's draw list for one camera, and the ways to render it.

use super::framing::CameraSource;
use super::{FrameCamera, Renderer, camera, game_view};
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{Draw, DrawList, DrawOptions, Frame, Light, Pose, Result, Rgba, SHADOW, TRANSPARENT, over};

/// A frame that is ready to be rendered, by the rasterizer or by the game's own renderer.
pub struct PreparedFrame<'a> {
    pub renderer: &'a Renderer,
    pub pose: &'a dyn Pose,
    pub camera: FrameCamera,
    pub options: DrawOptions,
    pub list: DrawList,
}

impl<'a> PreparedFrame<'a> {
    /// Builds the draw list of a pose.
    pub fn new(renderer: &'a Renderer, pose: &'a dyn Pose, camera: FrameCamera, options: DrawOptions) -> Result<Self> {
        let list = game_view::draw_list(pose, &camera, &options)?;
        renderer.assets().check_memory()?;
        Ok(Self { renderer, pose, camera, options, list })
    }

    /// Returns the shot's draw options for a camera. `light` replaces the shot's light, unless the shot is unlit.
    pub fn draw_options(renderer: &Renderer, camera: &FrameCamera, light: Option<Light>) -> DrawOptions {
        let shot = &renderer.shot;
        let light = || light.unwrap_or_else(|| camera::light(shot, &camera.view, renderer.model().light()));
        DrawOptions {
            light: (!shot.unlit).then(light),
            filter: shot.filter.map(|filter| filter.to_sampler_filter()),
            is_fitted: camera.surrounds_model(),
            ..DrawOptions::default()
        }
    }

    /// Returns the rasterizer's target. It has face ids and depth if the frame is to be explained.
    pub fn target(&self) -> Target {
        Target {
            background: self.renderer.shot.background,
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
        self.rasterize(filtered.as_ref().unwrap_or(list), with_shadow)
    }

    /// Renders the game's ground shadow alone. Returns `None` unless the model is in its game's view.
    pub fn render_game_shadow(&self) -> Result<Option<Frame>> {
        if let Some(native) = game_view::render_native(self)? {
            return Ok(Some(native.frame.map_pixels(|pixel| if pixel == SHADOW { SHADOW } else { TRANSPARENT })));
        }
        if !game_view::is_active(self.renderer) {
            return Ok(None);
        }
        Ok(Some(self.rasterize_shadow_coverage()?.map_pixels(Self::shadow_from_coverage)))
    }

    /// Converts a pixel that a shadow caster covers to the shadow's colour.
    pub fn shadow_from_coverage([.., alpha]: Rgba) -> Rgba {
        [0, 0, 0, alpha.div_ceil(2)]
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
            let ground = over(Self::shadow_from_coverage(covered), target.background);
            *pixel = over(*pixel, ground);
        }
        Ok(frame)
    }

    fn rasterize_shadow_coverage(&self) -> Result<Frame> {
        let target = Target { background: TRANSPARENT, aovs: Aovs::default(), ..self.target() };
        raster::render(&self.list.with_draws(self.list.shadows.iter().cloned()), &self.camera.view, &target)
    }
}
