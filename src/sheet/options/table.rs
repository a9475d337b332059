//! The declaration of each sheet option.

use std::collections::BTreeSet;
use std::path::Path;

use super::{PaletteSource, Pivot, SheetOptions, Turn};
use crate::scene::{Result, limits};
use crate::sheet::pass::{NamedTeam, SheetPass};
use crate::sheet::{AtlasFormat, Layout, Pass, facing};
use crate::shot::option_table::{Arity, Choice, OptionDecl, ValueKind, declare_options, field};
use crate::shot::parse;

/// The value of `atlas` that asks for no atlas file.
pub const NO_ATLAS: &str = "none";
/// The value of `palette` that asks for the game's palette instead of a file.
const GAME_PALETTE: &str = "game";

declare_options! {
    SheetOptions;

    DIRECTIONS = OptionDecl::text("directions", "N", "Number of directions that the model faces [default: 8]",
        field!(directions, |text| parse::integer_in(text, 1..=360)));
    FIRST_FACING = OptionDecl::text("first-facing", "COMPASS_POINT|DEGREES",
        "First direction, as a compass point or degrees clockwise: s or 0 faces the viewer, w or 90 faces left \
         [default: s, or the yaw of --view]",
        field!(first_facing, facing::parse));
    TURN = OptionDecl::text("turn", "DIRECTION",
        "Order of the directions, seen from above: clockwise or anticlockwise [default: clockwise]",
        field!(turn, Turn::parse));
    FPS = OptionDecl::text("fps", "RATE", "Frames per second of each clip [default: 10]", field!(fps, parse::fps));
    FRAMES = OptionDecl::<SheetOptions>::text("frames", "N", "Number of frames of each clip, whatever its length. With --fps they are played at that rate",
        field!(frames, parse::frame_count));
    PIXELS_PER_UNIT = OptionDecl::text("pixels-per-unit", "SCALE",
        "Pixels for each unit of length in the model file, so that several models match in size [default: the scale \
         at which the model fills --size]",
        field!(pixels_per_unit, parse::positive));
    PIVOT = OptionDecl::text("pivot", "origin|feet",
        "Point that the model turns about, and that --anchor places in each frame: origin (0,0,0 in the model file) \
         or feet (the bottom centre of its idle pose) [default: origin]",
        field!(pivot, Pivot::parse));
    ANCHOR = OptionDecl::text("anchor", "X,Y",
        "Position of the pivot in each frame, in pixels from the top left [default: chosen to centre the model]",
        field!(anchor, |text| parse::integers::<2>(text, "X,Y")));
    COMBINE = OptionDecl::flag("combine",
        "Put all the models into one sheet, at one scale",
        field!(combine, parse::flag));
    PASSES = OptionDecl::text("passes", "NAME,...",
        "Extra pictures with the same layout: shadow (on the ground), team (a mask of the team colour), normal (a \
         normal map), depth (distance from the camera), glow (additive light)",
        add_passes)
        .arity(Arity::Repeated);
    TEAMS = OptionDecl::text("teams", "TEAM,...", "Extra colour pictures, one for each of these teams", add_teams)
        .arity(Arity::Repeated);
    FLIP_GREEN = OptionDecl::flag("flip-green", "Make green point down in the normal pass (the DirectX convention)",
        field!(flip_green, parse::flag));
    LAYOUT = OptionDecl::text("layout", "NAME",
        "Arrangement of the frames: packed (fitted closely together), grid (equal cells in rows), or frames (a \
         folder with one file each) [default: packed]",
        field!(packing.layout, Layout::parse));
    NO_TRIM = OptionDecl::flag("no-trim", "Keep the transparent border of each packed frame",
        field!(packing.trim, parse::negated_flag));
    PADDING = OptionDecl::text("padding", "PIXELS", "Space between frames [default: 2, or 0 in a grid]",
        field!(packing.padding, |text| parse::integer_in(text, 0..=256)));
    EXTRUDE = OptionDecl::text("extrude", "PIXELS",
        "Repeat each frame's edge pixels outwards by this much, so that texture filtering does not blend in its \
         surroundings [default: 0]",
        field!(packing.extrusion, |text| parse::integer_in(text, 0..=256)));
    PAGE_SIZE = OptionDecl::text("page-size", "PIXELS",
        "Maximum width and height of a page, which is one picture file of the sheet [default: 4096]",
        field!(packing.page_size, |text| parse::integer_in(text, 1..=limits::PICTURE_SIDE.max)));
    MAX_PAGES = OptionDecl::text("max-pages", "N", "Maximum number of pages [default: 8]",
        field!(packing.max_pages, |text| parse::integer_in(text, 1..=1024)));
    POWER_OF_TWO = OptionDecl::flag("power-of-two", "Round each side of a page up to a power of two",
        field!(packing.power_of_two, parse::flag));
    ATLAS = OptionDecl::text("atlas", "NAME,...",
        "Atlas files to write, which tell a game engine where each frame is: json (TexturePacker's format, for \
         PixiJS and Phaser), multiatlas (several pages, for Phaser), aseprite (Aseprite's JSON, for Phaser), godot \
         (a SpriteFrames resource), or none [default: json]",
        field!(atlases, parse_atlases));
    PIXEL_ART = OptionDecl::flag("pixel-art",
        "Make pixel art: no anti-aliasing, one-bit alpha and an indexed PNG. Implied by --palette, --dither and --outline",
        set_pixel_art);
    PALETTE = OptionDecl::path("palette", "game|FILE",
        "Palette for pixel art: the game's own, a .pal or .gpl file, or a picture [default: chosen for the sheet]",
        set_palette)
        .value_kind(ValueKind::FileOr { keywords: &[GAME_PALETTE] });
    DITHER = OptionDecl::flag("dither", "Use ordered dithering between the palette's colours", set_dither);
    OUTLINE = OptionDecl::text("outline", "RRGGBB", "Draw a one-pixel outline of this colour around the model", set_outline);
}

