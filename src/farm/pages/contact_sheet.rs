//! A batch as one labelled picture, drawn with tiny-skia.

use image::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tiny_skia::{Color, ColorU8, Paint, Pixmap, PixmapPaint, Rect, Transform};

use crate::scene::{Error, Frame, Result, Rgba, Size};

const LINE: usize = RasterHeight::Size16.val();
const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const LABEL_LINES: usize = 2;
const GAP: usize = 8;
/// Pictures are shrunk so that the sheet stays within about this, but never until their labels would not fit.
const USUAL_SIDE: usize = 8192;
const LEAST_WIDTH: usize = 14 * LETTER;

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Sound,
    Warned,
    Failed,
}

pub struct ContactSheet {
    pixmap: Pixmap,
    columns: usize,
    /// Of a picture's place.
    cell: [usize; 2],
}

impl ContactSheet {
    /// For so many pictures, which are at most `largest`.
    pub fn new(count: usize, largest: [usize; 2]) -> Result<Self> {
        let columns = count.saturating_sub(1).isqrt() + 1;
        let side = largest[0].max(largest[1]).max(1);
        let shrunk = (USUAL_SIDE / columns).max(LEAST_WIDTH).min(side);
        let cell = [(largest[0] * shrunk / side).max(LEAST_WIDTH), (largest[1] * shrunk / side).max(LINE)];
        let width = columns * (cell[0] + GAP);
        let height = count.div_ceil(columns) * (cell[1] + LABEL_LINES * LINE + GAP);
        let size = Size::new(width + GAP, height + GAP)
            .map_err(|error| error.context("too many models for one picture; use --html"))?;
        let pixmap = Pixmap::new(size.width() as u32, size.height() as u32);
        let mut pixmap = pixmap.ok_or_else(|| Error::internal("the contact sheet has no size"))?;
        pixmap.fill(Color::from_rgba8(32, 34, 38, 255));
        Ok(Self { pixmap, columns, cell })
    }

    pub fn add(&mut self, number: usize, label: &str, health: Health, picture: Option<&RgbaImage>) {
        let [width, height] = self.cell;
        let x = GAP + number % self.columns * (width + GAP);
        let y = GAP + number / self.columns * (height + LABEL_LINES * LINE + GAP);
        let mut paint = Paint::default();
        paint.set_color_rgba8(104, 108, 114, 255);
        if let Some(place) = Rect::from_xywh(x as f32, y as f32, width as f32, height as f32) {
            self.pixmap.fill_rect(place, &paint, Transform::identity(), None);
        }
        if let Some(picture) = picture {
            let across = picture.width() as usize;
            let down = picture.height() as usize;
            let (own, room) = if across * height > down * width { (across, width) } else { (down, height) };
            let [across, down] = [across, down].map(|side| (side * room.min(own) / own).max(1));
            let small = (room < own).then(|| image::imageops::thumbnail(picture, across as u32, down as u32));
            let pixels = small.as_ref().unwrap_or(picture).pixels().map(|pixel| pixel.0);
            self.stamp([x + (width - across) / 2, y + (height - down) / 2], [across, down], pixels);
        }
        let [r, g, b] = match health {
            Health::Sound => [225, 227, 230],
            Health::Warned => [240, 184, 64],
            Health::Failed => [255, 120, 110],
        };
        for (row, line) in lines(label, width / LETTER).iter().enumerate() {
            for (column, &letter) in line.iter().enumerate() {
                let glyph = [letter, '?']
                    .into_iter()
                    .find_map(|own| get_raster(own, FontWeight::Regular, RasterHeight::Size16));
                let ink = glyph.iter().flat_map(|glyph| glyph.pixels()).map(|&alpha| [r, g, b, alpha]);
                self.stamp(
                    [x + (width - line.len() * LETTER) / 2 + column * LETTER, y + height + row * LINE],
                    [LETTER, LINE],
                    ink,
                );
            }
        }
    }

    fn stamp(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], pixels: impl Iterator<Item = Rgba>) {
        let Some(mut stamp) = Pixmap::new(width as u32, height as u32) else { return };
        for (pixel, [r, g, b, alpha]) in stamp.pixels_mut().iter_mut().zip(pixels) {
            *pixel = ColorU8::from_rgba(r, g, b, alpha).premultiply();
        }
        self.pixmap.draw_pixmap(
            x as i32,
            y as i32,
            stamp.as_ref(),
            &PixmapPaint::default(),
            Transform::identity(),
            None,
        );
    }

    pub fn finish(self) -> Result<Frame> {
        let size = Size::new(self.pixmap.width() as usize, self.pixmap.height() as usize)?;
        Ok(Frame::from_colour(size, self.pixmap.data().as_chunks().0.to_vec()))
    }
}

/// The end of a label that is too long says more than its start.
fn lines(label: &str, width: usize) -> Vec<Vec<char>> {
    if let Some((folder, name)) = label.rsplit_once('/').filter(|(_, name)| name.chars().count() <= width) {
        return vec![shortened(&format!("{folder}/"), width), name.chars().collect()];
    }
    shortened(label, LABEL_LINES * width).chunks(width).map(<[char]>::to_vec).collect()
}

fn shortened(text: &str, most: usize) -> Vec<char> {
    let mut letters = Vec::from_iter(text.chars());
    if let Some(surplus) = letters.len().checked_sub(most).filter(|&surplus| surplus > 0) {
        letters.splice(..surplus + 2, ['.', '.']);
    }
    letters
}
