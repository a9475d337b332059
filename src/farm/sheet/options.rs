//! The one definition of each option of a sheet. The command line and plans both read it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::common::spelling::{choose, unknown};
use crate::output::ImageFormat;
use crate::output::sheet::{AtlasFormat, Layout, Packing, PixelArt};
use crate::scene::{Error, Result, limits};
use crate::shot::{Motion, Pass, Sampling, parse, parse_facing};

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    pub sampling: Sampling,
    pub packing: Packing,
    pub pixel_art: Option<PixelArt>,
    pub palette: Option<PaletteSource>,
    pub atlases: BTreeSet<AtlasFormat>,
    pub format: ImageFormat,
    /// All the models go into one atlas.
    pub is_combined: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PaletteSource {
    Game,
    File(PathBuf),
}

impl Default for Sheet {
    fn default() -> Self {
        Self {
            sampling: Sampling::default(),
            packing: Packing::default(),
            pixel_art: None,
            palette: None,
            atlases: [AtlasFormat::Json].into(),
            format: ImageFormat::Png,
            is_combined: false,
        }
    }
}

pub struct SheetOption {
    pub name: &'static str,
    /// What stands for the value in help texts. A flag has nothing, and is given `true` or `false`.
    pub value: &'static str,
    pub help: &'static str,
    pub apply: fn(&mut Sheet, &str) -> Result<()>,
}

/// An option that parses its text into one field.
macro_rules! field {
    ($($field:ident).+, $parse:expr) => {
        |sheet, text| $parse(text).map(|value| sheet.$($field).+ = value)
    };
}

const fn option(
    name: &'static str,
    value: &'static str,
    help: &'static str,
    apply: fn(&mut Sheet, &str) -> Result<()>,
) -> SheetOption {
    SheetOption { name, value, help, apply }
}

const LAYOUTS: [(&str, Layout); 3] = [("packed", Layout::Packed), ("grid", Layout::Grid), ("frames", Layout::Frames)];

#[rustfmt::skip]
pub const SHEET_OPTIONS: &[SheetOption] = &[
    option("directions", "N", "How many ways the model faces [default: 8]", field!(sampling.directions, |text| count(text, 1..=360))),
    option("first-facing", "POINT|DEGREES", "Such as s or 0 (towards the viewer), or w or 90 [default: s, or as the view has it]",
        field!(sampling.first_facing, |text| parse_facing(text).map(Some))),
    option("turn", "SENSE", "clockwise or anticlockwise, seen from above [default: clockwise]",
        field!(sampling.is_clockwise, |text| choose("sense", text, &[("clockwise", true), ("anticlockwise", false), ("counterclockwise", false)]))),
    option("fps", "RATE", "Frames for each second of a clip [default: 10]", field!(sampling.fps, Motion::parse_fps)),
    option("frames", "N", "Frames for each clip, whatever its length", field!(sampling.frames, |text| Motion::parse_frames(text).map(Some))),
    option("pixels-per-unit", "SCALE", "A fixed scale, for models to share [default: what fills --size, which is 128]",
        field!(sampling.pixels_per_unit, |text| parse::positive(text).map(Some))),
    option("pivot", "origin|feet", "The point that the model turns about and is placed by [default: origin]",
        field!(sampling.stands_on_feet, |text| choose("pivot", text, &[("origin", false), ("feet", true)]))),
    option("anchor", "X,Y", "Where the pivot is in the cell, in pixels from its top left [default: what centres the model]",
        field!(sampling.anchor, |text| parse::whole_numbers(text, "X,Y").map(Some))),
    option("combine", "", "Put all the models into one atlas, at one scale", field!(is_combined, parse::flag)),
    option("passes", "NAME,...", "More pictures in the same layout: shadow, team, normal, depth, glow", passes),
    option("teams", "TEAM,...", "A colour picture for each of these teams too", teams),
    option("flip-green", "", "In normals, green points down", field!(sampling.is_green_down, parse::flag)),
    option("layout", "NAME", "packed, grid, or frames for a folder of loose ones [default: packed]",
        field!(packing.layout, |text| choose("layout", text, &LAYOUTS))),
    option("no-trim", "", "Pack whole cells", field!(packing.is_trimmed, |text| parse::flag(text).map(|on| !on))),
    option("padding", "PIXELS", "Between frames [default: 2, or 0 in a grid]", field!(packing.padding, |text| count(text, 0..=256).map(Some))),
    option("extrude", "PIXELS", "Repeat each frame's edge this far [default: 0]", field!(packing.extrusion, |text| count(text, 0..=256))),
    option("page-size", "PIXELS", "The longest side of a page [default: 4096]",
        field!(packing.page_side, |text| count(text, 1..=limits::PICTURE_SIDE.max))),
    option("max-pages", "N", "The most pages [default: 8]", field!(packing.most_pages, |text| count(text, 1..=1024))),
    option("power-of-two", "", "Make each side of a page a power of two", field!(packing.is_power_of_two, parse::flag)),
    option("atlas", "NAME,...", "json, multiatlas, aseprite, godot, or none [default: json]", field!(atlases, atlases)),
    option("pixel-art", "", "Hard edges, all-or-nothing alpha and an indexed PNG. The next three imply it",
        |sheet, text| parse::flag(text).map(|on| sheet.pixel_art = on.then(|| sheet.pixel_art.unwrap_or_default()))),
    option("palette", "game|FILE", "The game's own, a .pal, a .gpl or a picture [default: one chosen for the sheet]", palette),
    option("dither", "", "Mix the palette's colours in an ordered pattern", dither),
    option("outline", "RRGGBB", "Draw a line of one pixel round the model",
        |sheet, text| parse::colour(text).map(|ink| sheet.pixel_art.get_or_insert_default().outline = Some(ink))),
];

fn count(text: &str, range: std::ops::RangeInclusive<usize>) -> Result<usize> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        Error::invalid_option(format!("expected a whole number from {} to {}", range.start(), range.end()))
    })
}

fn add_pass(sheet: &mut Sheet, pass: Pass) {
    if pass != Pass::Colour && sheet.sampling.passes.iter().all(|other| other.name() != pass.name()) {
        sheet.sampling.passes.push(pass);
    }
}

fn passes(sheet: &mut Sheet, names: &str) -> Result<()> {
    for name in names.split(',').map(|name| name.trim().replace("color", "colour")) {
        let found = Pass::NAMES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
        add_pass(sheet, found.ok_or_else(|| unknown("pass", &name, Pass::NAMES.map(|(known, _)| known)))?.1);
    }
    Ok(())
}

fn teams(sheet: &mut Sheet, names: &str) -> Result<()> {
    for name in names.split(',').map(str::trim) {
        let in_files =
            name.trim_start_matches('#').to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
        add_pass(sheet, Pass::InTeam(in_files, parse::team(name)?));
    }
    Ok(())
}

fn atlases(names: &str) -> Result<BTreeSet<AtlasFormat>> {
    names.split(',').filter(|&name| name != "none").map(|name| choose("atlas", name, &AtlasFormat::NAMES)).collect()
}

fn palette(sheet: &mut Sheet, text: &str) -> Result<()> {
    sheet.pixel_art.get_or_insert_default();
    sheet.palette = Some(if text == "game" { PaletteSource::Game } else { PaletteSource::File(text.into()) });
    Ok(())
}

fn dither(sheet: &mut Sheet, text: &str) -> Result<()> {
    if parse::flag(text)? || sheet.pixel_art.is_some() {
        sheet.pixel_art.get_or_insert_default().is_dithered = parse::flag(text)?;
    }
    Ok(())
}
