//! What happens to a fragment once it has a colour.

/// The fixed-function state of one draw. The default is opaque, two-sided and depth-tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderState {
    pub cull: Cull,
    pub depth: Depth,
    pub alpha_test: AlphaTest,
    pub blend: Blend,
    pub alpha_write: AlphaWrite,
}

impl RenderState {
    /// Returns whether a fragment that is drawn hides what is behind it.
    pub fn is_opaque(&self) -> bool {
        self.alpha_write == AlphaWrite::Opaque
    }
}

/// Which triangles are culled, by their winding on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    #[default]
    None,
    Clockwise,
    CounterClockwise,
}

impl Cull {
    /// Returns the mode that culls the other side. Two-sided stays two-sided.
    pub fn opposite(self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Clockwise => Self::CounterClockwise,
            Self::CounterClockwise => Self::Clockwise,
        }
    }
}

/// The depth test passes what is nearer or equally near, so the later of two coplanar faces wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    #[default]
    TestAndWrite,
    Test,
    Off,
}

/// Keeps a fragment whose alpha lies in `min..=max`, which expresses every comparison in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlphaTest {
    pub min: u8,
    pub max: u8,
}

impl AlphaTest {
    pub const ALWAYS: Self = Self::at_least(0);

    pub const fn at_least(min: u8) -> Self {
        Self { min, max: 255 }
    }
}

impl Default for AlphaTest {
    fn default() -> Self {
        Self::ALWAYS
    }
}

/// The new colour is `fragment * source + stored * destination`, clamped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blend {
    pub source: BlendFactor,
    pub destination: BlendFactor,
}

impl Blend {
    pub const REPLACE: Self = Self { source: BlendFactor::One, destination: BlendFactor::Zero };
    pub const OVER: Self = Self { source: BlendFactor::SourceAlpha, destination: BlendFactor::OneMinusSourceAlpha };
    pub const ADD: Self = Self { source: BlendFactor::SourceAlpha, destination: BlendFactor::One };
}

impl Default for Blend {
    fn default() -> Self {
        Self::REPLACE
    }
}

/// The blend factors of OpenGL and Direct3D 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "no format uses every factor"))]
pub enum BlendFactor {
    Zero,
    One,
    SourceColour,
    OneMinusSourceColour,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColour,
    OneMinusDestinationColour,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    /// The minimum of `SourceAlpha` and `OneMinusDestinationAlpha`.
    SourceAlphaSaturate,
}

/// How a draw updates the picture's alpha channel. Games never had to define this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphaWrite {
    /// Alpha becomes 1.
    #[default]
    Opaque,
    /// Alpha becomes `a + stored * (1 - a)`.
    Over,
    /// Alpha is unchanged, as suits additive and multiplicative blending.
    Keep,
}
