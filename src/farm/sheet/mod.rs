//! A sheet job: from models to pages and atlas files.

mod leftovers;
mod options;
mod room;

use std::path::{Path, PathBuf};

use crate::assets::{Asset, palette};
use crate::output::sheet::{self, Atlas, AtlasFormat, Item, Layout, Names, Packing, Page, Sprite, Strips, Swatches};
use crate::output::{ImageFormat, PngRows, encode, refuse_foreign};
use crate::scene::{Error, Result, Rgba, WarningKind, over};
use crate::shot::{Pass, Renderer, Shot, Stats, Storyboard, Timings};
pub use leftovers::leftovers;
pub use options::{PaletteSource, SHEET_OPTIONS, Sheet, SheetOption};
use room::Room;

/// A file stem for each model, or where two have the same, what tells them apart.
fn model_names(subjects: &[Renderer]) -> Vec<String> {
    let mut taken = std::collections::BTreeSet::new();
    let name = |subject: &Renderer| {
        let stem = subject.assets.model_stem().replace(|letter: char| letter.is_control() || letter == '\\', "_");
        let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}~{number}") });
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    subjects.iter().map(name).collect()
}

impl Sheet {
    /// Hands each file to `deliver`. `output` is the first page, or the folder of loose frames.
    pub(super) fn produce(
        &self,
        subjects: &[Renderer],
        (output, shot): (&Path, &Shot),
        (timings, stats, surplus): (&mut Timings, &mut Stats, &mut Vec<PathBuf>),
        deliver: &mut dyn FnMut(&Path, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let given_palette = self.given_palette(subjects)?;
        let board = Timings::measure(&mut timings.pose, || {
            Storyboard::new(subjects, &self.sampling, self.pixel_art.is_some())
        })?;
        if board.is_empty() {
            return Ok(());
        }
        board.warn_of_dwarfs();
        let room = Room::new(self, shot, &board);
        // No one model is to blame for a combined sheet.
        let named = |error: Error| if self.is_combined { error.in_file(output) } else { error };
        room.check().map_err(named)?;

        let has_own_shadow =
            !board.passes.contains(&Pass::Shadow) && subjects.iter().any(|own| own.model.game_projection().is_some());
        let trims = room.trims();
        let mut sprites = board.draw(timings, stats, |mut frames| {
            // Before the outline, which may fill the margin.
            if shot.background[3] == 0 && frames.iter().any(sheet::shows_at_its_edge) {
                board.warn_of_cutting();
            }
            for (style, (frame, pass)) in self.pixel_art.iter().cycle().zip(frames.iter_mut().zip(&board.passes)) {
                style.harden(frame, pass, has_own_shadow);
                if pass.shows_colour() && shot.background[3] > 0 {
                    frame.colour.iter_mut().for_each(|pixel| *pixel = over(*pixel, shot.background));
                }
            }
            Sprite::new(frames, trims)
        })?;
        if sprites.iter().all(Sprite::is_blank) {
            subjects[0]
                .warnings
                .add(WarningKind::Empty, "nothing of the model shows in any frame: try another --pitch");
        }
        let swatches = self.reduce_colours(&mut sprites, &board, given_palette, has_own_shadow)?;

        let part = |text: Option<&std::ffi::OsStr>| text.map(|text| text.to_string_lossy().into_owned());
        let names = Names {
            stem: part(output.file_stem()).unwrap_or_default(),
            extension: part(output.extension()).unwrap_or(self.format.extension().to_owned()),
            models: model_names(subjects),
            is_combined: self.is_combined,
        };
        let mut write = |path: &Path, page: &Page, layer: usize, packing: &Packing| {
            let swatches = swatches.as_ref().and_then(|[colours, shadows]| match &board.passes[layer] {
                Pass::Shadow => Some(shadows),
                pass => pass.shows_colour().then_some(colours),
            });
            let bytes =
                self.encode(Strips::new(page, &sprites, layer, packing, swatches.is_none())?, swatches, timings)?;
            Timings::measure(&mut timings.encode, || deliver(path, &bytes))
        };
        if self.packing.layout == Layout::Frames {
            for (own, sprite) in
                board.animations.iter().flat_map(|own| own.sprites.clone().map(move |sprite| (own, sprite)))
            {
                let alone = Page {
                    size: [board.cell.size.width(), board.cell.size.height()],
                    animations: 0..0,
                    places: [(sprite, [0, 0])].into(),
                };
                for (layer, pass) in board.passes.iter().enumerate() {
                    let path = |sprite: usize| {
                        let name = names.animation(own) + &Names::frame_ending(own, sprite) + &Names::pass_ending(pass);
                        output.join(format!("{name}.{}", self.format.extension()))
                    };
                    if sprite + 1 == own.sprites.end {
                        surplus.extend((own.sprites.end..).map(path).take_while(|later| later.is_file()));
                    }
                    let bare = Packing { padding: Some(0), extrusion: 0, ..self.packing };
                    write(&path(sprite), &alone, layer, &bare)?;
                }
            }
            return Ok(());
        }
        let items = Item::all(sprites.iter().map(|sprite| (sprite.size(), &sprite.layers)));
        let pages = room.pages(&items).map_err(named)?;
        for (number, page) in pages.iter().enumerate() {
            for (layer, pass) in board.passes.iter().enumerate() {
                write(&output.with_file_name(names.picture(number, pass)), page, layer, &self.packing)?;
            }
        }
        let Storyboard { cell, passes, animations, .. } = &board;
        let atlas = Atlas { names: &names, cell, passes, animations, sprites: &sprites, pages: &pages };
        let mut formats = self.atlases.clone();
        // Phaser cannot follow one page's file to the next.
        formats.extend((pages.len() > 1 && formats.contains(&AtlasFormat::Json)).then_some(AtlasFormat::Multiatlas));
        let mut files = formats.into_iter().flat_map(|format| atlas.files(format));
        Timings::measure(&mut timings.encode, || {
            files.try_for_each(|(name, text)| {
                let file = output.with_file_name(name);
                // Nobody else has names like ours, but `-o hero.png` leads to `hero.json`.
                if !names.stem.ends_with(".sheet") {
                    refuse_foreign(&file, text.as_bytes())?;
                }
                deliver(&file, text.as_bytes())
            })
        })
    }

    fn given_palette(&self, subjects: &[Renderer]) -> Result<Option<Vec<Rgba>>> {
        let read = |source: &PaletteSource| match source {
            PaletteSource::File(file) => {
                Ok(subjects[0].assets.decoded(&Asset::from_path(file), palette::decode)?.to_vec())
            }
            PaletteSource::Game => (subjects.iter().find_map(|subject| subject.model.palette()))
                .ok_or_else(|| Error::invalid_option("this model's game has no palette: give --palette a file")),
        };
        self.palette.as_ref().map(read).transpose()
    }

    /// For pixel art, the palettes of the colour and of the shadows.
    fn reduce_colours(
        &self,
        sprites: &mut [Sprite],
        board: &Storyboard<'_>,
        given: Option<Vec<Rgba>>,
        has_shadow: bool,
    ) -> Result<Option<[Swatches; 2]>> {
        let Some(style) = &self.pixel_art else { return Ok(None) };
        let layers = Vec::from_iter((0..board.passes.len()).filter(|&layer| board.passes[layer].shows_colour()));
        let swatches = match given {
            Some(colours) => Swatches::given(colours, has_shadow),
            None => Swatches::chosen(sprites, &layers, has_shadow)?,
        };
        swatches.apply(sprites, &layers, style, &board.cell);
        Ok(Some([swatches, Swatches::of_shadows()]))
    }

    fn encode(&self, mut page: Strips<'_>, swatches: Option<&Swatches>, timings: &mut Timings) -> Result<Vec<u8>> {
        let swatches = swatches.filter(|_| self.format != ImageFormat::WebP);
        let format = swatches.map_or(self.format, |_| ImageFormat::IndexedPng);
        if format == ImageFormat::Png {
            let mut rows = PngRows::new(page.size)?;
            let mut strip = Vec::new();
            while page.add_next(&mut strip) {
                Timings::measure(&mut timings.encode, || rows.add(&strip))?;
                strip.clear();
            }
            return Timings::measure(&mut timings.encode, || rows.into_file());
        }
        let mut frame = page.whole();
        Timings::measure(&mut timings.encode, || {
            swatches.inspect(|swatches| swatches.index(&mut frame));
            encode(&frame, format)
        })
    }
}
