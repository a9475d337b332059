//! A loaded unit, and its poses through a clip.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::definition::Definition;
use super::game::Style;
use super::mesh::PieceMesh;
use super::parse::{self, Object};
use super::pose::Stance;
use super::script::machine::{Fault, Machine};
use super::script::{Binding, Repertoire};
use super::skin::Skin;
use super::{Profile, rules};
use crate::assets::Asset;
use crate::scene::{
    Axes, Clip, Description, Handedness, Model, Part, Pose, PoseRequest, Poses, Result, RuleSwitches, TextureInfo,
    WarningKind, Warnings,
};

const IDLE: usize = 0;

pub struct Unit {
    pub object: Object,
    /// One for each piece.
    pub meshes: Vec<PieceMesh>,
    /// One for each texture name.
    pub skins: Vec<Option<Skin>>,
    /// The pieces as they are drawn.
    pub order: Vec<usize>,
    pub binding: Binding,
    pub repertoire: Repertoire,
    /// If the shot asks for the game's view.
    pub game: Option<Style>,
    pub switches: RuleSwitches,
    pub warnings: Arc<Warnings>,
    pub profile: Profile,
    pub definition: Option<Definition>,
    pub script_file: Option<Asset>,
    /// If any face uses one.
    pub palette: Option<super::palette::Found>,
}

impl Unit {
    /// Whether a piece's vertices are drawn just as they are stored.
    pub fn is_unplaced(&self, piece: usize) -> bool {
        self.object.pieces[piece].beside_root && self.switches.is_on(&rules::ROOT_SIBLINGS)
    }

    fn tell_of(&self, faults: &BTreeSet<Fault>) {
        for (Fault { offset, function, cause }, file) in faults.iter().zip(self.script_file.iter().cycle()) {
            let message = format!("{}: byte {offset}: `{function}` was stopped: {cause}", file.path().display());
            self.warnings.add(WarningKind::Damaged, message);
        }
    }

    fn pose(&self, machine: &Machine, tick: usize) -> Result<Box<dyn Pose + '_>> {
        self.tell_of(&machine.faults);
        Ok(Box::new(Stance::new(self, self.binding.apply(&machine.joints), tick)))
    }

    /// Each name once, however it is spelt.
    pub fn textures(&self) -> Vec<TextureInfo> {
        let mut seen = BTreeSet::new();
        let names = self.object.texture_names.iter().zip(&self.skins);
        let file = |skin: &Skin| skin.file.path().display().to_string();
        names
            .filter(|(name, skin)| seen.insert((name.to_ascii_lowercase(), skin.is_some())))
            .map(|(name, skin)| TextureInfo {
                name: name.clone(),
                found: skin.is_some(),
                file: skin.as_ref().map(file),
            })
            .collect()
    }
}

impl Model for Unit {
    fn axes(&self) -> Axes {
        let handedness = if self.switches.is_on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
        Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z }
    }

    fn clip_names(&self) -> Vec<&str> {
        self.repertoire.names()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        let clip = self.repertoire.clip(index)?;
        self.tell_of(&self.repertoire.take(index).faults);
        Some(clip)
    }

    fn idle_clip(&self) -> Option<usize> {
        (!self.clip_names().is_empty()).then_some(IDLE)
    }

    fn game_projection(&self) -> Option<glam::Mat3> {
        self.game.as_ref().map(Style::view)
    }

    fn palette(&self) -> Option<Vec<crate::scene::Rgba>> {
        self.palette.as_ref().map(|found| found.palette.colours.to_vec())
    }

    fn describe(&self) -> Description {
        let pieces = &self.object.pieces;
        let part = |piece: &parse::Piece| Part {
            name: piece.name.clone(),
            parent: piece.parent,
            vertices: piece.vertices.len(),
            faces: piece.primitives.len(),
        };
        let path = |file: &Option<Asset>| json!(file.as_ref().map(|file| file.path().display().to_string()));
        let details = [
            ("profile", json!(self.profile)),
            ("palette", path(&self.palette.as_ref().and_then(|found| found.file.clone()))),
            ("unit", json!(self.definition)),
            ("script", path(&self.script_file)),
        ];
        Description {
            triangles: pieces
                .iter()
                .flat_map(|piece| &piece.primitives)
                .map(|face| face.stored_corners.saturating_sub(2))
                .sum(),
            parts: pieces.iter().map(part).collect(),
            textures: self.textures(),
            details: details.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        // A still picture has no need of the clip's length, which only playing it can tell.
        let Some(clip) = clip.filter(|&clip| clip != IDLE || times.iter().any(|&time| time > 0.0)) else {
            let machine = if clip.is_some() { &self.repertoire.standing } else { &self.repertoire.created };
            return Box::new(times.into_iter().map(|_| self.pose(machine, 0)));
        };
        let take = self.repertoire.take(clip);
        self.tell_of(&take.faults);
        let mut machine = take.start.clone();
        let mut now = 0;
        Box::new(times.into_iter().map(move |time| {
            let tick = take.tick_at(time);
            if tick < now {
                machine = take.start.clone();
                now = 0;
            }
            machine.run(tick - now);
            now = tick;
            self.pose(&machine, tick)
        }))
    }
}
