//! The pictures of one sprite, all in the same cell.

use glam::{Mat4, Vec3};

use super::Cell;
use super::stage::Stage;
use crate::raster::{self, Aovs, Target};
use crate::scene::{
    AlphaWrite, BlendFactor, Cull, Depth, Draw, DrawList, DrawOptions, FaceId, Frame, Pose, RenderState, Result, Rgba,
    SHADOW, Team, View, WHITE, rgba, unit_rgb,
};
use crate::shot::{Timings, game};

#[derive(Clone, Debug, PartialEq)]
pub enum Pass {
    /// Without what the shadow and glow passes have, if there are such.
    Colour,
    Shadow,
    /// How much of the team's colour shows, as a grey.
    Team,
    Normal,
    Depth,
    Glow,
    /// The colour pass of another team, with the name that was typed.
    InTeam(String, Team),
    GlowInTeam(String, Team),
}

impl Pass {
    pub const NAMES: [(&str, Self); 6] = [
        ("colour", Self::Colour),
        ("shadow", Self::Shadow),
        ("team", Self::Team),
        ("normal", Self::Normal),
        ("depth", Self::Depth),
        ("glow", Self::Glow),
    ];

    pub fn name(&self) -> String {
        match self {
            Self::InTeam(name, _) => format!("team-{name}"),
            Self::GlowInTeam(name, _) => format!("team-{name}.glow"),
            _ => Self::NAMES.iter().filter(|(_, pass)| pass == self).map(|&(name, _)| name).collect(),
        }
    }

    pub fn shows_colour(&self) -> bool {
        matches!(self, Self::Colour | Self::InTeam(..))
    }

    /// Those that the model must be loaded in. Formats mix a team's colour in many ways, but in each the mask is what
    /// a white team adds to a black one.
    pub(super) fn teams(&self) -> Vec<Team> {
        match self {
            Self::Team => vec![Team::Colour(WHITE), Team::Colour([0, 0, 0, 255])],
            Self::InTeam(_, team) | Self::GlowInTeam(_, team) => vec![team.clone()],
            _ => Vec::new(),
        }
    }
}

struct Studio<'a> {
    stage: &'a Stage<'a>,
    cell: &'a Cell,
    yaw: f32,
    view: View,
    timings: &'a mut Timings,
}

fn is_matter(draw: &Draw) -> bool {
    !draw.pass_flags.glow && draw.state.alpha_write != AlphaWrite::Keep
}

fn with_draws(list: &DrawList, draws: impl IntoIterator<Item = Draw>) -> DrawList {
    DrawList { meshes: list.meshes.clone(), draws: draws.into_iter().collect(), ..DrawList::default() }
}

fn recoloured(frame: &Frame, change: impl Fn(usize, Rgba) -> Rgba) -> Frame {
    Frame::from_colour(frame.size, frame.colour.iter().enumerate().map(|(i, &pixel)| change(i, pixel)).collect())
}

/// `poses` has the model's own, and then one for each of the [teams](Pass::teams) of the passes.
pub(super) fn draw(
    stage: &Stage<'_>,
    cell: &Cell,
    passes: &[Pass],
    (poses, yaw): (&[&dyn Pose], f32),
    timings: &mut Timings,
    triangles: &mut usize,
) -> Result<Vec<Frame>> {
    let mut studio = Studio { stage, cell, yaw, view: stage.view(yaw, cell), timings };
    let list = studio.list(poses[0])?;
    let mut next_team = 0;
    let mut surface = None;
    *triangles = list.triangle_count();
    let mut in_next_team = |studio: &mut Studio<'_>, is_glow: bool| {
        next_team += 1;
        let list = studio.list(poses[next_team])?;
        if is_glow { studio.glow(&list) } else { studio.colour(poses[next_team], &list) }
    };
    let draw_pass = |pass: &Pass| match pass {
        Pass::Colour => studio.colour(poses[0], &list),
        Pass::InTeam(..) | Pass::GlowInTeam(..) => in_next_team(&mut studio, !pass.shows_colour()),
        Pass::Team => {
            let white = in_next_team(&mut studio, false)?;
            let black = in_next_team(&mut studio, false)?;
            Ok(recoloured(&white, |i, own| {
                let more = |channel: usize| {
                    let premultiplied = |pixel: Rgba| u32::from(pixel[channel]) * u32::from(pixel[3]);
                    premultiplied(own).saturating_sub(premultiplied(black.colour[i])) / u32::from(own[3].max(1))
                };
                let grey = more(0).max(more(1)).max(more(2)) as u8;
                if grey == 0 { [0; 4] } else { [grey, grey, grey, own[3]] }
            }))
        }
        Pass::Shadow => studio.shadow(poses[0], &list),
        Pass::Glow => studio.glow(&list),
        Pass::Normal | Pass::Depth => {
            let (matter, frame) = match &mut surface {
                Some(known) => known,
                none => none.insert(studio.surface(&list)?),
            };
            Ok(if *pass == Pass::Normal { studio.normals(matter, frame) } else { studio.depths(frame) })
        }
    };
    passes.iter().map(draw_pass).collect()
}

