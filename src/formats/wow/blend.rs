//! The client's blend modes, which buildings and models number differently.

use crate::scene::{AlphaTest, AlphaWrite, Blend, BlendFactor, Filter, RenderState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Opaque,
    AlphaKey,
    Alpha,
    Add,
    Modulate,
    ModulateTwice,
    ModulateAdd,
    InverseAlphaAdd,
    InverseAlphaOpaque,
    AlphaOpaque,
    AddWithoutAlpha,
    Premultiplied,
}

impl Mode {
    pub fn of_building(number: u32) -> Self {
        use Mode::*;
        let modes = [
            Opaque,
            AlphaKey,
            Alpha,
            Add,
            Modulate,
            ModulateTwice,
            ModulateAdd,
            InverseAlphaAdd,
            InverseAlphaOpaque,
            AlphaOpaque,
            AddWithoutAlpha,
        ];
        modes.get(number as usize).copied().unwrap_or(Opaque)
    }

    pub fn of_model(number: u16) -> Self {
        use Mode::*;
        let modes = [Opaque, AlphaKey, Alpha, AddWithoutAlpha, Add, Modulate, ModulateTwice, Premultiplied];
        modes.get(usize::from(number)).copied().unwrap_or(Opaque)
    }

    pub fn is_solid(self) -> bool {
        matches!(self, Self::Opaque | Self::AlphaKey)
    }

    pub fn adds_light(self) -> bool {
        matches!(self, Self::Add | Self::AddWithoutAlpha | Self::InverseAlphaAdd | Self::ModulateAdd)
    }

    /// Mip levels thin a texture's alpha, which at so high a key strips distant trees of their leaves.
    pub fn filter(self) -> Filter {
        if self == Self::AlphaKey { Filter::Bilinear } else { Filter::Trilinear }
    }

    /// `key` is the least alpha that [`Mode::AlphaKey`] keeps.
    pub fn state(self, key: u8) -> RenderState {
        use BlendFactor::*;
        let (source, destination, coverage, least) = match self {
            Self::Opaque => (One, Zero, AlphaWrite::Opaque, 0),
            Self::AlphaKey => (One, Zero, AlphaWrite::Opaque, key),
            Self::Alpha => (SourceAlpha, OneMinusSourceAlpha, AlphaWrite::Over, 1),
            Self::Add => (SourceAlpha, One, AlphaWrite::Keep, 1),
            Self::Modulate => (DestinationColour, Zero, AlphaWrite::Keep, 1),
            Self::ModulateTwice => (DestinationColour, SourceColour, AlphaWrite::Keep, 1),
            Self::ModulateAdd => (DestinationColour, One, AlphaWrite::Keep, 1),
            Self::InverseAlphaAdd => (OneMinusSourceAlpha, One, AlphaWrite::Keep, 0),
            Self::InverseAlphaOpaque => (OneMinusSourceAlpha, Zero, AlphaWrite::Opaque, 0),
            Self::AlphaOpaque => (SourceAlpha, Zero, AlphaWrite::Opaque, 0),
            Self::AddWithoutAlpha => (One, One, AlphaWrite::Keep, 0),
            Self::Premultiplied => (One, OneMinusSourceAlpha, AlphaWrite::Over, 0),
        };
        RenderState {
            blend: Blend { source, destination },
            alpha_write: coverage,
            alpha_test: AlphaTest::at_least(least),
            ..RenderState::default()
        }
    }
}

/// The alpha key of the clients up to Wrath, and of later ones.
pub const OLD_KEY: u8 = 224;
pub const MODERN_KEY: u8 = 128;