fn add_pass(options: &mut SheetOptions, pass: SheetPass) {
    let is_present =
        pass == Pass::Colour.into() || options.extra_passes.iter().any(|other| other.name() == pass.name());
    if !is_present {
        options.extra_passes.push(pass);
    }
}

fn add_passes(options: &mut SheetOptions, names: &str) -> Result<()> {
    for name in names.split(',') {
        add_pass(options, Pass::parse(name.trim())?.into());
    }
    Ok(())
}

fn add_teams(options: &mut SheetOptions, names: &str) -> Result<()> {
    for name in names.split(',').map(str::trim) {
        let label = name.trim_start_matches('#').to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
        add_pass(options, SheetPass { kind: Pass::Colour, team: Some(NamedTeam { label, team: parse::team(name)? }) });
    }
    Ok(())
}

fn parse_atlases(names: &str) -> Result<BTreeSet<AtlasFormat>> {
    names.split(',').filter(|&name| name != NO_ATLAS).map(AtlasFormat::parse).collect()
}

fn set_pixel_art(options: &mut SheetOptions, text: &str) -> Result<()> {
    options.pixel_art = if parse::flag(text)? { Some(options.pixel_art.unwrap_or_default()) } else { None };
    Ok(())
}

fn set_palette(options: &mut SheetOptions, path: &Path) {
    options.pixel_art.get_or_insert_default();
    let is_keyword = path.as_os_str() == GAME_PALETTE;
    options.palette = Some(if is_keyword { PaletteSource::Game } else { PaletteSource::File(path.to_owned()) });
}

fn set_dither(options: &mut SheetOptions, text: &str) -> Result<()> {
    let dither = parse::flag(text)?;
    if dither || options.pixel_art.is_some() {
        options.pixel_art.get_or_insert_default().dither = dither;
    }
    Ok(())
}

fn set_outline(options: &mut SheetOptions, text: &str) -> Result<()> {
    let colour = parse::colour(text)?;
    options.pixel_art.get_or_insert_default().outline = Some(colour);
    Ok(())
}
