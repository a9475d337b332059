//! How the game shows this unit, by its FBI, the settings and the rules.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat3, Vec3};

use crate::formats::LoadContext;
use crate::formats::ta::definition::Definition;
use crate::formats::ta::palette::{Found, Palette};
use crate::formats::ta::script::FULL_TURN;
use crate::formats::ta::{FRINGE, HEADING, Profile, SHADE, SHADOW, rules};

const SOUTH: i32 = FULL_TURN / 2;
/// How far to the right every shadow falls, in pixels.
pub const SHADOW_SHIFT: i32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// The body's own outline.
    Outline,
    /// Every face, sheared on to the ground.
    Sheared,
}

pub struct Style {
    heading: i32,
    is_mirrored: bool,
    /// What one unit along the ground, and one of height, come to on the screen's rows.
    pub row_scale: [f32; 2],
    pub palette: Arc<Palette>,
    /// The SHD table, if the unit is shaded.
    pub shades: Option<Arc<Vec<u8>>>,
    pub shades_by_face: bool,
    /// The ALP table, if it is anti-aliased.
    pub blends: Option<Arc<Vec<u8>>>,
    pub has_fringe: bool,
    pub shadow: Option<Shadow>,
    pub tests_height: bool,
    pub digs: bool,
}

impl Style {
    /// A model without a unit is taken for a wreck.
    pub fn new(context: &LoadContext, unit: Option<&Definition>, profile: Profile, palette: &Found) -> Self {
        let on = |rule| context.rules.is_on(rule);
        let settings = &context.settings;
        let (is_structure, flags) = unit.map_or_else(Default::default, |unit| (unit.is_structure, unit.flags));
        let is_shaded = settings.get(&SHADE).unwrap_or(is_structure);
        let is_fixed = is_structure || unit.is_none();
        let digs = flags.digs && on(&rules::DIGGER);
        let shadow = match () {
            () if !settings.get(&SHADOW) || !on(&rules::SHADOW) || flags.lacks_shadow => None,
            () if is_fixed && !digs && on(&rules::SHEARED_SHADOW) => Some(Shadow::Sheared),
            () if flags.floats && !is_fixed => None,
            () => Some(Shadow::Outline),
        };
        Self {
            heading: settings.get(&HEADING).map_or(SOUTH, i32::from),
            is_mirrored: !on(&rules::LEFT_HANDED),
            row_scale: if on(&rules::OBLIQUE_VIEW) { [1.0, 0.5] } else { [0.8f32.sqrt(), 0.2f32.sqrt()] },
            palette: Arc::clone(&palette.palette),
            shades: (is_shaded && on(&rules::STRUCTURE_SHADING)).then(|| palette.shades(context)),
            shades_by_face: profile == Profile::Kingdoms,
            blends: (is_structure && on(&rules::STRUCTURE_SMOOTHING)).then(|| palette.blends(context)),
            has_fringe: settings.get(&FRINGE),
            shadow,
            tests_height: !(flags.lacks_depth && on(&rules::NO_HEIGHT_TEST)),
            digs,
        }
    }

    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// A camera that comes round by the unit's left sees it turn from south to west.
    pub fn heading_at(&self, yaw: f32) -> i32 {
        (self.heading - (yaw.rem_euclid(360.0) / 360.0 * FULL_TURN as f32).round() as i32) & (FULL_TURN - 1)
    }

    /// From the file's axes to east, up and south.
    pub fn map_from_world(&self, yaw: f32) -> Mat3 {
        let (sin, cos) = libm::sincosf((self.heading_at(yaw) - SOUTH) as f32 * (TAU / FULL_TURN as f32));
        let (sin, cos) =
            if self.heading_at(yaw) % (FULL_TURN / 4) == 0 { (sin.round(), cos.round()) } else { (sin, cos) };
        let x = Vec3::new(cos, 0.0, -sin) * if self.is_mirrored { -1.0 } else { 1.0 };
        Mat3::from_cols(x, Vec3::Y, Vec3::new(-sin, 0.0, -cos))
    }

    pub fn view(&self) -> Mat3 {
        let [ground, height] = self.row_scale;
        let view_from_map = Mat3::from_cols(Vec3::X, Vec3::new(0.0, height, ground), Vec3::new(0.0, -ground, height));
        view_from_map * self.map_from_world(0.0)
    }
}
