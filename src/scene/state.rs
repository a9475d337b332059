//! What happens to a fragment once it has a colour.

/// The fixed-function state of one draw. The default is opaque, two-sided and depth-tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderState {
    pub cull: Cull,
    pub depth: Depth,
    pub alpha_test: AlphaTest,
    pub blend: Blend,
    pub coverage: Coverage,
}

/// Which triangles are dropped, by the order of their corners as seen on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    #[default]
    None,
    Clockwise,
    CounterClockwise,
}

/// The depth test passes what is nearer or equally near, so the later of two coplanar faces wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    #[default]
    TestAndWrite,
    Test,
    Off,
}

/// Keeps a fragment whose alpha lies in `least..=most`, which expresses every comparison in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlphaTest {
    pub least: u8,
    pub most: u8,
}

impl AlphaTest {
    pub const ALWAYS: Self = Self::at_least(0);

    pub const fn at_least(least: u8) -> Self {
        Self { least, most: 255 }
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
    pub source: Factor,
    pub destination: Factor,
}

impl Blend {
    pub const REPLACE: Self = Self { source: Factor::One, destination: Factor::Zero };
    pub const OVER: Self = Self { source: Factor::SourceAlpha, destination: Factor::OneMinusSourceAlpha };
    pub const ADD: Self = Self { source: Factor::SourceAlpha, destination: Factor::One };
}

impl Default for Blend {
    fn default() -> Self {
        Self::REPLACE
    }
}

/// The blend factors of OpenGL and Direct3D 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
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
    /// The lesser of `SourceAlpha` and `OneMinusDestinationAlpha`.
    SourceAlphaSaturate,
}

/// What a draw does to the picture's alpha, which games never had to define.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    /// It becomes 1.
    #[default]
    Solid,
    /// It becomes `a + stored * (1 - a)`.
    Over,
    /// It stays: for light that is added and for tints that multiply.
    Keep,
}
