//! A loaded 3DO model with its unit and script.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use serde_json::json;

use super::fbi::UnitInfo;
use super::game::GameStyle;
use super::mesh::{FaceRun, PieceMesh};
use super::object::{Object, Piece};
use super::palette::LoadedPalette;
use super::pose::TaPose;
use super::rules;
use super::script::binding::PieceBinding;
use super::script::vm::{Fault, Vm};
use super::script::{ClipSet, TICKS_PER_SECOND};
use super::settings::Profile;
use super::team::PLAYERS;
use super::texture::TaTexture;
use crate::assets::Asset;
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Handedness, Identity, Model, Part, Pose, PoseRequest, Poses, Result, Rgba,
    RuleSwitches, TextureInfo, WarningKind, Warnings,
};

/// A 3DO model, with the unit and script that animate it.
pub struct TaModel {
    pub object: Object,
    /// One mesh for each piece.
    pub meshes: Vec<PieceMesh>,
    /// One texture for each of [`Object::texture_names`], or `None` where it could not be loaded.
    pub textures: Vec<Option<TaTexture>>,
    pub texture_infos: Vec<TextureInfo>,
    /// The indices of the pieces, in the order in which they are drawn.
    pub draw_order: Vec<usize>,
    pub binding: PieceBinding,
    pub clips: ClipSet,
    /// How the game draws the unit, if the shot asks for the game's view.
    pub game_style: Option<GameStyle>,
    pub switches: RuleSwitches,
    /// The script runs when a pose is asked for, and may warn then.
    pub warnings: Arc<Warnings>,
    pub profile: Profile,
    pub unit: Option<UnitInfo>,
    pub script_file: Option<Asset>,
    /// The palette, if the model needs one or the user gave one.
    pub palette: Option<LoadedPalette>,
}

impl TaModel {
    /// Returns whether a piece's vertices are drawn exactly as stored, without any offset or script movement.
    pub fn ignores_transform(&self, piece: usize) -> bool {
        self.object.pieces[piece].is_under_root_sibling && self.switches.is_on(&rules::ROOT_SIBLINGS_IGNORE_OFFSETS)
    }

    pub fn texture_of(&self, run: &FaceRun) -> Option<&TaTexture> {
        self.textures[run.texture?].as_ref()
    }

    fn warn_of_faults(&self, faults: &BTreeSet<Fault>) {
        let Some(file) = &self.script_file else { return };
        for Fault { offset, function, cause } in faults {
            let message = format!("{}: byte {offset}: `{function}` was stopped: {cause}", file.path().display());
            self.warnings.add(WarningKind::Damaged, message);
        }
    }

    fn pose(&self, vm: &Vm, tick: usize) -> Result<Box<dyn Pose + '_>> {
        self.warn_of_faults(&vm.faults);
        Ok(Box::new(TaPose::new(self, self.binding.model_states(&vm.pieces), tick)))
    }

    fn repeated_pose<'m>(&'m self, vm: &'m Vm, count: usize) -> Poses<'m> {
        Box::new((0..count).map(|_| self.pose(vm, 0)))
    }

    fn play(&self, clip: usize, times: Vec<f64>) -> Poses<'_> {
        let clip = self.clips.measured(clip);
        self.warn_of_faults(&clip.faults);
        let mut vm = clip.start.clone();
        let mut current_tick = 0;
        Box::new(times.into_iter().map(move |time| {
            let tick = clip.tick_at(time);
            if tick < current_tick {
                vm = clip.start.clone();
                current_tick = 0;
            }
            vm.run(tick - current_tick);
            current_tick = tick;
            self.pose(&vm, tick)
        }))
    }
}

impl Model for TaModel {
    fn axes(&self) -> Axes {
        let handedness = if self.switches.is_on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
        Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z }
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clips.names()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        let clip = self.clips.clip(index)?;
        self.warn_of_faults(&self.clips.measured(index).faults);
        Some(clip)
    }

    fn idle_clip(&self) -> Option<usize> {
        (!self.clip_names().is_empty()).then_some(ClipSet::IDLE)
    }

    fn frame_numbering(&self, _clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: 0.0, per_second: TICKS_PER_SECOND.into() })
    }

    fn point_names(&self) -> Vec<String> {
        self.object.pieces.iter().map(|piece| piece.name.clone()).collect()
    }

    fn team_names(&self) -> Vec<&'static str> {
        PLAYERS.iter().map(|&(name, _)| name).collect()
    }

    fn game_projection(&self) -> Option<Mat3> {
        self.game_style.as_ref().map(GameStyle::view_from_world)
    }

    fn identity(&self) -> Identity {
        self.unit.as_ref().map_or_else(Identity::default, |unit| Identity {
            unit: Some(unit.id.clone()),
            source: Some(unit.file.clone().into()),
            unit_picture: unit.build_picture.clone(),
            is_naval: unit.is_naval,
        })
    }

    fn palette(&self) -> Option<Vec<Rgba>> {
        self.palette.as_ref().map(|loaded| loaded.palette.colours.to_vec())
    }

    fn describe(&self) -> Description {
        let pieces = &self.object.pieces;
        let part = |piece: &Piece| Part {
            vertices: piece.vertices.len(),
            faces: piece.primitives.len(),
            label: piece.label(),
            ..Part::new(&piece.name, piece.parent)
        };
        let path = |file: Option<&Asset>| json!(file.map(|file| file.path().display().to_string()));
        let mut details = serde_json::Map::new();
        details.insert("profile".into(), json!(self.profile));
        details.insert("palette".into(), path(self.palette.as_ref().and_then(|loaded| loaded.file.as_ref())));
        details.insert("unit".into(), json!(self.unit));
        details.insert("script".into(), path(self.script_file.as_ref()));

        let primitives = pieces.iter().flat_map(|piece| &piece.primitives);
        Description {
            triangles: primitives.map(|primitive| primitive.stored_vertex_count.saturating_sub(2)).sum(),
            parts: pieces.iter().map(part).collect(),
            unlisted_parts: Vec::new(),
            textures: self.texture_infos.clone(),
            details,
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        match clip {
            None => self.repeated_pose(&self.clips.after_create, times.len()),
            // The start of the idle clip is known without playing it to measure its length.
            Some(ClipSet::IDLE) if !times.iter().any(|&time| time > 0.0) => {
                self.repeated_pose(&self.clips.idle_start, times.len())
            }
            Some(clip) => self.play(clip, times),
        }
    }
}
