//! The shot options that each preset stands for. `thumbnail::presets` has the files that it makes.

use super::Shot;
use super::finish::{BorderChoice, Finish, GroundChoice};
use crate::scene::{Model, Result, Size};
use crate::shot::option_table::Choice;
use crate::studio::{Background, Border, Look, Shadow, Terrain};

/// A named set of options for one use of a picture. Any option that is given overrides the preset's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// A command button for Warcraft III.
    Wc3Icon,
    /// An icon for World of Warcraft.
    WowIcon,
    /// A unit's picture for Total Annihilation.
    TaUnitpic,
    /// A unit's build picture for Spring and Recoil.
    SpringUnitpic,
    /// A picture for a catalogue on the web.
    Web,
}

impl Choice for Preset {
    const NOUN: &str = "preset";
    const CHOICES: &[(&str, Self)] = &[
        ("wc3-icon", Self::Wc3Icon),
        ("wow-icon", Self::WowIcon),
        ("ta-unitpic", Self::TaUnitpic),
        ("spring-unitpic", Self::SpringUnitpic),
        ("web", Self::Web),
    ];
}

impl Preset {
    /// Returns whether it uses a model's portrait camera, where there is one.
    pub(crate) fn prefers_portrait(self) -> bool {
        matches!(self, Self::Wc3Icon | Self::WowIcon)
    }

    /// Returns whether the model fills the picture, with the ground all round it and its shadow cut off if need be.
    pub(crate) fn is_unit_picture(self) -> bool {
        matches!(self, Self::TaUnitpic | Self::SpringUnitpic)
    }

    /// Fills in the options that a shot does not give.
    pub(crate) fn apply(self, shot: &mut Shot, model: &dyn Model) -> Result<()> {
        let side = match self {
            Self::Wc3Icon if model.is_high_definition() => 256,
            Self::Wc3Icon | Self::WowIcon => 64,
            Self::TaUnitpic | Self::SpringUnitpic => 96,
            Self::Web => 512,
        };
        shot.size.get_or_insert(Size::new(side, side)?);
        let terrain = if model.identity().is_naval { Terrain::Water } else { Terrain::Grass };
        // The terrain would hide a background that was given.
        let has_own_background = shot.background.is_some() || shot.finish.backdrop.is_some();
        shot.finish = std::mem::take(&mut shot.finish).or(self.finish((!has_own_background).then_some(terrain)));
        shot.background.get_or_insert(self.background());
        Ok(())
    }

    fn background(self) -> Background {
        let gradient = |top: u32, bottom: u32| {
            let [top, bottom] = [top, bottom].map(|rgb| (rgb << 8 | 255).to_be_bytes());
            Background::Gradient { top, bottom }
        };
        match self {
            Self::Wc3Icon | Self::WowIcon => gradient(0x5a_6f9a, 0x18_1f30),
            Self::TaUnitpic | Self::SpringUnitpic => gradient(0x2b_6713, 0x37_8727),
            Self::Web => gradient(0x4c_5462, 0x8a_92a0),
        }
    }

    fn finish(self, terrain: Option<Terrain>) -> Finish {
        let small_picture = Finish { look: Some(Look::Studio), supersample: Some(4), ..Finish::default() };
        let icon = |border| Finish {
            shadow: Some(Shadow::None),
            margin: Some(0.05),
            border: Some(BorderChoice::BuiltIn(border)),
            ..small_picture.clone()
        };
        match self {
            Self::Wc3Icon => icon(Border::Wc3Button),
            Self::WowIcon => icon(Border::WowIcon),
            Self::TaUnitpic | Self::SpringUnitpic => Finish {
                ground: terrain.map(GroundChoice::Terrain),
                shadow_opacity: Some(0.65),
                margin: Some(0.02),
                ..small_picture
            },
            Self::Web => Finish { supersample: Some(2), margin: Some(0.05), ..Finish::default() },
        }
    }
}
