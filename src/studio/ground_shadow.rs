//! The model's shadow on the ground.
//!
//! The casters are flattened along the light into a map of the ground, whose depth buffer holds the height of the
//! lowest caster at each texel. For a soft shadow, the map is split into layers by that height, and higher layers are
//! blurred more. So the shadow is sharp where the model touches the ground, as under a real area light.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::blur::{blur, reach};
use super::quad::{add_quad, texture_stage};
use super::solids::Solids;
use super::{Stage, Subject};
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{
    Bounds, DrawList, Filter, Frame, Result, Rgba, Shading, Size, TRANSPARENT, Texture, TextureStage, View, Wrap, rgba,
};

/// The kind of shadow that a model casts on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shadow {
    /// No shadow.
    None,
    /// A shadow with a sharp edge, as in sunlight.
    Hard,
    /// A shadow that blurs with distance from the model, and is darkest where the model touches the ground.
    Soft,
}

/// The side of a soft shadow's texels. It and the heights below are in ground space.
const SOFT_TEXEL: f32 = 1.0 / 128.0;
/// The difference in height between one layer of a soft shadow and the next.
const LAYER_HEIGHT: f32 = 0.25;
/// The blur radius of each layer, in texels, and its opacity.
const LAYERS: [Layer; 4] = [Layer::new(1, 0.9), Layer::new(2, 0.75), Layer::new(3, 0.6), Layer::new(4, 0.45)];
/// The layer for the light from straight above, which only parts near the ground block.
const CONTACT: Layer = Layer::new(2, 1.0);
const MAX_CONTACT_HEIGHT: f32 = 0.2;
const FULL_COVERAGE: f32 = u16::MAX as f32;

struct Layer {
    radius: usize,
    opacity: f32,
}

impl Layer {
    const fn new(radius: usize, opacity: f32) -> Self {
        Self { radius, opacity }
    }

    /// Returns how far its blur reaches on the ground, including that of bilinear filtering.
    fn reach(&self) -> f32 {
        (reach(self.radius) + 1) as f32 * SOFT_TEXEL
    }
}

/// The shadow of one light on a stage.
pub struct GroundShadow {
    stage: Stage,
    is_soft: bool,
    /// How far the shadow of a point lies from the ground below it, for each unit of height.
    slant: Vec2,
}

/// A rectangle of the ground, divided into texels.
struct MapArea {
    min: Vec2,
    texel: f32,
    size: Size,
    /// The height of the highest caster.
    max_height: f32,
}

impl GroundShadow {
    /// Returns `None` for [`Shadow::None`]. A very low light is raised, since its shadow would have no end.
    pub fn new(kind: Shadow, stage: Stage, to_light: Vec3, length: f32) -> Option<Self> {
        const MIN_ELEVATION_SINE: f32 = 0.2;
        let to_light = stage.ground_from_world.transform_vector3(to_light).normalize_or(Vec3::Z);
        let slant = -to_light.xy() * length / to_light.z.max(MIN_ELEVATION_SINE);
        (kind != Shadow::None).then_some(Self { stage, is_soft: kind == Shadow::Soft, slant })
    }

    /// Returns points on the ground, in world space, that enclose the shadow of a body.
    pub fn outline(&self, body: &[Vec3]) -> Vec<Vec3> {
        const DIRECTIONS: usize = 16;
        let direction = |index: usize| Vec2::from_angle(std::f32::consts::TAU * index as f32 / DIRECTIONS as f32);
        let directions: [Vec2; DIRECTIONS] = std::array::from_fn(direction);
        let mut furthest = [None::<Vec2>; DIRECTIONS];
        let mut include_disc = |centre: Vec2, radius: f32| {
            for (furthest, &direction) in furthest.iter_mut().zip(&directions) {
                let point = centre + direction * radius;
                if furthest.is_none_or(|furthest| point.dot(direction) > furthest.dot(direction)) {
                    *furthest = Some(point);
                }
            }
        };
        for &point in body {
            let point = self.stage.ground_from_world.transform_point3(point);
            let height = point.z.max(0.0);
            let top_layer = &LAYERS[layer_position(height).ceil() as usize];
            include_disc(point.xy() + self.slant * height, if self.is_soft { top_layer.reach() } else { 0.0 });
            if self.is_soft && height < MAX_CONTACT_HEIGHT {
                include_disc(point.xy(), CONTACT.reach());
            }
        }
        furthest
            .iter()
            .flatten()
            .map(|point| self.stage.world_from_ground.transform_point3(point.extend(0.0)))
            .collect()
    }

