//! The files that each preset makes, named and placed as its game looks for them.

use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::assets::has_extension;
use crate::output::ImageFormat;
use crate::output::games::gaf;
use crate::output::product::{CompanionName, PresetNaming};
use crate::scene::{Frame, Result, Rgba, Size, luma, rgba, unit_rgb};
use crate::shot::option_table::Choice;
use crate::shot::options::Preset;
use crate::shot::options::finish::BorderChoice;
use crate::shot::{Renderer, Shot};
use crate::studio::Border;

const BUILD_MENU_SIDE: usize = 64;
const BUILD_MENU_ENDING: &str = "_gadget.gaf";

pub fn format(preset: Preset) -> ImageFormat {
    match preset {
        Preset::Wc3Icon => ImageFormat::Blp1,
        Preset::WowIcon => ImageFormat::Blp2,
        Preset::TaUnitpic => ImageFormat::Pcx,
        Preset::SpringUnitpic => ImageFormat::Png,
        Preset::Web => ImageFormat::WebP,
    }
}

pub fn quality(preset: Preset) -> Option<u8> {
    (preset == Preset::Web).then_some(90)
}

/// Returns the palette that a PCX of a shot must use, if there is one.
pub fn palette(renderer: &Renderer) -> Result<Option<Vec<Rgba>>> {
    match renderer.shot.finish.preset {
        Some(Preset::TaUnitpic) => renderer.loaded.game_palette().map(Some),
        _ => Ok(renderer.model().palette()),
    }
}

/// Returns where a shot's preset puts its files. `has_own_format` tells whether the user chose their type.
pub fn naming(shot: &Shot, has_own_format: bool) -> Option<PresetNaming> {
    let alone = |template| PresetNaming { template, companion: None, is_for_units_only: false, defined_path: None };
    Some(match shot.finish.preset? {
        Preset::Wc3Icon => {
            let template = match shot.finish.border {
                Some(BorderChoice::BuiltIn(Border::Wc3Passive)) => "ReplaceableTextures/PassiveButtons/PAS{stem}",
                Some(BorderChoice::BuiltIn(Border::Wc3Autocast)) => "ReplaceableTextures/CommandButtons/ATC{stem}",
                _ => "ReplaceableTextures/CommandButtons/BTN{stem}",
            };
            let twin =
                CompanionName { folder: "ReplaceableTextures/CommandButtonsDisabled", prefix: "DIS", ending: None };
            PresetNaming { companion: Some(twin), ..alone(template) }
        }
        Preset::WowIcon => alone("Interface/Icons/{stem}"),
        Preset::TaUnitpic => PresetNaming {
            companion: Some(CompanionName { folder: "anims", prefix: "", ending: Some(BUILD_MENU_ENDING) }),
            is_for_units_only: true,
            ..alone("unitpics/{unit}")
        },
        Preset::SpringUnitpic => PresetNaming {
            defined_path: (!has_own_format).then_some(build_picture_path),
            ..alone("unitpics/{unit:lower}")
        },
        Preset::Web => return None,
    })
}

/// Returns the path of Spring's `BuildPic`, if it is of a type that polykiln writes.
fn build_picture_path(name: &str) -> Option<PathBuf> {
    let path = Path::new("unitpics").join(name.rsplit(['/', '\\']).next()?.to_lowercase());
    format_of(&path).map(|_| path)
}

/// Returns the format that a file's extension stands for.
pub fn format_of(path: &Path) -> Option<ImageFormat> {
    ImageFormat::parse(path.extension()?.to_str()?).ok()
}

/// Returns the shot of a preset's second file: the picture for the build menu, or the disabled button.
pub fn companion_shot(shot: &Shot) -> Shot {
    match shot.finish.preset {
        Some(Preset::TaUnitpic) => shot.clone().size(BUILD_MENU_SIDE, BUILD_MENU_SIDE),
        _ => shot.clone().border(Border::Wc3Disabled),
    }
}

/// Returns a button of Total Annihilation's build menu: the picture, a brighter one, and a grey one.
pub fn build_menu_gaf(picture: Frame, path: &Path, palette: &[Rgba]) -> Vec<u8> {
    const PRESSED_BRIGHTNESS: f32 = 1.4;
    const DISABLED_BRIGHTNESS: f32 = 0.85;
    let changed = |change: fn(Vec3) -> Vec3| {
        picture.clone().map_pixels(|pixel| rgba(change(unit_rgb(pixel)), f32::from(pixel[3]) / 255.0))
    };
    let pressed = changed(|rgb| rgb * PRESSED_BRIGHTNESS);
    let disabled = changed(|rgb| Vec3::splat(luma(rgb) * DISABLED_BRIGHTNESS));
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    gaf::encode(file_name.trim_end_matches(BUILD_MENU_ENDING), &[picture, pressed, disabled], palette)
}

/// Returns why the game would not show a picture, if it would not.
pub fn obstacle(renderer: &Renderer, output: &Path, format: ImageFormat, size: Size) -> Option<String> {
    let has_power_of_two_sides = size.pixels().is_power_of_two();
    match renderer.shot.finish.preset {
        _ if format == ImageFormat::Blp2 && !has_power_of_two_sides => {
            Some("World of Warcraft shows a green square unless both sides are powers of two, as with --size 64".into())
        }
        Some(Preset::Wc3Icon) if !has_power_of_two_sides || size.width() != size.height() => {
            Some("Warcraft III's icons are square, with a side that is a power of two, as with --size 64".into())
        }
        Some(Preset::TaUnitpic) if format == ImageFormat::Pcx && [size.width(), size.height()] != [96, 96] => {
            Some("Total Annihilation's unit pictures are 96x96".into())
        }
        Some(Preset::SpringUnitpic) => spring_obstacle(renderer, output),
        _ => None,
    }
}

fn spring_obstacle(renderer: &Renderer, output: &Path) -> Option<String> {
    if let Some(defined) = renderer.model().identity().unit_picture {
        let is_defined = build_picture_path(&defined).is_some_and(|path| output.ends_with(path));
        let is_for_the_game = output.parent().is_some_and(|folder| folder.ends_with("unitpics"));
        return (is_for_the_game && !is_defined)
            .then(|| format!("Spring loads the unit's BuildPic, {defined}, and not this picture"));
    }
    let name = format!("unitpics/{}.dds", output.file_stem()?.display());
    (!has_extension(output, &["dds"]) && renderer.assets().find(&name).is_some())
        .then(|| format!("Spring prefers the game's {name} to this picture: delete it, or give --image-format dds"))
}
