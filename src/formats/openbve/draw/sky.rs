//! Draws a route's background, which is centred on the eye and lies behind everything else.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat4, Vec2, Vec3, Vec4};

use super::group::GroupDrawer;
use super::{blended, push_draws};
use crate::formats::openbve::model::BveModel;
use crate::formats::openbve::route::{Background, Cylinder, FOG_DISTANCE, Fog};
use crate::formats::openbve::rules::{FOG, OBJECT_SKY, SKY, SKY_BY_CLOCK};
use crate::formats::openbve::world::{PartInstance, PosedPart};
use crate::scene::{
    AlphaWrite, Blend, Depth, Draw, DrawList, DrawOptions, Filter, Mesh, PassFlags, Provenance, RenderState, Shading,
    Texture, TextureStage, Tint, View, Wrap,
};

/// What `explain` and `--hide` call the background.
pub const LABEL: &str = "sky";
const SIDES: u32 = 32;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// The conditions under which one frame's background is drawn.
pub struct Sky<'a> {
    pub model: &'a BveModel,
    pub view: &'a View,
    pub options: &'a DrawOptions,
    pub fog: Option<Fog>,
    /// The time of day, in seconds.
    pub clock: f64,
}

impl Sky<'_> {
    pub fn draw(&self, list: &mut DrawList, background: &Background) {
        let switches = &self.model.context.rules;
        match background {
            Background::Cylinders(cylinders) if switches.is_on(&SKY) => self.draw_cylinders(list, cylinders),
            Background::Object { instance, fog_scale } if switches.is_on(&OBJECT_SKY) => {
                self.draw_object(list, instance, *fog_scale);
            }
            _ => {}
        }
    }

    /// Draws the last image whose time has passed, or else the earliest. While it fades in, the one before shows too.
    fn draw_cylinders(&self, list: &mut DrawList, cylinders: &[Cylinder]) {
        let clock = self.clock.rem_euclid(SECONDS_PER_DAY);
        let follows_clock = cylinders.len() > 1 && self.model.context.rules.is_on(&SKY_BY_CLOCK);
        let index = cylinders.iter().rposition(|cylinder| follows_clock && cylinder.time <= clock).unwrap_or(0);
        let current = &cylinders[index];
        if index > 0 && clock - current.time < current.fade_seconds {
            self.draw_cylinder(list, &cylinders[index - 1], 1.0, follows_clock);
            self.draw_cylinder(list, current, (clock - current.time) / current.fade_seconds, follows_clock);
        } else {
            self.draw_cylinder(list, current, 1.0, follows_clock);
        }
    }

    fn draw_cylinder(&self, list: &mut DrawList, cylinder: &Cylinder, opacity: f64, follows_clock: bool) {
        let model = self.model;
        let Some(texture) = model.textures.decode(&model.context, cylinder.texture, None) else { return };
        let Prism { positions, uvs, triangles } = Prism::new(cylinder, &texture);
        let reach = positions.iter().map(|position| position.length()).fold(0.0, f32::max);
        let radius = FOG_DISTANCE as f32 * self.scale_within_far_plane(FOG_DISTANCE as f32 * reach);
        let eye = self.view.eye();
        let world_from_mesh = Mat4::from_translation(eye) * Mat4::from_scale(Vec3::splat(radius));
        let fog = self.fog.map(|fog| fog.scaled(f64::from(radius) / FOG_DISTANCE).for_mesh(eye, &world_from_mesh));

        let rules = [Some(&SKY), follows_clock.then_some(&SKY_BY_CLOCK), fog.as_ref().and(Some(&FOG))];
        let material = format!("texture {}", model.textures.get(cylinder.texture).name());
        let rules = rules.into_iter().flatten().collect();
        let opaque = RenderState { depth: Depth::Off, ..RenderState::default() };
        let stage = TextureStage {
            texture,
            uvs: uvs.into(),
            quad_warps: None,
            filter: self.options.filter.unwrap_or(Filter::Trilinear),
            wrap: [Wrap::Repeat, Wrap::Clamp],
        };
        let tint = Tint::Flat([255, 255, 255, (opacity * 255.0).round() as u8]);
        let draw = Draw {
            triangles: 0..triangles.len(),
            mesh: list.add_mesh(Mesh {
                world_from_mesh,
                positions: positions.into(),
                triangles: triangles.into(),
                ..Mesh::default()
            }),
            state: if opacity < 1.0 {
                RenderState { blend: Blend::OVER, alpha_write: AlphaWrite::Over, ..opaque }
            } else {
                opaque
            },
            shading: Shading { stages: vec![stage], tint, fog, ..Shading::default() },
            pass_flags: PassFlags { emissive: true, ..PassFlags::default() },
            provenance: Arc::new(Provenance { part: LABEL.to_owned(), material, rules, cull_rule: None }),
        };
        list.draws.push(draw);
    }

    /// Blends the groups of an object from far to near, without a depth test.
    fn draw_object(&self, list: &mut DrawList, instance: &PartInstance, fog_scale: f64) {
        let positions = instance.part.objects().flat_map(|object| object.mesh.positions.iter());
        let scale =
            f64::from(self.scale_within_far_plane(positions.map(|position| position.length()).fold(0.0, f32::max)));
        let world_from_object =
            DAffine3::from_translation(self.view.eye().as_dvec3()) * DAffine3::from_scale(DVec3::splat(scale));
        let part = PosedPart { world_from_object, ..PosedPart::at_rest(instance) };
        let unlit = DrawOptions { light: None, ..*self.options };
        let fog = self.fog.map(|fog| fog.scaled(scale / fog_scale));
        let mut groups = GroupDrawer::new(self.model, &[], self.view, &unlit, fog).add_part(list, &part);
        groups.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let first_draw = list.draws.len();
        for group in &groups {
            push_draws(list, group, blended(RenderState { depth: Depth::Off, ..RenderState::default() }, group));
        }
        for draw in &mut list.draws[first_draw..] {
            draw.pass_flags.emissive = true;
            Arc::make_mut(&mut draw.provenance).part = LABEL.to_owned();
        }
    }

    /// Returns the scale at which something that reaches this far from the eye is not cut by the far plane.
    ///
    /// Scaling about the eye changes nothing in a perspective picture.
    fn scale_within_far_plane(&self, reach: f32) -> f32 {
        const MARGIN: f32 = 0.9;
        // Depth is reversed, so it is 0 at the far plane, which may be infinitely far.
        let far_point = self.view.clip_from_view.inverse() * Vec4::W;
        let far = (far_point.z / far_point.w).abs();
        (MARGIN * far / reach).min(1.0)
    }
}

