//! The pictures of one failure, for the report page. They are made only when the page is, so that a check holds none.

use glam::{IVec2, Vec2};

use crate::assets::ImageSequence;
use crate::check::Case;
use crate::check::difference::difference_picture;
use crate::explain::compare::{Tolerance, compare};
use crate::output::{ImageFormat, encode};
use crate::scene::{Frame, Result, Size};

/// A function that reads the pictures of a case again.
pub type ImageSource<'a> = &'a (dyn Fn(&Case) -> Result<CaseImages> + Sync);

#[derive(Default)]
pub struct CaseImages {
    pub images: Vec<Image>,
    /// A changed pixel, which zooming keeps in view.
    pub focus: Option<IVec2>,
}

pub struct Image {
    /// It is `expected`, `actual` or `difference`.
    pub role: &'static str,
    pub size: Size,
    pub png: Vec<u8>,
}

impl CaseImages {
    /// Shows the case's worst frame of two pictures, either of which may be missing.
    pub fn new(case: &Case, sides: [Option<ImageSequence>; 2], tolerance: &Tolerance) -> Result<Self> {
        let [expected, actual] = sides.each_ref().map(|side| side.as_ref()?.frames.get(case.frame.unwrap_or(0)));
        let mut difference = None;
        let mut focus = None;
        if let Some((expected, actual)) = expected.zip(actual).filter(|(a, b)| a.size == b.size && case.pixels > 0) {
            let differences = compare(expected, actual, tolerance).differences;
            difference = Some(difference_picture(actual, &differences, &tolerance.ignore));
            focus = central_change(&differences, actual.size);
        }
        let roles = [("expected", expected), ("actual", actual), ("difference", difference.as_ref())];
        let to_image =
            |role, frame: &Frame| Ok(Image { role, size: frame.size, png: encode(frame, ImageFormat::Png)? });
        let images = roles.into_iter().filter_map(|(role, frame)| Some(to_image(role, frame?)));
        Ok(Self { images: images.collect::<Result<_>>()?, focus })
    }

    pub fn bytes(&self) -> usize {
        self.images.iter().map(|image| image.png.len()).sum()
    }
}

/// Returns the changed pixel that is nearest to the centre of all. That centre itself may lie between two changes.
fn central_change(differences: &[u8], size: Size) -> Option<IVec2> {
    let position = |pixel: usize| Vec2::new((pixel % size.width()) as f32, (pixel / size.width()) as f32);
    let changed = || (0..differences.len()).filter(|&pixel| differences[pixel] > 0).map(position);
    let centre = (changed().map(|point| point.as_dvec2()).sum::<glam::DVec2>() / changed().count() as f64).as_vec2();
    changed().min_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre))).map(|p| p.as_ivec2())
}