impl Studio<'_> {
    fn look(&self) -> DrawOptions {
        self.stage.look(self.yaw)
    }

    fn list(&mut self, pose: &dyn Pose) -> Result<DrawList> {
        let look = self.look();
        Timings::measure(&mut self.timings.pose, || {
            game::draw_list(
                pose,
                &self.view,
                crate::scene::GameCamera { yaw: self.yaw, is_native: self.stage.is_painted },
                &look,
            )
        })
    }

    fn target(&self) -> Target {
        self.stage.subject.target(self.cell.size)
    }

    /// On a clear background.
    fn render(&mut self, list: &DrawList, view: &View, aovs: Aovs) -> Result<Frame> {
        let target = Target { background: [0; 4], aovs, ..self.target() };
        Timings::measure(&mut self.timings.raster, || raster::render(list, view, &target))
    }

    /// With its shadow.
    fn painting(&mut self, pose: &dyn Pose, list: &DrawList) -> Result<Frame> {
        let place = (self.cell.extent(), self.view, self.yaw);
        let look = self.look();
        Ok(self.stage.subject.paint(pose, place, list.clone(), &look, self.timings)?.frame)
    }

    fn colour(&mut self, pose: &dyn Pose, list: &DrawList) -> Result<Frame> {
        let lacks_shadow = self.stage.has(&Pass::Shadow);
        let lacks_glow = list.draws.iter().any(|draw| self.stage.leaves_out(draw));
        if self.stage.is_painted {
            return Ok(recoloured(&self.painting(pose, list)?, |_, own| {
                if lacks_shadow && own == SHADOW { [0; 4] } else { own }
            }));
        }
        let less = (lacks_shadow || lacks_glow).then(|| DrawList {
            shadows: if lacks_shadow { Vec::new() } else { list.shadows.clone() },
            ..with_draws(list, list.draws.iter().filter(|draw| !self.stage.leaves_out(draw)).cloned())
        });
        let target = self.target();
        Timings::measure(&mut self.timings.raster, || {
            game::render_with_shadows(less.as_ref().unwrap_or(list), &self.view, &target)
        })
    }

    /// The game's own in its view, and otherwise that of all matter.
    fn shadow(&mut self, pose: &dyn Pose, list: &DrawList) -> Result<Frame> {
        if self.stage.is_painted {
            return Ok(recoloured(&self.painting(pose, list)?, |_, own| if own == SHADOW { own } else { [0; 4] }));
        }
        let flat = |draw: &Draw| Draw {
            state: RenderState { cull: Cull::None, depth: Depth::Off, ..draw.state },
            ..draw.clone()
        };
        let (casters, view) = match pose.native_renderer() {
            Some(_) => (with_draws(list, list.shadows.clone()), self.view),
            None => (
                with_draws(list, list.draws.iter().filter(|draw| is_matter(draw)).map(flat)),
                self.stage.shadow_view(self.yaw, self.cell),
            ),
        };
        Ok(recoloured(&self.render(&casters, &view, Aovs::default())?, |_, own| [0, 0, 0, own[3].div_ceil(2)]))
    }

    /// Matter is black and has no alpha, but still hides and dims the light behind it.
    fn glow(&mut self, list: &DrawList) -> Result<Frame> {
        let only_light = |draw: &Draw| {
            let mut own = draw.clone();
            if is_matter(draw) {
                own.state.blend.source = BlendFactor::Zero;
            }
            own.state.alpha_write = AlphaWrite::Keep;
            own
        };
        let has_any = list.draws.iter().any(|draw| draw.pass_flags.glow);
        let view = self.view;
        self.render(&with_draws(list, list.draws.iter().filter(|_| has_any).map(only_light)), &view, Aovs::default())
    }

    /// The matter, and its picture with all records.
    fn surface(&mut self, list: &DrawList) -> Result<(DrawList, Frame)> {
        let matter = with_draws(list, list.draws.iter().filter(|draw| is_matter(draw)).cloned());
        let view = self.view;
        let frame = self.render(&matter, &view, Aovs { depth: true, normals: true, faces: true })?;
        Ok((matter, frame))
    }

    /// A face without normals has its plane's, and the back of a face has them reversed.
    fn normals(&self, matter: &DrawList, frame: &Frame) -> Frame {
        let plane = |FaceId { draw, triangle }: FaceId| {
            let shape = &matter.meshes[matter.draws[draw as usize].mesh];
            let matrix: Mat4 = self.view.view_from_world * shape.world_from_mesh;
            let [a, b, c] =
                shape.triangles[triangle as usize].map(|i| matrix.transform_point3(shape.positions[i as usize]));
            let normal = (b - a).cross(c - a).normalize_or(Vec3::Z);
            normal * normal.z.signum()
        };
        let green = Vec3::new(1.0, if self.stage.sampling.is_green_down { -1.0 } else { 1.0 }, 1.0);
        recoloured(frame, |i, _| {
            let Some(flat) = frame.faces[i].map(plane) else { return [0; 4] };
            let smooth = Some(frame.normals[i]).filter(|own| own[3] > 0).map(|own| unit_rgb(own) * 2.0 - 1.0);
            rgba(smooth.map_or(flat, |own| own * own.dot(flat).signum()) * green * 0.5 + 0.5, 1.0)
        })
    }

    fn depths(&self, frame: &Frame) -> Frame {
        let grey = |i: usize| Vec3::splat(0.5 + 0.5 * self.stage.nearness(frame.depth[i], self.cell) / self.cell.depth);
        recoloured(frame, |i, _| frame.faces[i].map_or([0; 4], |_| rgba(grey(i), 1.0)))
    }
}
