//! A sheet job: from models to pages and atlas files.

mod options;

use std::ops::Range;
use std::path::Path;

use crate::assets::{Asset, palette};
use crate::common::spelling::counted;
use crate::output::sheet::{self, Atlas, AtlasFormat, Item, Layout, Names, Packing, Page, Sprite, Strips, Swatches};
use crate::output::{ImageFormat, PngRows, encode, refuse_foreign};
use crate::scene::{Error, Result, Rgba, WarningKind, limits, over};
use crate::shot::{Pass, Shot, Stats, Storyboard, Subject, Timings};
pub use options::{PaletteSource, SHEET_OPTIONS, Sheet, SheetOption};

/// A file stem for each model, or where two have the same, what tells them apart.
fn model_names(subjects: &[Subject]) -> Vec<String> {
    let mut taken = std::collections::BTreeSet::new();
    let name = |subject: &Subject| {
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
        subjects: &[Subject],
        (output, shot): (&Path, &Shot),
        (timings, stats): (&mut Timings, &mut Stats),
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
        let trims = self.packing.trims() && shot.background[3] == 0;
        let whole = [board.cell.size.width(), board.cell.size.height()];
        let estimates = Item::all(board.estimates().map(|(size, key)| (if trims { size } else { whole }, key)));
        self.pages(&board, shot, &estimates)?;
        let pixels = estimates.iter().map(|item| item.size[0] * item.size[1] * board.passes.len()).sum();
        limits::SHEET_PIXELS.check(pixels).map_err(|error| error.context("give a smaller --size, or fewer frames"))?;

        let has_own_shadow =
            !board.passes.contains(&Pass::Shadow) && subjects.iter().any(|own| own.model.game_view().is_some());
        let mut sprites = board.draw(timings, stats, |mut frames| {
            for (style, (frame, pass)) in self.pixel_art.iter().cycle().zip(frames.iter_mut().zip(&board.passes)) {
                style.harden(frame, pass, has_own_shadow);
                if pass.shows_colour() && shot.background[3] > 0 {
                    frame.colour.iter_mut().for_each(|pixel| *pixel = over(*pixel, shot.background));
                }
            }
            if shot.background[3] == 0 && frames.iter().any(sheet::shows_at_its_edge) {
                board.warn_of_cutting();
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
                let alone = Page { size: whole, animations: 0..0, places: [(sprite, [0, 0])].into() };
                for (layer, pass) in board.passes.iter().enumerate() {
                    let path = |sprite: usize| {
                        let name = names.animation(own) + &Names::frame_ending(own, sprite) + &Names::pass_ending(pass);
                        output.join(format!("{name}.{}", self.format.extension()))
                    };
                    // What a longer run left behind would be played as part of this one.
                    (own.sprites.end..)
                        .take_while(|&later| sprite + 1 == own.sprites.end && std::fs::remove_file(path(later)).is_ok())
                        .for_each(drop);
                    let bare = Packing { padding: Some(0), extrusion: 0, ..self.packing };
                    write(&path(sprite), &alone, layer, &bare)?;
                }
            }
            return Ok(());
        }
        let pages =
            self.pages(&board, shot, &Item::all(sprites.iter().map(|sprite| (sprite.size(), &sprite.layers))))?;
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

    fn given_palette(&self, subjects: &[Subject]) -> Result<Option<Vec<Rgba>>> {
        let read = |source: &PaletteSource| match source {
            PaletteSource::File(file) => {
                Ok(subjects[0].assets.decoded(&Asset::chosen(file), palette::decode)?.to_vec())
            }
            PaletteSource::Game => (subjects.iter().find_map(|subject| subject.model.palette()))
                .ok_or_else(|| Error::new("this model's game has no palette: give --palette a file")),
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
            let (mut rows, mut strip) = (PngRows::new(page.size)?, Vec::new());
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

    /// None for loose frames. The error says what would fit.
    fn pages(&self, board: &Storyboard<'_>, shot: &Shot, items: &[Item]) -> Result<Vec<Page>> {
        if self.packing.layout == Layout::Frames {
            return Ok(Vec::new());
        }
        let animations: Vec<Range<usize>> = board.animations.iter().map(|own| own.sprites.clone()).collect();
        let is_aseprite = self.atlases.contains(&AtlasFormat::Aseprite);
        let packing = Packing { most_pages: if is_aseprite { 1 } else { self.packing.most_pages }, ..self.packing };
        packing.pages(&animations, items).ok_or_else(|| {
            let (size, scale) = (board.cell.size, board.cell.scale / shot.zoom.unwrap_or(1.0));
            let smaller = packing.fitting_share(&animations, items).map(|share| match self.sampling.pixels_per_unit {
                Some(_) => {
                    format!("--pixels-per-unit {}", format!("{:.2e}", scale * share * 0.995).parse().unwrap_or(scale))
                }
                None => {
                    let [width, height] =
                        [size.width(), size.height()].map(|side| (side as f32 * share).floor().max(1.0));
                    if width == height { format!("--size {width}") } else { format!("--size {width}x{height}") }
                }
            });
            let sides = (packing.page_side.ilog2() + 1..=limits::PICTURE_SIDE.most.ilog2()).map(|power| 1 << power);
            let larger = sides
                .into_iter()
                .find(|&page_side| Packing { page_side, ..packing }.pages(&animations, items).is_some());
            let ways = Vec::from_iter(smaller.into_iter().chain(larger.map(|side| format!("--page-size {side}"))));
            Error::new(format!(
                "{} of {size} do not fit {} of {} pixels{}; {} would fit",
                counted(items.len(), "frame"),
                counted(packing.most_pages, "page"),
                packing.page_side,
                if is_aseprite {
                    ", which is all that Aseprite's file can have"
                } else {
                    " with each animation on one"
                },
                if ways.is_empty() { "only fewer frames".to_owned() } else { ways.join(" or ") },
            ))
        })
    }
}
