//! Encodes a packed sheet as picture files and atlas files.

use std::path::Path;

use super::atlas::{Atlas, Names};
use super::pack::{Packing, Page};
use super::page::PageRows;
use super::palette::Palette;
use super::{AtlasFormat, Layout, PackedSheet, Pass};
use crate::common::spelling::choose;
use crate::output::product::{FileRole, NumberedFiles, ProductLog};
use crate::output::{Encoding, ImageFormat, png};
use crate::scene::{Frame, Result};
use crate::shot::option_table::Choice;
use crate::shot::{Timings, timed};

/// Parses the name of a format that a sheet's pictures can have.
pub fn parse_page_format(name: &str) -> Result<ImageFormat> {
    choose(
        ImageFormat::NOUN,
        name,
        &[ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Dds]
            .map(|format| (format.name(), format)),
    )
}

/// The receiver of each file's path, role and content.
type SendFile<'a> = &'a mut dyn FnMut(&Path, FileRole, &[u8]) -> Result<()>;

impl PackedSheet {
    /// Returns whether the files go into a folder, not beside the first page.
    pub fn is_loose_frames(&self) -> bool {
        self.options.packing.layout == Layout::Frames
    }

    /// Assembles one pass of each page. It returns nothing for a pass that the sheet lacks.
    pub fn page_frames(&self, pass: Pass) -> Result<Vec<Frame>> {
        let Some(index) = self.passes.iter().position(|present| *present == pass.into()) else { return Ok(Vec::new()) };
        self.pages.iter().map(|page| Ok(self.rows(page, index, &self.options.packing)?.into_frame())).collect()
    }

    /// Encodes every file. `output` is the path of the first page, or of the folder if each frame is a file.
    pub fn write(
        &self,
        output: &Path,
        encoding: Encoding<'static>,
        send: SendFile<'_>,
        log: &mut ProductLog,
    ) -> Result<()> {
        let names = Names {
            stem: output.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            extension: output
                .extension()
                .map_or(encoding.format.extension().into(), |text| text.to_string_lossy().into_owned()),
            models: &self.model_names,
            prefix_animations: self.options.combine || self.model_names.len() > 1,
        };
        let mut writer = FileWriter { sheet: self, output, encoding, names, send, log };
        if self.is_loose_frames() {
            writer.write_loose_frames()
        } else {
            writer.write_pages()?;
            writer.write_atlases()
        }
    }

    /// Returns the palette that a pass is stored with, if the sheet is pixel art and the pass has few colours.
    fn palette_for(&self, pass: usize) -> Option<Palette> {
        let palette = self.palette.as_ref()?;
        match self.passes[pass].kind {
            Pass::Colour => Some(palette.clone()),
            Pass::Shadow => Some(Palette::shadow_only()),
            _ => None,
        }
    }

    fn rows(&self, page: &Page, pass: usize, packing: &Packing) -> Result<PageRows<'_>> {
        // A palette has no entries for the colours of transparent pixels.
        let bleed = self.palette_for(pass).is_none();
        PageRows::new(page, &self.sprites, pass, packing, bleed)
    }
}

struct FileWriter<'a, 's> {
    sheet: &'a PackedSheet,
    output: &'a Path,
    encoding: Encoding<'static>,
    names: Names<'a>,
    send: SendFile<'s>,
    log: &'a mut ProductLog,
}

impl FileWriter<'_, '_> {
    fn send(&mut self, path: &Path, role: FileRole, bytes: &[u8]) -> Result<()> {
        timed(&mut self.log.timings.encode, || (self.send)(path, role, bytes))?;
        self.log.files.push(path.to_owned());
        Ok(())
    }

    fn write_picture(&mut self, path: &Path, page: &Page, pass: usize, packing: &Packing) -> Result<()> {
        let rows = self.sheet.rows(page, pass, packing)?;
        let bytes = encode_page(rows, self.encoding, self.sheet.palette_for(pass), &mut self.log.timings)?;
        self.send(path, FileRole::PICTURE, &bytes)
    }

    fn write_pages(&mut self) -> Result<()> {
        let sheet = self.sheet;
        for (page_index, page) in sheet.pages.iter().enumerate() {
            for (pass_index, pass) in sheet.passes.iter().enumerate() {
                let path = self.output.with_file_name(self.names.picture(page_index, pass));
                self.write_picture(&path, page, pass_index, &sheet.options.packing)?;
            }
        }
        Ok(())
    }

    fn write_atlases(&mut self) -> Result<()> {
        let mut formats = self.sheet.options.atlases.clone();
        // Phaser cannot follow one page's JSON file to the next, so several pages also get a multiatlas.
        if self.sheet.pages.len() > 1 && formats.contains(&AtlasFormat::Json) {
            formats.insert(AtlasFormat::Multiatlas);
        }
        for format in formats {
            let atlas = Atlas { sheet: self.sheet, names: &self.names };
            for file in timed(&mut self.log.timings.encode, || atlas.files(format)) {
                self.send(&self.output.with_file_name(file.name), FileRole::Metadata, file.text.as_bytes())?;
            }
        }
        Ok(())
    }

    fn write_loose_frames(&mut self) -> Result<()> {
        let sheet = self.sheet;
        let no_border = Packing { padding: Some(0), extrusion: 0, ..sheet.options.packing };
        let size = [sheet.cell.size.width(), sheet.cell.size.height()];
        for animation in &sheet.animations {
            let sequence_of = |pass| NumberedFiles {
                prefix: self.output.join(format!("{}_", self.names.animation(animation))).into(),
                digits: Names::FRAME_DIGITS,
                suffix: format!("{}.{}", Names::pass_suffix(pass), self.encoding.format.extension()),
                count: animation.sprites.len(),
            };
            let sequences: Vec<_> = sheet.passes.iter().map(sequence_of).collect();
            for (frame, sprite) in animation.sprites.clone().enumerate() {
                let page = Page { size, animations: 0..0, positions: [(sprite, [0, 0])].into() };
                for (pass, sequence) in sequences.iter().enumerate() {
                    self.write_picture(&sequence.path(frame), &page, pass, &no_border)?;
                }
            }
            self.log.sequences.extend(sequences);
        }
        Ok(())
    }
}

fn encode_page(
    mut rows: PageRows<'_>,
    encoding: Encoding<'_>,
    palette: Option<Palette>,
    timings: &mut Timings,
) -> Result<Vec<u8>> {
    match (encoding.format, palette) {
        (ImageFormat::Png, None) => png::encode_rgba_rows(rows.size, |stream| {
            let mut shelf = Vec::new();
            while rows.append_next_shelf(&mut shelf) {
                timed(&mut timings.encode, || stream.write_all(shelf.as_flattened()))?;
                shelf.clear();
            }
            Ok(())
        }),
        (ImageFormat::Png, Some(palette)) => {
            let frame = rows.into_frame();
            timed(&mut timings.encode, || png::encode_indexed(&palette.index(&frame), frame.size))
        }
        _ => {
            let frame = rows.into_frame();
            timed(&mut timings.encode, || encoding.encode(&frame))
        }
    }
}
