//! A loaded 3DO model with its unit and script.

use glam::{Mat3, Vec3};
use serde_json::json;

use super::animator::Animator;
use super::game::GameStyle;
use super::mesh::{FaceRun, PieceMesh};
use super::object::{Object, Piece};
use super::palette::LoadedPalette;
use super::pose::TaPose;
use super::settings::Profile;
use super::texture::TaTexture;
use super::{rules, team};
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Handedness, Identity, Model, Part, PoseRequest, Poses, Rgba, RuleSwitches,
    TextureInfo,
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
    pub animator: Animator,
    /// How the game draws the unit, if the shot asks for the game's view.
    pub game_style: Option<GameStyle>,
    pub switches: RuleSwitches,
    pub profile: Profile,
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
}

impl Model for TaModel {
    fn axes(&self) -> Axes {
        let handedness = if self.switches.is_on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
        Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z }
    }

    fn clip_names(&self) -> Vec<&str> {
        self.animator.clip_names()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        self.animator.clip(index)
    }

    fn idle_clip(&self) -> Option<usize> {
        self.animator.idle_clip()
    }

    fn frame_numbering(&self, _clip: usize) -> Option<FrameNumbering> {
        Some(Animator::FRAME_NUMBERING)
    }

    fn point_names(&self) -> Vec<String> {
        self.object.pieces.iter().map(|piece| piece.name.clone()).collect()
    }

    fn team_names(&self) -> Vec<&'static str> {
        team::names()
    }

    fn game_projection(&self) -> Option<Mat3> {
        self.game_style.as_ref().map(GameStyle::view_from_world)
    }

    fn identity(&self) -> Identity {
        self.animator.pairing.identity()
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
        let palette_file = self.palette.as_ref().and_then(|loaded| loaded.file.as_ref());
        let mut details = serde_json::Map::new();
        details.insert("profile".into(), json!(self.profile));
        details.insert("palette".into(), json!(palette_file.map(|file| file.path().display().to_string())));
        self.animator.describe(&mut details);

        let primitives = pieces.iter().flat_map(|piece| &piece.primitives);
        Description {
            triangles: primitives.map(|primitive| primitive.stored_vertex_count.saturating_sub(2)).sum(),
            parts: pieces.iter().map(part).collect(),
            unlisted_parts: Vec::new(),
            textures: self.texture_infos.clone(),
            details,
        }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        Box::new(self.animator.moments(request).map(|moment| Ok(Box::new(TaPose::new(self, moment)) as _)))
    }
}