/// A closed prism of radius 1 round the origin, which is fixed to the world's axes.
#[derive(Default)]
struct Prism {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Prism {
    fn new(cylinder: &Cylinder, texture: &Texture) -> Self {
        const FIRST_CORNER_DEGREES: f64 = -65.625;
        /// The heading at which the image's left edge lies.
        const IMAGE_EDGE_DEGREES: f64 = -60.0;
        const WALL_V: [f32; 2] = [0.005, 0.995];
        const CAP_V: [f32; 2] = [0.1, 0.9];
        let image = texture.base();
        let kept_height = 2.0 * PI * image.height() as f64 / (image.width() as f64 * cylinder.repeats.abs());
        let height = if cylinder.keeps_aspect { kept_height } else { 0.5 };
        // The horizon lies three quarters down the image.
        let ends = [0.75 * height, -0.25 * height];
        let heading = |corner: f64| FIRST_CORNER_DEGREES + corner * 360.0 / f64::from(SIDES);
        let u = |corner: f64| (cylinder.repeats * (heading(corner) - IMAGE_EDGE_DEGREES) / 360.0) as f32;

        let mut prism = Self::default();
        for side in 0..SIDES {
            let first = prism.positions.len() as u32;
            for (end, y) in ends.into_iter().enumerate() {
                for corner in [side, side + 1] {
                    let (sin, cos) = libm::sincos(heading((corner % SIDES).into()).to_radians());
                    prism.positions.push(DVec3::new(sin, y, cos).as_vec3());
                    prism.uvs.push(Vec2::new(u(corner.into()), WALL_V[end]));
                }
                prism.positions.push(Vec3::Y * y as f32);
                prism.uvs.push(Vec2::new(u(f64::from(side) + 0.5), CAP_V[end]));
            }
            prism.triangles.extend(
                [[0, 1, 2], [0, 1, 4], [0, 4, 3], [3, 4, 5]].map(|corners| corners.map(|corner| first + corner)),
            );
        }
        prism
    }
}
