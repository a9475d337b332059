//! The usual mistakes of a new engine, and the pictures that they would give.

use glam::{Mat4, Vec2, Vec3};

use crate::scene::{DrawList, DrawOptions, Frame, Light, Pose, QuadWarp, Result, Rgba, View};
use crate::shot::{FrameCamera, PreparedFrame, Renderer, Still};

/// A way in which a renderer can be wrong for every format.
pub struct Mistake {
    pub id: &'static str,
    pub summary: &'static str,
    effect: Effect,
}

enum Effect {
    /// The model is mirrored along this axis.
    Mirror(Vec3),
    FlippedV,
    ReversedWinding,
    HalfPixelShift,
    Picture(fn(&mut Frame)),
    /// The colours of the model change.
    Colour(fn(Rgba) -> Rgba),
}

/// This one is not tried. It is what is left if drawing over the other picture's background removes the difference.
pub static BACKGROUND: Mistake = Mistake::new("background", "Only the background differs.", Effect::Picture(|_| {}));

pub static ALL: [Mistake; 11] = [
    Mistake::new(
        "mirrored-x",
        "The model's x axis is mirrored, as by a mix-up of handedness.",
        Effect::Mirror(Vec3::X),
    ),
    Mistake::new(
        "mirrored-y",
        "The model's y axis is mirrored, as by a mix-up of handedness.",
        Effect::Mirror(Vec3::Y),
    ),
    Mistake::new(
        "mirrored-z",
        "The model's z axis is mirrored, as by a mix-up of handedness.",
        Effect::Mirror(Vec3::Z),
    ),
    Mistake::new("mirrored-picture", "The picture is mirrored left to right.", Effect::Picture(mirror_columns)),
    Mistake::new("upside-down", "The rows are flipped, as in a read-back from OpenGL.", Effect::Picture(mirror_rows)),
    Mistake::new("flipped-v", "The texture coordinate V is flipped.", Effect::FlippedV),
    Mistake::new("reversed-winding", "The front faces are culled.", Effect::ReversedWinding),
    Mistake::new("swapped-red-blue", "Red and blue are swapped.", Effect::Colour(|[r, g, b, a]| [b, g, r, a])),
    Mistake::new(
        "half-pixel-shift",
        "The picture is shifted by half a pixel, as in Direct3D 9.",
        Effect::HalfPixelShift,
    ),
    Mistake::new("gamma-encoded", "Colours get a gamma of 1/2.2, and are too light.", Effect::Colour(encode_gamma)),
    Mistake::new("gamma-decoded", "Colours get a gamma of 2.2, and are too dark.", Effect::Colour(decode_gamma)),
];

/// A pose and its right picture.
pub struct Scene<'a> {
    pub renderer: &'a Renderer,
    pub pose: &'a dyn Pose,
    pub still: &'a Still,
}

impl Mistake {
    const fn new(id: &'static str, summary: &'static str, effect: Effect) -> Self {
        Self { id, summary, effect }
    }

    /// Returns the pictures of the forms that the mistake can take.
    pub fn draw(&self, scene: &Scene<'_>) -> Result<Vec<Frame>> {
        let right = &scene.still.frame;
        let mut copy = Frame::from_colour(right.size, right.colour.clone());
        match self.effect {
            Effect::Mirror(axis) => scene.mirrored(Mat4::from_scale(1.0 - 2.0 * axis)),
            Effect::FlippedV => {
                let mut frame = scene.prepare(scene.still.camera)?;
                flip_v(&mut frame.list);
                Ok(vec![render(&frame)?])
            }
            Effect::ReversedWinding => scene.inside_out(),
            Effect::HalfPixelShift => scene.shifted(),
            Effect::Picture(change) => {
                change(&mut copy);
                Ok(vec![copy])
            }
            Effect::Colour(change) => {
                let background = scene.renderer.shot.flat_background();
                Ok(vec![copy.map_pixels(|pixel| if pixel == background { pixel } else { change(pixel) })])
            }
        }
    }
}

