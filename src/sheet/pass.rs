//! The passes of a sheet: pictures with the same layout and different content.

use crate::common::spelling;
use crate::scene::{Result, Team, WHITE};
use crate::shot::option_table::Choice;

// The team mask is the difference between renders in these two team colours, however a format mixes the colour in.
pub(super) const WHITE_TEAM: Team = Team::Colour(WHITE);
pub(super) const BLACK_TEAM: Team = Team::Colour([0, 0, 0, 255]);

/// What a picture of a sprite sheet shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// The model itself, less whatever the shadow and glow passes hold. Every sheet has it.
    Colour,
    /// The shadow on the ground.
    Shadow,
    /// A grey mask of how much the team colour contributes.
    Team,
    /// View-space normals.
    Normal,
    /// Depth as a grey, which is lighter nearer the viewer.
    Depth,
    /// Additive glows and effects.
    Glow,
}

impl Choice for Pass {
    const NOUN: &str = "pass";
    const CHOICES: &[(&str, Self)] = &[
        ("colour", Self::Colour),
        ("shadow", Self::Shadow),
        ("team", Self::Team),
        ("normal", Self::Normal),
        ("depth", Self::Depth),
        ("glow", Self::Glow),
    ];

    fn parse(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("color") {
            Ok(Self::Colour)
        } else {
            spelling::choose(Self::NOUN, name, Self::CHOICES)
        }
    }
}

/// A pass, rendered in the shot's team colour or in another team's.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SheetPass {
    pub kind: Pass,
    /// Only the colour and glow passes can have another team.
    pub team: Option<NamedTeam>,
}

/// A team, and its name in file names.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedTeam {
    pub label: String,
    pub team: Team,
}

impl From<Pass> for SheetPass {
    fn from(kind: Pass) -> Self {
        Self { kind, team: None }
    }
}

impl SheetPass {
    /// The start of the name of a pass in another team.
    pub const TEAM_PREFIX: &str = "team-";

    /// Returns the name that files and atlases use, such as `normal` or `team-blue.glow`.
    pub fn name(&self) -> String {
        match (&self.team, self.kind) {
            (None, kind) => kind.name().to_owned(),
            (Some(team), Pass::Colour) => format!("{}{}", Self::TEAM_PREFIX, team.label),
            (Some(team), kind) => format!("{}{}.{}", Self::TEAM_PREFIX, team.label, kind.name()),
        }
    }

    /// Returns the teams, besides the shot's, that the model must be loaded in for this pass.
    pub fn teams_needed(&self) -> Vec<Team> {
        match (&self.team, self.kind) {
            (Some(named), _) => vec![named.team.clone()],
            (None, Pass::Team) => vec![WHITE_TEAM, BLACK_TEAM],
            (None, _) => Vec::new(),
        }
    }
}
