//! The client's blend modes, which WMO and M2 number differently.

use crate::scene::{AlphaTest, AlphaWrite, Blend, BlendFactor, Filter, RenderState};

/// The minimum alpha that [`BlendMode::AlphaKey`] keeps in clients up to Wrath of the Lich King.
pub const WRATH_ALPHA_KEY: u8 = 224;
/// The minimum alpha that [`BlendMode::AlphaKey`] keeps in later clients.
pub const MODERN_ALPHA_KEY: u8 = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlendMode {
    #[default]
    Opaque,
    AlphaKey,
    Alpha,
    Add,
    Modulate,
    Modulate2x,
    ModulateAdd,
    InverseAlphaAdd,
    InverseAlphaOpaque,
    AlphaOpaque,
    AddWithoutAlpha,
    Premultiplied,
    Screen,
}

impl BlendMode {
    /// Returns the mode that a WMO material means by this number. An unknown number is opaque.
    pub fn from_wmo(number: u32) -> Self {
        match number {
            1 => Self::AlphaKey,
            2 => Self::Alpha,
            3 => Self::Add,
            4 => Self::Modulate,
            5 => Self::Modulate2x,
            6 => Self::ModulateAdd,
            7 => Self::InverseAlphaAdd,
            8 => Self::InverseAlphaOpaque,
            9 => Self::AlphaOpaque,
            10 => Self::AddWithoutAlpha,
            // The game mixes by a constant, which no file gives.
            11 => Self::Alpha,
            12 => Self::Screen,
            13 => Self::Premultiplied,
            _ => Self::Opaque,
        }
    }

    /// Returns the mode that an M2 material means by this number. An unknown number is opaque.
    pub fn from_m2(number: u16) -> Self {
        match number {
            1 => Self::AlphaKey,
            2 => Self::Alpha,
            3 => Self::AddWithoutAlpha,
            4 => Self::Add,
            5 => Self::Modulate,
            6 => Self::Modulate2x,
            7 => Self::Premultiplied,
            _ => Self::Opaque,
        }
    }

    /// Returns the name that `explain` shows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opaque => "Opaque",
            Self::AlphaKey => "AlphaKey",
            Self::Alpha => "Alpha",
            Self::Add => "Add",
            Self::Modulate => "Modulate",
            Self::Modulate2x => "ModulateTwice",
            Self::ModulateAdd => "ModulateAdd",
            Self::InverseAlphaAdd => "InverseAlphaAdd",
            Self::InverseAlphaOpaque => "InverseAlphaOpaque",
            Self::AlphaOpaque => "AlphaOpaque",
            Self::AddWithoutAlpha => "AddWithoutAlpha",
            Self::Premultiplied => "Premultiplied",
            Self::Screen => "Screen",
        }
    }

    /// Returns whether the mode uses blending, as all do except `Opaque` and `AlphaKey`.
    pub fn is_blended(self) -> bool {
        !matches!(self, Self::Opaque | Self::AlphaKey)
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Add | Self::AddWithoutAlpha | Self::InverseAlphaAdd | Self::ModulateAdd | Self::Screen)
    }

    /// Returns the default texture filter.
    ///
    /// Alpha-keyed textures get no mip levels. Those average the alpha below the key, so distant trees would be bare.
    pub fn default_filter(self) -> Filter {
        if self == Self::AlphaKey { Filter::Bilinear } else { Filter::Trilinear }
    }

    /// Returns the mode's blending and alpha test. `alpha_key` is the minimum alpha that [`BlendMode::AlphaKey`] keeps.
    pub fn render_state(self, alpha_key: u8) -> RenderState {
        use BlendFactor::*;
        let state = |source, destination, alpha_write, min_alpha| RenderState {
            blend: Blend { source, destination },
            alpha_write,
            alpha_test: AlphaTest::at_least(min_alpha),
            ..RenderState::default()
        };
        match self {
            Self::Opaque => state(One, Zero, AlphaWrite::Opaque, 0),
            Self::AlphaKey => state(One, Zero, AlphaWrite::Opaque, alpha_key),
            Self::Alpha => state(SourceAlpha, OneMinusSourceAlpha, AlphaWrite::Over, 1),
            Self::Add => state(SourceAlpha, One, AlphaWrite::Keep, 1),
            Self::Modulate => state(DestinationColour, Zero, AlphaWrite::Keep, 1),
            Self::Modulate2x => state(DestinationColour, SourceColour, AlphaWrite::Keep, 1),
            Self::ModulateAdd => state(DestinationColour, One, AlphaWrite::Keep, 1),
            Self::InverseAlphaAdd => state(OneMinusSourceAlpha, One, AlphaWrite::Keep, 0),
            Self::InverseAlphaOpaque => state(OneMinusSourceAlpha, Zero, AlphaWrite::Opaque, 0),
            Self::AlphaOpaque => state(SourceAlpha, Zero, AlphaWrite::Opaque, 0),
            Self::AddWithoutAlpha => state(One, One, AlphaWrite::Keep, 0),
            Self::Premultiplied => state(One, OneMinusSourceAlpha, AlphaWrite::Over, 0),
            Self::Screen => state(OneMinusDestinationColour, One, AlphaWrite::Keep, 0),
        }
    }
}
