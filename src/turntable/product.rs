//! The turntable as a command and as a job of a plan.

use std::borrow::Cow;
use std::sync::Arc;

use super::{FrameSource, Sequence, TOO_FAINT_FOR_GIF, TurntableOptions, encode};
use crate::common::spelling::choose;
use crate::output::animation::AnimationFormat;
use crate::output::product::{
    FileRole, FormatChoice, NumberedFiles, OutputFile, Product, ProductHelp, ProductLog, ProductType, Request,
};
use crate::output::{self, ImageFormat, WriteSeek};
use crate::scene::{Result, WarningKind};
use crate::shot::option_table::{Choice, Options};
use crate::shot::{OptionValues, Renderer, Shot, Still};

pub static PRODUCT: ProductType = ProductType {
    name: "turntable",
    help: ProductHelp {
        about: "Render an animation of each model, turning and playing its clip",
        example: "polykiln turntable hero.x --clip walk -o hero.gif",
        heading: "Turntable options",
        image_format: "File format: gif, png (animated), webp, or frames for a folder of numbered PNG files \
                       [default: from the output's extension, or else gif]",
        hidden_shot_options: &[],
        reworded_shot_options: &[],
    },
    options: TurntableOptions::table,
    effective_options: OptionValues::effective::<TurntableOptions>,
    build,
    has_contact_sheet: false,
    can_vary: true,
};

struct TurntableProduct {
    options: TurntableOptions,
    container: Container,
    quality: Option<u8>,
}

/// What the frames are written into.
#[derive(Clone, Copy, PartialEq)]
enum Container {
    File(AnimationFormat),
    /// A folder of numbered PNG files.
    Folder,
}

fn build(values: &OptionValues, format: FormatChoice<'_>) -> Result<Arc<dyn Product>> {
    let options: TurntableOptions = values.build()?;
    let files = AnimationFormat::CHOICES.iter().map(|&(name, format)| (name, Container::File(format)));
    let choices: Vec<_> = files.chain([("frames", Container::Folder)]).collect();
    let container = match format.name {
        Some(name) => choose(AnimationFormat::NOUN, name, &choices)?,
        None => Container::File(AnimationFormat::default()),
    };
    if let Container::File(format) = container {
        format.check_fps(options.fps)?;
    }
    Ok(Arc::new(TurntableProduct { options, container, quality: format.quality }))
}

impl Product for TurntableProduct {
    fn suffix(&self, _: &Shot) -> String {
        match self.container {
            Container::File(format) => format!("turntable.{}", format.name()),
            Container::Folder => "turntable".to_owned(),
        }
    }

    fn writes_folder(&self) -> bool {
        self.container == Container::Folder
    }

    fn estimated_frames(&self) -> usize {
        self.options.frames.unwrap_or(60)
    }

    fn adapt_shot<'s>(&self, shot: &'s Shot) -> Result<Cow<'s, Shot>> {
        let is_gif = self.container == Container::File(AnimationFormat::Gif);
        Ok(if is_gif { Cow::Owned(shot.for_one_bit_alpha()) } else { Cow::Borrowed(shot) })
    }

    fn produce(&self, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
        let renderer = &request.renderers[0];
        let Some(mut sequence) = Sequence::new(renderer, &self.options)? else { return Ok(()) };
        let written = match self.container {
            Container::File(format) => write_file(&mut sequence, format, self.quality, request, log),
            Container::Folder => write_folder(&mut sequence, request, log),
        };
        log.timings += sequence.timings;
        written?;
        log.stats = sequence.stats;
        log.shot = sequence.first_shot;
        if !sequence.is_visible {
            renderer.warn_all_frames_blank();
        }
        Ok(())
    }

    fn frame_to_explain(&self, renderer: &Renderer, frame: usize) -> Result<Option<Still>> {
        Sequence::new(renderer, &self.options)?.map(|sequence| sequence.frame_to_explain(frame)).transpose()
    }
}

fn write_file(
    sequence: &mut Sequence<'_>,
    format: AnimationFormat,
    quality: Option<u8>,
    request: &Request<'_>,
    log: &mut ProductLog,
) -> Result<()> {
    let mut content = |stream: &mut dyn WriteSeek| {
        let encoded = encode(sequence, format, quality, stream)?;
        let warnings = &request.renderers[0].warnings;
        if encoded.is_blank && sequence.is_visible {
            warnings.add(WarningKind::Empty, TOO_FAINT_FOR_GIF);
        } else if encoded.is_mostly_lost {
            warnings.add(WarningKind::Appearance, TOO_FAINT_FOR_GIF);
        }
        Ok(())
    };
    (request.sink)(OutputFile { path: request.output, role: FileRole::PICTURE, content: &mut content })?;
    log.files.push(request.output.to_owned());
    Ok(())
}

fn write_folder(sequence: &mut Sequence<'_>, request: &Request<'_>, log: &mut ProductLog) -> Result<()> {
    let count = sequence.spec().frame_count;
    let files = NumberedFiles { prefix: request.output.join("").into(), digits: 4, suffix: ".png".to_owned(), count };
    let write = |index: usize, frame| {
        let bytes = output::encode(&frame, ImageFormat::Png)?;
        request.send_bytes(&files.path(index), FileRole::Picture { first_frame: index }, &bytes)
    };
    sequence.map_all_frames(write, |_, ()| Ok(()))?;
    log.files.extend((0..count).map(|index| files.path(index)));
    log.sequences.push(files);
    Ok(())
}
