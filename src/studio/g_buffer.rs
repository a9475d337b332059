//! The position and normals of the solid surface at each pixel.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::{IVec2, Mat4, Vec2, Vec3};
use rayon::prelude::*;

use super::Subject;
use crate::raster::{self, Aovs, Samples, Target};
use crate::scene::{DrawList, FaceId, Frame, Rect, Result, unit_rgb};

/// A point of a surface, in view space.
#[derive(Clone, Copy)]
pub struct Surface {
    /// The pixel of the [`GBuffer`] that shows it.
    pub pixel: IVec2,
    pub position: Vec3,
    /// The normal for shading, which may be smoothed.
    pub normal: Vec3,
    /// The normal of the triangle, on the camera's side.
    pub face_normal: Vec3,
    /// The width of a pixel at this distance.
    pub pixel_size: f32,
}

/// The surfaces in the part of a frame that has any. Its pixels are measured from the top left of that part.
///
/// Most of a picture is background, so only the surfaces are stored.
pub struct GBuffer {
    /// The part of the frame. It has a border of one empty pixel, where the frame has room for that.
    pub rect: Rect,
    /// The surfaces, row by row.
    pub surfaces: Vec<Surface>,
    /// The number of surfaces before each pixel, and then their total. So a run of pixels is a range of `surfaces`.
    starts: Vec<u32>,
}

impl GBuffer {
    /// The memory that relighting takes for each pixel.
    pub const BYTES_PER_PIXEL: usize = 2 * size_of::<Surface>();

    /// Returns `None` if no pixel shows a surface.
    pub fn render(solids: &DrawList, subject: Subject<'_>) -> Result<Option<Self>> {
        let aovs = Aovs { depth: true, normals: true, faces: true };
        let frame = raster::render(solids, subject.view, &Target { samples: Samples::One, aovs, ..*subject.target })?;
        let Some(covered) = Rect::around(frame.size, |pixel| frame.faces[pixel].is_some()) else { return Ok(None) };
        let rect = covered.grown_within(frame.size);
        let view_from_clip = subject.view.clip_from_view.inverse();
        let reader = SurfaceReader { solids, subject, frame: &frame, rect, view_from_clip };
        let rows: Vec<_> = (0..rect.height).into_par_iter().map(|y| reader.read_row(y)).collect();
        drop(frame);
        let surfaces = rows.concat();
        let mut starts = Vec::with_capacity(rect.width * rect.height + 1);
        for (index, Surface { pixel, .. }) in (0..).zip(&surfaces) {
            starts.resize(pixel.y as usize * rect.width + pixel.x as usize + 1, index);
        }
        starts.resize(rect.width * rect.height + 1, surfaces.len() as u32);
        Ok(Some(Self { rect, surfaces, starts }))
    }

    /// Returns the index of the surface that a pixel shows.
    #[inline]
    pub fn index_at(&self, pixel: IVec2) -> Option<usize> {
        let x = pixel.x as usize;
        let y = pixel.y as usize;
        let offset = (x < self.rect.width && y < self.rect.height).then(|| y * self.rect.width + x)?;
        self.surfaces_in(offset..offset + 1).next()
    }

    /// Returns the surface that a pixel shows, or else `fallback`, without a branch on which it is.
    #[inline(always)]
    pub fn surface_or<'a>(&'a self, pixel: IVec2, fallback: &'a Surface) -> &'a Surface {
        let x = pixel.x as usize;
        let y = pixel.y as usize;
        let is_inside = (x < self.rect.width) & (y < self.rect.height);
        let offset = select_unpredictable(is_inside, y.wrapping_mul(self.rect.width).wrapping_add(x), 0);
        let Range { start, end } = self.surfaces_in(offset..offset + 1);
        select_unpredictable(is_inside & (start < end), self.surfaces.get(start).unwrap_or(fallback), fallback)
    }

    /// Returns the indices of the surfaces in each row of a square, which must overlap the buffer.
    #[inline]
    pub fn square(&self, top_left: IVec2, side: i32) -> impl Iterator<Item = Range<usize>> {
        let first = top_left.max(IVec2::ZERO).as_usizevec2();
        let end = (top_left + side).as_usizevec2().min([self.rect.width, self.rect.height].into());
        (first.y..end.y).map(move |y| self.surfaces_in(y * self.rect.width + first.x..y * self.rect.width + end.x))
    }

    #[inline(always)]
    fn surfaces_in(&self, pixels: Range<usize>) -> Range<usize> {
        self.starts[pixels.start] as usize..self.starts[pixels.end] as usize
    }

    /// Computes a value for every pixel, in parallel, top row first.
    pub fn map_pixels<T: Clone + Default + Send>(&self, value_at: impl Fn(IVec2) -> T + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.rect.width * self.rect.height];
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
    rect: Rect,
    view_from_clip: Mat4,
}

/// A face and its normal.
#[derive(Clone, Copy)]
struct FacePlane {
    face: FaceId,
    normal: Vec3,
}

impl SurfaceReader<'_> {
    /// Returns the surfaces in one row of the rectangle.
    fn read_row(&self, row: usize) -> Vec<Surface> {
        let y = self.rect.y + row;
        let faces = &self.frame.faces[y * self.frame.size.width() + self.rect.x..][..self.rect.width];
        let mut surfaces = Vec::with_capacity(faces.iter().flatten().count());
        let mut previous = None::<FacePlane>;
        for (x, &face) in (self.rect.x..).zip(faces) {
            let Some(face) = face else { continue };
            let plane = previous.filter(|plane| plane.face == face).unwrap_or_else(|| FacePlane {
                face,
                normal: self.solids.face_normal(face, &self.subject.view.view_from_world),
            });
            previous = Some(plane);
            surfaces.extend(self.surface(x, y, plane.normal));
        }
        surfaces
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
            pixel: IVec2::new((x - self.rect.x) as i32, (y - self.rect.y) as i32),
            position,
            normal,
            face_normal,
            pixel_size,
        })
    }
}
