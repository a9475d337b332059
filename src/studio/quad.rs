//! Textured quads, which are all that the studio's scenery is made of.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{
    AlphaWrite, Blend, Depth, Draw, DrawList, Filter, Frame, Mesh, RenderState, Result, Shading, Texture, TextureStage,
    View, Wrap,
};

/// The corners of the unit square, which are also the texture coordinates of a whole picture.
const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

/// Adds the unit square, blended over whatever has been drawn.
pub fn add_quad(list: &mut DrawList, world_from_square: Mat4, shading: Shading) {
    let positions = CORNERS.map(|corner| corner.extend(0.0)).into();
    let triangles = [[0, 1, 2], [0, 2, 3]].into();
    let mesh = list.add_mesh(Mesh { world_from_mesh: world_from_square, positions, triangles, ..Mesh::default() });
    let state =
        RenderState { depth: Depth::Off, blend: Blend::OVER, alpha_write: AlphaWrite::Over, ..RenderState::default() };
    list.draws.push(Draw { mesh, triangles: 0..2, state, shading, ..Draw::default() });
}

/// Returns a stage that maps a texture to the unit square, centred on it. The square spans `extent` times the texture.
pub fn texture_stage(texture: Arc<Texture>, extent: Vec2, wrap: Wrap) -> TextureStage {
    let uvs = CORNERS.map(|corner| (corner - 0.5) * extent + 0.5).into();
    TextureStage { texture, uvs, quad_warps: None, filter: Filter::Trilinear, wrap: [wrap; 2] }
}

/// How a picture is scaled to a frame of another shape.
#[derive(Clone, Copy)]
pub enum Fit {
    Stretch,
    /// It keeps its shape, and is cropped equally on both sides.
    Cover,
}

/// Draws a picture over the whole of a frame.
pub fn draw_picture(picture: &Arc<Texture>, fit: Fit, frame: Frame, target: &Target) -> Result<Frame> {
    let scale = frame.size.as_vec2() / Vec2::new(picture.base().width() as f32, picture.base().height() as f32);
    let extent = match fit {
        Fit::Stretch => Vec2::ONE,
        Fit::Cover => scale / scale.max_element(),
    };
    let clip_from_square =
        Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.5)) * Mat4::from_scale(Vec3::new(2.0, -2.0, 1.0));
    let stages = vec![texture_stage(Arc::clone(picture), extent, Wrap::Clamp)];
    let mut list = DrawList::default();
    add_quad(&mut list, clip_from_square, Shading { stages, ..Shading::default() });
    let view = View { view_from_world: Mat4::IDENTITY, clip_from_view: Mat4::IDENTITY };
    let target = Target { size: frame.size, samples: Samples::One, aovs: Aovs::default(), ..*target };
    raster::render_over(&list, &view, &target, frame)
}
