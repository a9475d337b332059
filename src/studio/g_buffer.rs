//! The position and normals of the solid surface at each pixel.

use glam::{IVec2, Mat4, Vec2, Vec3};
use rayon::prelude::*;

use super::Subject;
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{DrawList, FaceId, Frame, Rect, Result, unit_rgb};

/// A point of a surface, in view space.
#[derive(Clone, Copy)]
pub struct Surface {
    pub position: Vec3,
    /// The normal for shading, which may be smoothed.
    pub normal: Vec3,
    /// The normal of the triangle, on the camera's side.
    pub face_normal: Vec3,
    /// The width of a pixel at this distance.
    pub pixel_size: f32,
}

/// The surfaces in the part of a frame that has any. Its pixels are measured from the top left of that part.
pub struct GBuffer {
    /// The part of the frame. It has a border of one empty pixel, where the frame has room for that.
    pub rect: Rect,
    surfaces: Vec<Option<Surface>>,
}

impl GBuffer {
    /// The memory that relighting takes for each pixel.
    pub const BYTES_PER_PIXEL: usize = 2 * size_of::<Option<Surface>>();

    /// Returns `None` if no pixel shows a surface.
    pub fn render(solids: &DrawList, subject: Subject<'_>) -> Result<Option<Self>> {
        let aovs = Aovs { depth: true, normals: true, faces: true };
        let frame = raster::render(solids, subject.view, &Target { samples: Samples::One, aovs, ..*subject.target })?;
        let Some(covered) = Rect::around(frame.size, |pixel| frame.faces[pixel].is_some()) else { return Ok(None) };
        let rect = covered.grown_within(frame.size);
        let reader =
            SurfaceReader { solids, subject, frame: &frame, view_from_clip: subject.view.clip_from_view.inverse() };
        let mut surfaces = vec![None; rect.width * rect.height];
        let rows = surfaces.par_chunks_mut(rect.width).enumerate();
        rows.for_each(|(y, row)| reader.read_row(rect.x, rect.y + y, row));
        Ok(Some(Self { rect, surfaces }))
    }

    /// Returns the index of a pixel in the results of [`GBuffer::map`], or `None` if it is outside.
    #[inline]
    pub fn index_of(&self, pixel: IVec2) -> Option<usize> {
        let x = pixel.x as usize;
        let y = pixel.y as usize;
        (x < self.rect.width && y < self.rect.height).then(|| y * self.rect.width + x)
    }

    #[inline]
    pub fn at(&self, pixel: IVec2) -> Option<&Surface> {
        self.surfaces[self.index_of(pixel)?].as_ref()
    }

    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.surfaces.iter().flatten()
    }

    /// Computes a value for every pixel, in parallel, top row first.
    pub fn map<T: Clone + Default + Send>(&self, value_at: impl Fn(IVec2) -> T + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.surfaces.len()];
        values.par_chunks_mut(self.rect.width).enumerate().for_each(|(y, row)| {
            for (x, value) in row.iter_mut().enumerate() {
                *value = value_at(IVec2::new(x as i32, y as i32));
            }
        });
        values
    }
}

/// Turns the AOVs of a frame into surfaces.
struct SurfaceReader<'a> {
    solids: &'a DrawList,
    subject: Subject<'a>,
    frame: &'a Frame,
    view_from_clip: Mat4,
}

/// A face and its normal.
#[derive(Clone, Copy)]
struct FacePlane {
    face: FaceId,
    normal: Vec3,
}

impl SurfaceReader<'_> {
    fn read_row(&self, left: usize, y: usize, row: &mut [Option<Surface>]) {
        let mut previous = None::<FacePlane>;
        for (x, surface) in (left..).zip(row) {
            let Some(face) = self.frame.faces[y * self.frame.size.width() + x] else { continue };
            let plane = previous.filter(|plane| plane.face == face).unwrap_or_else(|| FacePlane {
                face,
                normal: self.solids.face_normal(face, &self.subject.view.view_from_world),
            });
            previous = Some(plane);
            *surface = self.surface(x, y, plane.normal);
        }
    }

    fn surface(&self, x: usize, y: usize, face_normal: Vec3) -> Option<Surface> {
        /// A stored normal that points this much against its face is that of the other side.
        const MIN_AGREEMENT: f32 = -0.2;
        let pixel = y * self.frame.size.width() + x;
        let sides = self.frame.size.as_vec2();
        let ndc = ((Vec2::new(x as f32, y as f32) + 0.5) / sides * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let homogeneous = self.view_from_clip * ndc.extend(self.frame.depth[pixel]).extend(1.0);
        let position = homogeneous.truncate() / homogeneous.w;
        let pixel_size = self.view_from_clip.y_axis.y / homogeneous.w * 2.0 / sides.y;

        let eye = self.view_from_clip.z_axis;
        let to_eye = eye.truncate() - position * eye.w;
        let face_normal = if face_normal.dot(to_eye) < 0.0 { -face_normal } else { face_normal };
        let stored = self.frame.normals[pixel];
        let smooth = unit_rgb(stored) * 2.0 - 1.0;
        let normal = if stored[3] == 0 || smooth.length_squared() < 0.5 {
            face_normal
        } else if smooth.dot(face_normal) < MIN_AGREEMENT {
            -smooth
        } else {
            smooth
        };
        (position.is_finite() && pixel_size.is_normal()).then_some(Surface {
            position,
            normal,
            face_normal,
            pixel_size,
        })
    }
}