impl Scene<'_> {
    fn prepare(&self, camera: FrameCamera) -> Result<PreparedFrame<'_>> {
        PreparedFrame::new(self.renderer, self.pose, camera, self.renderer.light(&camera.view), DrawOptions::default())
    }

    /// Draws the model through a mirror: with the same camera and with one fitted anew, and with either winding.
    fn mirrored(&self, mirror: Mat4) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        let light = self.renderer.light(&self.still.camera.view);
        let light = Light { direction: mirror.transform_vector3(light.direction), ..light };
        for camera in self.still.camera.mirrored(self.renderer, self.pose, mirror) {
            let mut frame = PreparedFrame::new(self.renderer, self.pose, camera, light, DrawOptions::default())?;
            frames.push(render(&frame)?);
            reverse_winding(&mut frame.list);
            frames.push(render(&frame)?);
        }
        Ok(frames)
    }

    /// Draws the back faces: with their normals as they are, and turned round, as normals from the winding would be.
    fn inside_out(&self) -> Result<Vec<Frame>> {
        let light = self.renderer.light(&self.still.camera.view);
        let draw = |direction: Vec3| {
            let light = Light { direction, ..light };
            let mut frame =
                PreparedFrame::new(self.renderer, self.pose, self.still.camera, light, DrawOptions::default())?;
            reverse_winding(&mut frame.list);
            render(&frame)
        };
        [light.direction, -light.direction].into_iter().map(draw).collect()
    }

    /// Draws the picture half a pixel off in each of eight directions.
    fn shifted(&self) -> Result<Vec<Frame>> {
        let FrameCamera { view, size, .. } = self.still.camera;
        let mut frame = self.prepare(self.still.camera)?;
        let steps = [-1.0, 0.0, 1.0].into_iter().flat_map(|y| [-1.0, 0.0, 1.0].map(|x| Vec2::new(x, y)));
        let draw = |step: Vec2| {
            // Clip space is two units wide.
            let shift = Mat4::from_translation((step / size.as_vec2()).extend(0.0));
            frame.camera.view = View { clip_from_view: shift * view.clip_from_view, ..view };
            render(&frame)
        };
        steps.filter(|&step| step != Vec2::ZERO).map(draw).collect()
    }
}

fn render(frame: &PreparedFrame<'_>) -> Result<Frame> {
    frame.render_colour(|_| true, true)
}

fn mirror_columns(frame: &mut Frame) {
    frame.colour.chunks_exact_mut(frame.size.width()).for_each(<[Rgba]>::reverse);
}

fn mirror_rows(frame: &mut Frame) {
    frame.colour.reverse();
    mirror_columns(frame);
}

fn flip_v(list: &mut DrawList) {
    let flip = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    for stage in list.draws.iter_mut().flat_map(|draw| &mut draw.shading.stages) {
        match &mut stage.quad_warps {
            Some(warps) => *warps = warps.iter().map(|&warp| QuadWarp { origin: flip(warp.origin), ..warp }).collect(),
            None => stage.uvs = stage.uvs.iter().copied().map(flip).collect(),
        }
    }
}

fn reverse_winding(list: &mut DrawList) {
    for draw in &mut list.draws {
        draw.state.cull = draw.state.cull.opposite();
    }
}

fn encode_gamma(pixel: Rgba) -> Rgba {
    with_gamma(pixel, 1.0 / 2.2)
}

fn decode_gamma(pixel: Rgba) -> Rgba {
    with_gamma(pixel, 2.2)
}

fn with_gamma([r, g, b, alpha]: Rgba, exponent: f32) -> Rgba {
    let [r, g, b] = [r, g, b].map(|channel| (255.0 * libm::powf(f32::from(channel) / 255.0, exponent)).round() as u8);
    [r, g, b, alpha]
}