    /// Adds a quad that is textured with the shadow.
    pub fn add_to(&self, list: &mut DrawList, subject: Subject<'_>, solids: &Solids, opacity: f32) -> Result<()> {
        let Some(area) = self.map_area(subject) else { return Ok(()) };
        let render = |slant: Vec2| {
            let aovs = Aovs { depth: self.is_soft, ..Aovs::default() };
            let target =
                Target { size: area.size, samples: Samples::Four, background: TRANSPARENT, aovs, ..*subject.target };
            raster::render(&solids.casters, &area.view(&self.stage, slant), &target)
        };
        let cast = render(self.slant)?;
        let darkness = if self.is_soft {
            area.soften(&cast, &render(Vec2::ZERO)?)
        } else {
            cast.colour.iter().map(|&pixel| coverage(pixel)).collect()
        };
        let texels = Vec::from_iter(darkness.iter().map(|darkness| rgba(Vec3::ZERO, darkness * opacity)));
        let texture = Arc::new(Texture::new(area.size.width(), area.size.height(), &texels)?);
        // Mipmaps would wash out a soft shadow that is seen from a low angle, and it is too smooth to need them.
        let filter = if self.is_soft { Filter::Bilinear } else { Filter::Trilinear };
        let stages = vec![TextureStage { filter, ..texture_stage(texture, Vec2::ONE, Wrap::Clamp) }];
        let shading = Shading { stages, ..Shading::default() };
        add_quad(list, self.stage.world_from_square(area.min, area.sides()), shading);
        Ok(())
    }

    /// Returns an area that holds the shadow. Its texels lie on a fixed grid, so an animation's shadow does not shimmer.
    fn map_area(&self, subject: Subject<'_>) -> Option<MapArea> {
        const MAX_SIDE: f32 = 4096.0;
        const MAX_SOFT_SIDE: f32 = 1024.0;
        const PADDING: f32 = 2.0;
        let in_ground_space = |points: &[Vec3]| {
            Bounds::around(points.iter().map(|&point| self.stage.ground_from_world.transform_point3(point)))
        };
        let outline = in_ground_space(&self.outline(subject.body))?;
        let span = (outline.max - outline.min).max_element();
        let texel = if self.is_soft {
            SOFT_TEXEL.max(span / MAX_SOFT_SIDE)
        } else {
            (0.5 / subject.target.size.as_vec2().max_element()).max(span / MAX_SIDE)
        };
        let min = (outline.min.xy() / texel).floor() - PADDING;
        let sides = (outline.max.xy() / texel).ceil() + PADDING - min;
        let size = Size::new(sides.x as usize, sides.y as usize).ok()?;
        Some(MapArea { min: min * texel, texel, size, max_height: in_ground_space(subject.body)?.max.z.max(0.0) })
    }
}

impl MapArea {
    /// The height that is added above and below the casters, so that no face lies on a clipping plane.
    const HEIGHT_SLACK: f32 = 0.01;

    fn sides(&self) -> Vec2 {
        self.size.as_vec2() * self.texel
    }

    fn height_range(&self) -> f32 {
        self.max_height + 2.0 * Self::HEIGHT_SLACK
    }

    /// Returns the view that flattens casters into the map. Lower ones are nearer, and those underground are clipped.
    fn view(&self, stage: &Stage, slant: Vec2) -> View {
        // The map's first row is at the least y.
        let scale = Vec2::new(2.0, -2.0) / self.sides();
        let clip_from_ground = Mat4::from_cols(
            Vec4::X * scale.x,
            Vec4::Y * scale.y,
            (slant * scale).extend(-1.0 / self.height_range()).extend(0.0),
            (-(self.min + self.sides() / 2.0) * scale)
                .extend(1.0 - Self::HEIGHT_SLACK / self.height_range())
                .extend(1.0),
        );
        View { view_from_world: stage.ground_from_world, clip_from_view: clip_from_ground }
    }

    /// Returns the darkness of each texel, given the casters as the light and as the sky see them.
    fn soften(&self, cast: &Frame, from_above: &Frame) -> Vec<f32> {
        let mut cast_sum = vec![0; self.size.pixels()];
        for (index, layer) in LAYERS.iter().enumerate() {
            let weight = |height: f32| 1.0 - (layer_position(height) - index as f32).abs();
            for (sum, value) in cast_sum.iter_mut().zip(self.blurred(cast, layer, weight)) {
                *sum += value;
            }
        }
        let contact = self.blurred(from_above, &CONTACT, |height| 1.0 - height / MAX_CONTACT_HEIGHT);
        let passed = |value: u32| (1.0 - value as f32 / FULL_COVERAGE).max(0.0);
        cast_sum.into_iter().zip(contact).map(|(cast, contact)| 1.0 - passed(cast) * passed(contact)).collect()
    }

    /// Returns one layer of a map. `weight` gives the share that a caster at some height has in it.
    fn blurred(&self, map: &Frame, layer: &Layer, weight: impl Fn(f32) -> f32) -> Vec<u32> {
        let value = |(&pixel, &depth): (&Rgba, &f32)| {
            let height = (1.0 - depth) * self.height_range() - Self::HEIGHT_SLACK;
            (coverage(pixel) * weight(height.max(0.0)) * layer.opacity * FULL_COVERAGE) as u32
        };
        blur(map.colour.iter().zip(&map.depth).map(value).collect(), self.size.width(), layer.radius)
    }
}

/// Returns the index of the layer at a height, with a fraction between two layers.
fn layer_position(height: f32) -> f32 {
    (height / LAYER_HEIGHT).min((LAYERS.len() - 1) as f32)
}

fn coverage([.., alpha]: Rgba) -> f32 {
    f32::from(alpha) / 255.0
}
