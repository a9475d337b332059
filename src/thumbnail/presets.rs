//! The files that each preset makes, named and placed as its game looks for them.

use std::path::Path;

use glam::Vec3;

use crate::assets::has_extension;
use crate::output::ImageFormat;
use crate::output::games::gaf;
use crate::output::product::{CompanionName, PresetNaming};
use crate::scene::{Frame, Rgba, WarningKind, luma, rgba, unit_rgb};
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

pub fn naming(shot: &Shot) -> Option<PresetNaming> {
    let alone = |template| PresetNaming { template, companion: None, is_for_units_only: false };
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
            template: "unitpics/{unit}",
            companion: Some(CompanionName { folder: "anims", prefix: "", ending: Some(BUILD_MENU_ENDING) }),
            is_for_units_only: true,
        },
        Preset::SpringUnitpic => alone("unitpics/{unit:lower}"),
        Preset::Web => return None,
    })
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

/// Warns if Spring would show an older picture of the game in place of this one.
pub fn warn_if_hidden(renderer: &Renderer, output: &Path) {
    if renderer.shot.finish.preset != Some(Preset::SpringUnitpic) || has_extension(output, &["dds"]) {
        return;
    }
    let name = format!("unitpics/{}.dds", output.file_stem().unwrap_or_default().display());
    if renderer.assets().find(&name).is_some() {
        let message =
            format!("Spring prefers the game's {name} to this picture: delete it, or give --image-format dds");
        renderer.warnings.add(WarningKind::Appearance, message);
    }
}
