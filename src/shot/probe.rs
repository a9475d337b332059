//! Makes tiny pictures of a model, to measure how well a camera or a time shows it.

use super::camera::Angles;
use super::close_up::Coverage;
use super::{FrameCamera, Renderer, Shot, Still, Timings};
use crate::raster;
use crate::scene::{Draw, FaceId, Pose, Result, Rgba, Size, TRANSPARENT};

const SIDE: usize = 64;

/// A renderer whose shot is tiny and transparent, and whose warnings go nowhere.
pub struct Probe {
    pub renderer: Renderer,
}

/// A tiny picture. Each of its measures is 0 if there is nothing to draw.
pub struct Glimpse(Option<Still>);

impl Probe {
    pub fn new(renderer: &Renderer) -> Result<Self> {
        let shot = Shot { size: Some(Size::new(SIDE, SIDE)?), background: None, zoom: None, ..renderer.shot.clone() };
        Ok(Self { renderer: Renderer { shot, warnings: Default::default(), ..renderer.clone() } })
    }

    pub fn glimpse(&self, pose: &dyn Pose, angles: Angles) -> Result<Glimpse> {
        let draw = |camera| Still::draw_bare(&self.renderer, pose, camera, true, &mut Timings::default());
        FrameCamera::for_pose(&self.renderer, pose, angles)?.map(draw).transpose().map(Glimpse)
    }
}

impl Glimpse {
    /// Returns the share of the picture that the model covers.
    pub fn coverage(&self) -> f32 {
        self.0.as_ref().map_or(0.0, |still| Coverage::of(&still.frame, TRANSPARENT).share())
    }

    /// Returns the share of the picture that shows the draws which `counts` accepts.
    pub fn coverage_of(&self, counts: impl Fn(&Draw) -> bool) -> f32 {
        let Some(Still { frame, list, .. }) = &self.0 else { return 0.0 };
        let shows = |face: &&FaceId| counts(&list.draws[face.draw as usize]);
        frame.faces.iter().flatten().filter(shows).count() as f32 / frame.size.pixels() as f32
    }

    /// Returns the share of the picture that the model would cover if no face were culled.
    pub fn two_sided_coverage(&self) -> Result<f32> {
        let Some(Still { list, camera, target, .. }) = &self.0 else { return Ok(0.0) };
        let frame = raster::render(&list.with_draws(list.draws.iter().map(Draw::two_sided)), &camera.view, target)?;
        Ok(Coverage::of(&frame, TRANSPARENT).share())
    }

    /// Returns the share of the picture's edge that the model covers.
    pub fn edge_coverage(&self) -> f32 {
        let rows = self.rows();
        let sides = rows.iter().flat_map(|row| [row[0], row[SIDE - 1]]);
        let edge = sides.chain([rows.first(), rows.last()].into_iter().flatten().flatten().copied());
        edge.map(|pixel| f32::from(pixel[3])).sum::<f32>() / (255 * 4 * SIDE) as f32
    }

    /// Returns how much the outline differs from its mirror image, from 0 to 2.
    pub fn asymmetry(&self) -> f32 {
        let mirrored = self.rows().iter().flat_map(|row| row.iter().zip(row.iter().rev()));
        let difference: f32 = mirrored.map(|(a, b)| f32::from(a[3].abs_diff(b[3]))).sum();
        difference / (255.0 * (SIDE * SIDE) as f32 * self.coverage()).max(1.0)
    }

    /// Returns the mean contrast between neighbouring pixels in the top third of the model, where a face would be.
    pub fn detail_at_top(&self) -> f32 {
        let rows = &self.rows()[..self.rows().len() / 3];
        let across = rows.iter().flat_map(|row| row.iter().zip(&row[1..]));
        let down = rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        let contrast = |(a, b): (&Rgba, &Rgba)| (0..3).map(|channel| a[channel].abs_diff(b[channel])).max();
        let inside = Vec::from_iter(across.chain(down).filter(|(a, b)| a[3].min(b[3]) == 255).filter_map(contrast));
        inside.iter().copied().map(f32::from).sum::<f32>() / inside.len().max(1) as f32
    }

    fn rows(&self) -> &[[Rgba; SIDE]] {
        self.0.as_ref().map_or(&[], |still| still.frame.colour.as_chunks().0)
    }
}
