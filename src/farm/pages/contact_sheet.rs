//! Draws a batch as one labelled picture.

use glam::USizeVec2;
use image::RgbaImage;
use tiny_skia::{Color, ColorU8, Paint, Pixmap, PixmapPaint, Rect, Transform};

use crate::output::text::{GLYPH_WIDTH, LINE_HEIGHT, glyph};
use crate::scene::{Error, Frame, Result, Rgba, Size, memory};

/// The lines that a label has at least, and that a path is wrapped to.
const LABEL_LINES: usize = 2;
const GAP: usize = 8;
/// Pictures are shrunk to keep the sheet's sides near this, but never below [`MIN_CELL_WIDTH`].
const TARGET_SIDE: usize = 8192;
/// The width that a label needs.
const MIN_CELL_WIDTH: usize = 14 * GLYPH_WIDTH;

/// The colour of a label, which shows how its job ended.
#[derive(Clone, Copy)]
pub enum LabelStyle {
    Normal,
    Warning,
    Error,
}

/// A grid of pictures, each with a label below it.
pub struct ContactSheet {
    pixmap: Pixmap,
    /// The size of the area for one picture, without its label.
    cell: USizeVec2,
    /// The distance from one cell to the next.
    pitch: USizeVec2,
}

impl ContactSheet {
    /// Makes an empty sheet with some columns and rows of pictures, none of which is larger than `max_size`.
    pub fn new(grid: USizeVec2, max_size: USizeVec2, label_lines: usize) -> Result<Self> {
        let side = max_size.max_element().max(1);
        let shrunk_side = (TARGET_SIDE / grid.max_element()).max(MIN_CELL_WIDTH).min(side);
        let cell = (max_size * shrunk_side / side).max(USizeVec2::new(MIN_CELL_WIDTH, LINE_HEIGHT));
        let pitch = cell + USizeVec2::new(0, label_lines.max(LABEL_LINES) * LINE_HEIGHT) + GAP;
        let extent = grid * pitch + GAP;
        let size = Size::new(extent.x, extent.y)
            .map_err(|error| error.context("too many models for one picture; use --html"))?;
        // The finished sheet is copied into a frame.
        memory::check(2 * size_of::<Rgba>() * size.pixels(), format_args!("a contact sheet of {size}"))?;
        let mut pixmap = Pixmap::new(size.width() as u32, size.height() as u32)
            .ok_or_else(|| Error::internal("the contact sheet has no size"))?;
        pixmap.fill(Color::from_rgba8(32, 34, 38, 255));
        Ok(Self { pixmap, cell, pitch })
    }

    /// Draws the cell in a column and row.
    pub fn add(&mut self, position: USizeVec2, label: &str, style: LabelStyle, picture: Option<&RgbaImage>) {
        let corner = position * self.pitch + GAP;
        let mut paint = Paint::default();
        paint.set_color_rgba8(104, 108, 114, 255);
        if let Some(backdrop) =
            Rect::from_xywh(corner.x as f32, corner.y as f32, self.cell.x as f32, self.cell.y as f32)
        {
            self.pixmap.fill_rect(backdrop, &paint, Transform::identity(), None);
        }
        if let Some(picture) = picture {
            self.draw_picture(corner, picture);
        }
        self.draw_label(corner, label, style);
    }

    /// Centres a picture in a cell, and shrinks it if it does not fit.
    fn draw_picture(&mut self, corner: USizeVec2, picture: &RgbaImage) {
        let full_size = USizeVec2::new(picture.width() as usize, picture.height() as usize);
        let tight_axis = if full_size.x * self.cell.y > full_size.y * self.cell.x { 0 } else { 1 };
        let needed = full_size[tight_axis];
        let available = self.cell[tight_axis];
        let size = (full_size * available.min(needed) / needed).max(USizeVec2::ONE);
        let shrunk = (available < needed).then(|| image::imageops::thumbnail(picture, size.x as u32, size.y as u32));
        let pixels = shrunk.as_ref().unwrap_or(picture).pixels().map(|pixel| pixel.0);
        self.blend(corner + (self.cell - size) / 2, size, pixels);
    }

    fn draw_label(&mut self, corner: USizeVec2, label: &str, style: LabelStyle) {
        let [r, g, b] = match style {
            LabelStyle::Normal => [225, 227, 230],
            LabelStyle::Warning => [240, 184, 64],
            LabelStyle::Error => [255, 120, 110],
        };
        for (row, line) in wrap_label(label, self.cell.x / GLYPH_WIDTH).iter().enumerate() {
            let indent = (self.cell.x - line.len() * GLYPH_WIDTH) / 2;
            for (column, &character) in line.iter().enumerate() {
                let offset = USizeVec2::new(indent + column * GLYPH_WIDTH, self.cell.y + row * LINE_HEIGHT);
                let pixels = glyph(character).map(|alpha| [r, g, b, alpha]);
                self.blend(corner + offset, USizeVec2::new(GLYPH_WIDTH, LINE_HEIGHT), pixels);
            }
        }
    }

    /// Blends a rectangle of pixels over the sheet.
    fn blend(&mut self, corner: USizeVec2, size: USizeVec2, pixels: impl Iterator<Item = Rgba>) {
        let Some(mut source) = Pixmap::new(size.x as u32, size.y as u32) else { return };
        for (pixel, [r, g, b, alpha]) in source.pixels_mut().iter_mut().zip(pixels) {
            *pixel = ColorU8::from_rgba(r, g, b, alpha).premultiply();
        }
        self.pixmap.draw_pixmap(
            corner.x as i32,
            corner.y as i32,
            source.as_ref(),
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

/// Splits a label into lines of at most `width` characters: at its line breaks, or before a file's name that fits.
fn wrap_label(label: &str, width: usize) -> Vec<Vec<char>> {
    if label.contains('\n') {
        return label.lines().map(|line| elide_start(line, width)).collect();
    }
    if let Some((folder, name)) = label.rsplit_once('/').filter(|(_, name)| name.chars().count() <= width) {
        return vec![elide_start(&format!("{folder}/"), width), name.chars().collect()];
    }
    elide_start(label, LABEL_LINES * width).chunks(width).map(<[char]>::to_vec).collect()
}

/// Replaces the start of a long path with `..`, since its end says more.
fn elide_start(text: &str, max_len: usize) -> Vec<char> {
    let mut characters: Vec<_> = text.chars().collect();
    if characters.len() > max_len {
        characters.splice(..characters.len() - max_len + 2, ['.', '.']);
    }
    characters
}
