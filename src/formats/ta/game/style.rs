//! How the game draws one unit, as decided by its FBI file, the settings and the rules.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat3, Vec3};

use crate::formats::LoadContext;
use crate::formats::ta::palette::{LoadedPalette, Palette, Table};
use crate::formats::ta::rules::*;
use crate::formats::ta::script::FULL_TURN;
use crate::formats::ta::settings::{Profile, TaSettings};
use crate::formats::ta::unit::{UnitFlags, UnitInfo};

/// The heading at which a unit faces the viewer.
const SOUTH: i32 = FULL_TURN / 2;
/// How far to the right every shadow falls, in pixels.
pub const SHADOW_OFFSET: i32 = 5;

/// The shape of a unit's shadow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowKind {
    /// A copy of the unit's silhouette.
    Silhouette,
    /// Every face, sheared on to the ground.
    Sheared,
}

/// The parameters of the game's view of one unit.
pub struct GameStyle {
    heading: i32,
    /// Whether the model is read as right-handed, because `ta.left-handed` is off.
    pub is_mirrored: bool,
    /// The screen rows that one unit of distance along the ground covers.
    pub rows_per_ground_unit: f32,
    /// The screen rows that one unit of height covers.
    pub rows_per_height_unit: f32,
    pub palette: Arc<Palette>,
    /// The SHD table, if the unit is shaded.
    pub shade_table: Option<Table>,
    /// Whether each face has one shade, as in Kingdoms.
    pub has_flat_shading: bool,
    /// The ALP table, if the unit is anti-aliased.
    pub blend_table: Option<Table>,
    /// Whether anti-aliasing blends the game's dark red background into the edges.
    pub has_fringe: bool,
    pub shadow: Option<ShadowKind>,
    /// Whether the height buffer is used.
    pub tests_height: bool,
    /// Whether everything at or below ground level is hidden.
    pub is_digger: bool,
}

impl GameStyle {
    /// Chooses the style in which the game draws a model. A model without a unit is drawn as a wreck.
    pub fn new(
        context: &LoadContext,
        settings: &TaSettings,
        unit: Option<&UnitInfo>,
        profile: Profile,
        palette: &LoadedPalette,
    ) -> Self {
        let switches = &context.rules;
        let flags = unit.map(|unit| unit.flags).unwrap_or_default();
        let is_structure = unit.is_some_and(|unit| unit.is_structure);
        let is_mobile = unit.is_some_and(|unit| !unit.is_structure);
        let is_shaded = settings.shade.unwrap_or(is_structure) && switches.is_on(&STRUCTURE_SHADING);
        let is_antialiased = is_structure && switches.is_on(&STRUCTURE_SMOOTHING);
        let is_digger = flags.contains(UnitFlags::DIGGER) && switches.is_on(&DIGGER);

        let is_afloat = is_mobile && flags.intersects(UnitFlags::CAN_HOVER | UnitFlags::FLOATER);
        let has_shadow =
            settings.shadow && switches.is_on(&SHADOW) && !flags.contains(UnitFlags::NO_SHADOW) && !is_afloat;
        let has_sheared_shadow = !is_mobile && !is_digger && switches.is_on(&SHEARED_SHADOW);
        let shadow_kind = if has_sheared_shadow { ShadowKind::Sheared } else { ShadowKind::Silhouette };

        // Without the oblique projection, an ordinary camera looks along the same direction.
        let is_oblique = switches.is_on(&OBLIQUE_VIEW);
        Self {
            heading: settings.heading.map_or(SOUTH, i32::from),
            is_mirrored: !switches.is_on(&LEFT_HANDED),
            rows_per_ground_unit: if is_oblique { 1.0 } else { 0.8f32.sqrt() },
            rows_per_height_unit: if is_oblique { 0.5 } else { 0.2f32.sqrt() },
            palette: Arc::clone(&palette.palette),
            shade_table: is_shaded.then(|| palette.shade_table(context)),
            has_flat_shading: profile == Profile::Kingdoms,
            blend_table: is_antialiased.then(|| palette.blend_table(context)),
            has_fringe: settings.fringe,
            shadow: has_shadow.then_some(shadow_kind),
            tests_height: !(flags.contains(UnitFlags::NO_Z_BUFFER) && switches.is_on(&NO_HEIGHT_TEST)),
            is_digger,
        }
    }

    /// Returns the unit's heading for a camera yaw in degrees. The game's camera is fixed, so the unit turns instead.
    ///
    /// A camera that moves round to the unit's left sees it turn from south to west.
    pub fn heading_at(&self, yaw: f32) -> i32 {
        let turn = (yaw.rem_euclid(360.0) / 360.0 * FULL_TURN as f32).round() as i32;
        (self.heading - turn).rem_euclid(FULL_TURN)
    }

    /// Returns the matrix from the file's axes to east, up and south.
    pub fn map_from_world(&self, yaw: f32) -> Mat3 {
        let heading = self.heading_at(yaw);
        let (mut sin, mut cos) = libm::sincosf((heading - SOUTH) as f32 * (TAU / FULL_TURN as f32));
        if heading % (FULL_TURN / 4) == 0 {
            sin = sin.round();
            cos = cos.round();
        }
        let x_axis = Vec3::new(cos, 0.0, -sin) * if self.is_mirrored { -1.0 } else { 1.0 };
        Mat3::from_cols(x_axis, Vec3::Y, Vec3::new(-sin, 0.0, -cos))
    }

    /// Returns the game's projection, at a yaw of 0.
    pub fn view_from_world(&self) -> Mat3 {
        let up = Vec3::new(0.0, self.rows_per_height_unit, self.rows_per_ground_unit);
        let south = Vec3::new(0.0, -self.rows_per_ground_unit, self.rows_per_height_unit);
        Mat3::from_cols(Vec3::X, up, south) * self.map_from_world(0.0)
    }
}
