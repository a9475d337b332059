//! `polykiln explain`: says why a picture looks as it does.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::explain::Query;
use crate::scene::words::{counted, listed};
use crate::scene::{Result, Rgba};
use crate::shot::parse;
use crate::{Explanation, FaceHit, FaceStatus, HitStatus, Model, Picture, Suspect, SuspectKind};

use super::diff::ToleranceArgs;
use super::option_args::ShotArgs;
use super::{Outcome, console};

const SHOWN_CAUSES: usize = 12;
const SHOWN_SUSPECTS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The model file
    input: PathBuf,
    /// Show the faces that cover this pixel and the draw rules applied to them. 0,0 is the top left
    #[arg(long, value_name = "X,Y", value_parser = |text: &str| parse::integers::<2>(text, "X,Y"))]
    pixel: Option<[usize; 2]>,
    /// Compare the render with this picture, and find by experiment the draw rule or mistake that makes it differ.
    /// Exits with code 1 if any pixel differs
    #[arg(long, value_name = "PICTURE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shot: ShotArgs,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let shot = arguments.shot.shot()?;
    let reference = arguments.against.as_deref().map(Picture::open).transpose()?;
    let against = reference.as_ref().map(|picture| picture.as_reference(arguments.tolerance.with_pixels(0)));
    let explanation =
        Model::open(&arguments.input, &shot)?.explain_query(&shot, &Query { pixel: arguments.pixel, against })?;
    if arguments.json {
        console::write(&console::json(&explanation)?)?;
    } else {
        console::write_lines(&lines(&explanation))?;
    }
    Ok(if explanation.against.is_some_and(|causes| causes.pixels > 0) {
        Outcome::CheckFailed
    } else {
        Outcome::Success
    })
}

/// Formats a colour as `rrggbb`, followed by its alpha unless it is opaque.
fn hex(colour: Rgba) -> String {
    let [red, green, blue, alpha] = colour;
    let suffix = if alpha == 255 { String::new() } else { format!(" at alpha {alpha}") };
    format!("{red:02x}{green:02x}{blue:02x}{suffix}")
}

fn lines(explanation: &Explanation) -> Vec<String> {
    let [width, height] = explanation.size;
    let mut lines = vec![format!("{} at {width}x{height}", explanation.input)];
    let mut rules = BTreeSet::<&str>::new();
    if let Some(pixel) = &explanation.pixel {
        let faces = if pixel.faces.is_empty() { "no face lies there" } else { "nearest face first" };
        lines.extend([String::new(), format!("pixel {},{} is {}; {faces}", pixel.x, pixel.y, hex(pixel.colour))]);
        lines.extend(pixel.faces.iter().flat_map(hit_lines));
        rules.extend(pixel.faces.iter().flat_map(|hit| hit.rules.iter().copied()));
    }
    if let Some(causes) = &explanation.against {
        lines.extend([String::new(), format!("{} changed from that picture", counted(causes.pixels, "pixel"))]);
        lines.extend(causes.report_lines(SHOWN_CAUSES).iter().map(|line| format!("  {line}")));
        if causes.pixels > 0 {
            lines.extend(suspect_lines(&explanation.suspects));
        }
        let is_suspect = |id: &&str| explanation.suspects.iter().take(SHOWN_SUSPECTS).any(|suspect| suspect.id == *id);
        rules.extend(crate::rules().iter().map(|rule| rule.id).filter(is_suspect));
        rules.extend(causes.rules.iter().map(|rule| &*rule.id));
    }
    if explanation.pixel.is_none() && explanation.against.is_none() {
        lines.extend(part_lines(explanation));
        rules.extend(
            explanation.parts.iter().flat_map(|part| &part.groups).flat_map(|group| group.rules.iter().copied()),
        );
    }
    if !rules.is_empty() {
        lines.push(String::new());
    }
    lines.extend(
        crate::rules()
            .into_iter()
            .filter(|rule| rules.contains(rule.id))
            .map(|rule| format!("{}: {}", rule.id, rule.summary)),
    );
    lines.extend(explanation.warnings.iter().map(|warning| format!("warning: {}", warning.message)));
    lines
}

/// Lists the suspects, and says so if none accounts for most of the difference.
fn suspect_lines(suspects: &[Suspect]) -> Vec<String> {
    let heading = match suspects.first() {
        Some(first) if first.share >= 0.5 => "suspects, with the share of the difference that each removes",
        Some(_) => "nothing explains that picture: no rule or usual mistake removes even half of the difference",
        None => "nothing explains that picture: no rule or usual mistake makes the difference smaller",
    };
    let line = |suspect: &Suspect| {
        let what = if suspect.kind == SuspectKind::Rule { "without rule" } else { "mistake" };
        format!("  {:>3}% {what} {}: {}", (100.0 * suspect.share).floor(), suspect.id, suspect.summary)
    };
    [String::new(), heading.to_owned()].into_iter().chain(suspects.iter().take(SHOWN_SUSPECTS).map(line)).collect()
}

/// Describes one of the faces at a pixel.
fn hit_lines(hit: &FaceHit) -> Vec<String> {
    let mut lines = vec![format!("  {:<8} {}", hit.status.name(), hit.describe())];
    if let Some(colour) = hit.colour.filter(|_| hit.status != HitStatus::Hidden) {
        let texel = hit.texel.as_ref().map(|texel| format!("texel {},{} is {}; ", texel.x, texel.y, hex(texel.colour)));
        lines.push(format!("  {:<8} {}shaded, it is {}", "", texel.unwrap_or_default(), hex(colour)));
    }
    lines
}

/// Lists how many of each part's faces were drawn or left out, and by which rules.
fn part_lines(explanation: &Explanation) -> Vec<String> {
    let mut lines = Vec::new();
    for part in &explanation.parts {
        lines.extend([String::new(), part.part.clone()]);
        for group in &part.groups {
            let status = match group.status {
                FaceStatus::Drawn => "drawn",
                FaceStatus::Culled => "turned away",
                FaceStatus::Dropped => "DROPPED",
            };
            let mut face_list = String::new();
            if group.status == FaceStatus::Dropped {
                let numbers: Vec<_> = group.faces.iter().map(u32::to_string).collect();
                let noun = if group.count == 1 { "face" } else { "faces" };
                face_list = format!(" ({noun} {})", listed(&numbers));
            }
            let rules = if group.rules.is_empty() && group.status == FaceStatus::Dropped {
                "damaged".to_owned()
            } else {
                group.rules.join(", ")
            };
            lines.push(format!("  {:>5} {status:<12} {rules}{face_list}", group.count));
        }
    }
    lines
}
