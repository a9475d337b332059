//! Renders the passes of one sprite.

use glam::Vec3;

use super::Pass;
use super::cell::Cell;
use super::pass::{BLACK_TEAM, SheetPass, WHITE_TEAM};
use super::plan::SpritePose;
use crate::raster::{self, Aovs, Target};
use crate::scene::{
    AlphaWrite, BlendFactor, Cull, Depth, Draw, DrawList, Error, FaceId, Frame, RenderState, Result, Rgba, TRANSPARENT,
    Team, View, rgba, shadow_from_coverage, unit_rgb,
};
use crate::shot::{PreparedFrame, Timings, timed};

/// Renders any pass of one pose in one direction.
pub struct PassRenderer<'a> {
    sprite: SpritePose<'a>,
    /// The team of each of the sprite's variant poses.
    teams: &'a [Team],
    cell: &'a Cell,
    /// The pose in the shot's own team.
    frame: PreparedFrame<'a>,
    /// What the normal and depth passes share, once either has been rendered.
    geometry: Option<GeometryBuffer>,
    pub timings: Timings,
}

/// The surfaces of a sprite, rendered with face ids, normals and depth.
struct GeometryBuffer {
    list: DrawList,
    frame: Frame,
}

impl<'a> PassRenderer<'a> {
    pub fn new(sprite: SpritePose<'a>, teams: &'a [Team], cell: &'a Cell) -> Result<Self> {
        let mut timings = Timings::default();
        let frame = timed(&mut timings.pose, || sprite.camera.prepare(sprite.pose, sprite.yaw, cell))?;
        Ok(Self { sprite, teams, cell, frame, geometry: None, timings })
    }

    pub fn triangle_count(&self) -> usize {
        self.frame.list.triangle_count()
    }

    pub fn render(&mut self, pass: &SheetPass) -> Result<Frame> {
        let team = pass.team.as_ref().map(|named| &named.team);
        match pass.kind {
            Pass::Colour => self.render_in_team(team, Self::colour),
            Pass::Glow => self.render_in_team(team, Self::glow),
            Pass::Shadow => self.render_in_team(None, Self::shadow),
            Pass::Team => {
                let white = self.render_in_team(Some(&WHITE_TEAM), Self::colour)?;
                let black = self.render_in_team(Some(&BLACK_TEAM), Self::colour)?;
                let mask = white.colour.iter().zip(&black.colour).map(|(&white, &black)| team_mask(white, black));
                Ok(Frame::from_colour(white.size, mask.collect()))
            }
            Pass::Normal => self.render_from_geometry(Self::normal_at),
            Pass::Depth => self.render_from_geometry(Self::depth_at),
        }
    }

    /// Calls `render` with the pose in a team, or with `None` in the shot's team.
    fn render_in_team(
        &mut self,
        team: Option<&Team>,
        render: fn(&Self, &PreparedFrame<'_>) -> Result<Frame>,
    ) -> Result<Frame> {
        let mut timings = Timings::default();
        let variant = team.map(|team| timed(&mut timings.pose, || self.prepare_in_team(team))).transpose()?;
        let frame = timed(&mut timings.raster, || render(self, variant.as_ref().unwrap_or(&self.frame)));
        self.timings += timings;
        frame
    }

    fn prepare_in_team(&self, team: &Team) -> Result<PreparedFrame<'a>> {
        let index = self.teams.iter().position(|loaded| loaded == team);
        let pose = index.and_then(|index| self.sprite.variant_poses.get(index));
        let pose = pose.ok_or_else(|| Error::internal("the model was not loaded in a team of the sheet"))?;
        self.sprite.camera.prepare(*pose, self.sprite.yaw, self.cell)
    }

    /// Rasterizes a list on a transparent background.
    fn rasterize(&self, list: &DrawList, view: &View, aovs: Aovs) -> Result<Frame> {
        raster::render(list, view, &Target { background: TRANSPARENT, aovs, ..self.frame.target() })
    }

    fn colour(&self, frame: &PreparedFrame<'_>) -> Result<Frame> {
        let camera = self.sprite.camera;
        frame.render_colour(|draw| camera.is_in_colour_pass(draw), !camera.options.has_pass(Pass::Shadow))
    }

    /// Renders the studio's shadow, or else the game's in the game's view, or else the shadow of every surface.
    fn shadow(&self, frame: &PreparedFrame<'_>) -> Result<Frame> {
        if let Some(shadow) = frame.render_studio_shadow()? {
            return Ok(shadow);
        }
        if let Some(shadow) = frame.render_game_shadow()? {
            return Ok(shadow);
        }
        let as_caster = |draw: &Draw| Draw {
            state: RenderState { cull: Cull::None, depth: Depth::Off, ..draw.state },
            ..draw.clone()
        };
        let casters = frame.list.with_draws(frame.list.draws.iter().filter(|draw| draw.is_surface()).map(as_caster));
        let view = self.sprite.camera.shadow_view(self.sprite.yaw, self.cell);
        Ok(self.rasterize(&casters, &view, Aovs::default())?.map_pixels(shadow_from_coverage))
    }

    /// Renders the emitted light. Surfaces are drawn black and without alpha, so they still hide the light behind them.
    fn glow(&self, frame: &PreparedFrame<'_>) -> Result<Frame> {
        if !frame.list.draws.iter().any(|draw| draw.pass_flags.glow) {
            return Ok(Frame::transparent(self.cell.size));
        }
        let light_only = |draw: &Draw| {
            let mut state = RenderState { alpha_write: AlphaWrite::Keep, ..draw.state };
            if draw.is_surface() {
                state.blend.source = BlendFactor::Zero;
            }
            Draw { state, ..draw.clone() }
        };
        let list = frame.list.with_draws(frame.list.draws.iter().map(light_only));
        self.rasterize(&list, &frame.camera.view, Aovs::default())
    }

    /// Makes a picture by calling `shade` for each pixel that a surface covers.
    fn render_from_geometry(&mut self, shade: fn(&Self, &GeometryBuffer, usize, FaceId) -> Vec3) -> Result<Frame> {
        let geometry = match self.geometry.take() {
            Some(geometry) => geometry,
            None => self.render_geometry()?,
        };
        let colour_at = |(pixel, face): (usize, &Option<FaceId>)| {
            face.map_or(TRANSPARENT, |face| rgba(shade(self, &geometry, pixel, face), 1.0))
        };
        let colour = geometry.frame.faces.iter().enumerate().map(colour_at).collect();
        self.geometry = Some(geometry);
        Ok(Frame::from_colour(self.cell.size, colour))
    }

    fn render_geometry(&mut self) -> Result<GeometryBuffer> {
        let list = self.frame.list.with_draws(self.frame.list.draws.iter().filter(|draw| draw.is_surface()).cloned());
        let aovs = Aovs { depth: true, normals: true, faces: true };
        let mut timings = Timings::default();
        let frame = timed(&mut timings.raster, || self.rasterize(&list, &self.frame.camera.view, aovs))?;
        self.timings += timings;
        Ok(GeometryBuffer { list, frame })
    }

    /// Returns the encoded normal. A mesh without normals uses the face's, and a back face has its normals reversed.
    fn normal_at(&self, geometry: &GeometryBuffer, pixel: usize, face: FaceId) -> Vec3 {
        let face_normal = geometry.list.face_normal(face, &self.frame.camera.view.view_from_world);
        let face_normal = face_normal * face_normal.z.signum();

        let stored = geometry.frame.normals[pixel];
        let normal = if stored[3] > 0 {
            let smooth = unit_rgb(stored) * 2.0 - 1.0;
            smooth * smooth.dot(face_normal).signum()
        } else {
            face_normal
        };
        let green_sign = if self.sprite.camera.options.flip_green { -1.0 } else { 1.0 };
        normal * Vec3::new(1.0, green_sign, 1.0) * 0.5 + 0.5
    }

    /// Returns the depth as a grey, which is 0.5 at the pivot.
    fn depth_at(&self, geometry: &GeometryBuffer, pixel: usize, _: FaceId) -> Vec3 {
        let in_front = self.sprite.camera.pixels_in_front(geometry.frame.depth[pixel], self.cell);
        Vec3::splat(0.5 + 0.5 * in_front / self.cell.depth_range)
    }
}

/// Returns how much brighter a pixel is in a white team than in a black one, as a grey.
fn team_mask(white: Rgba, black: Rgba) -> Rgba {
    let alpha = white[3];
    let gain = |channel: usize| {
        let premultiplied = |pixel: Rgba| u32::from(pixel[channel]) * u32::from(pixel[3]);
        premultiplied(white).saturating_sub(premultiplied(black)) / u32::from(alpha.max(1))
    };
    let grey = gain(0).max(gain(1)).max(gain(2)) as u8;
    if grey == 0 { TRANSPARENT } else { [grey, grey, grey, alpha] }
}
