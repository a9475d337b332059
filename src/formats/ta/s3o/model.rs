//! A loaded S3O model with its unit and script, and its poses.

use glam::{Mat4, Vec3};
use serde_json::json;

use super::draw;
use super::file::{Piece, S3oFile};
use super::material::Material;
use super::mesh::PieceMesh;
use super::rules::{RIGHT_HANDED, ROOT_OFFSET};
use crate::formats::LoadContext;
use crate::formats::ta::animator::{Animator, ModelPiece, Moment};
use crate::formats::ta::pieces::{PosedPieces, parent_from_piece};
use crate::formats::ta::script::piece::PieceState;
use crate::formats::ta::settings::{Profile, TaSettings};
use crate::formats::ta::team;
use crate::formats::ta::unit::Pairing;
use crate::scene::{
    Axes, Bounds, Clip, Description, DrawList, DrawOptions, FrameNumbering, Handedness, Identity, Model, Part, Pose,
    PoseRequest, Poses, Result, RuleSwitches, View,
};

/// An S3O model, with the unit and script that animate it.
pub struct S3oModel {
    pub(super) file: S3oFile,
    /// One mesh for each piece.
    pub(super) meshes: Vec<PieceMesh>,
    pub(super) material: Material,
    pub(super) animator: Animator,
    pub(super) switches: RuleSwitches,
}

impl S3oModel {
    pub fn new(file: S3oFile, context: &LoadContext, settings: &TaSettings, pairing: Pairing) -> Result<Self> {
        context.assets.check_room_for_vertices(file.pieces.iter().map(|piece| piece.indices.len()).sum())?;
        let material = Material::load(&file.texture_names, context)?;
        let meshes = Vec::from_iter(file.pieces.iter().map(|piece| PieceMesh::new(piece, &material, &context.rules)));
        let pieces = Vec::from_iter(file.pieces.iter().zip(&meshes).map(|(piece, mesh)| ModelPiece {
            name: &piece.name,
            parent: piece.parent,
            is_visible: !mesh.visible_points.is_empty(),
        }));
        let animator = Animator::new(context, settings, pairing, Profile::Spring, &pieces, 1);
        Ok(Self { file, meshes, material, animator, switches: context.rules.clone() })
    }

    /// Returns a piece's matrix. The engine moves pieces alike in both formats, and an S3O is a 3DO with z negated.
    fn parent_from_piece(&self, piece: &Piece, state: &PieceState) -> Mat4 {
        const MIRROR: Vec3 = Vec3::new(1.0, 1.0, -1.0);
        let has_offset = piece.parent.is_some() || self.switches.is_on(&ROOT_OFFSET);
        let offset = if has_offset { piece.offset } else { Vec3::ZERO };
        Mat4::from_scale(MIRROR) * parent_from_piece(offset * MIRROR, state, &self.switches) * Mat4::from_scale(MIRROR)
    }
}

impl Model for S3oModel {
    fn axes(&self) -> Axes {
        let handedness = if self.switches.is_on(&RIGHT_HANDED) { Handedness::Right } else { Handedness::Left };
        Axes { handedness, up: Vec3::Y, front: Vec3::Z }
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
        self.file.pieces.iter().map(|piece| piece.name.clone()).collect()
    }

    fn team_names(&self) -> Vec<&'static str> {
        team::names()
    }

    fn identity(&self) -> Identity {
        self.animator.pairing.identity()
    }

    fn describe(&self) -> Description {
        let part = |(piece, mesh): (&Piece, &PieceMesh)| Part {
            vertices: piece.vertices.len(),
            faces: mesh.mesh.faces.as_ref().map_or(0, |faces| faces.chunk_by(u32::eq).count()),
            label: draw::label(piece),
            ..Part::new(&piece.name, piece.parent)
        };
        let mut details = serde_json::Map::new();
        details.insert("profile".into(), json!(Profile::Spring));
        self.animator.describe(&mut details);
        Description {
            triangles: self.meshes.iter().map(|piece| piece.mesh.triangles.len()).sum(),
            parts: self.file.pieces.iter().zip(&self.meshes).map(part).collect(),
            unlisted_parts: Vec::new(),
            textures: self.material.infos.clone(),
            details,
        }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        Box::new(self.animator.moments(request).map(|moment| Ok(Box::new(S3oPose::new(self, moment)) as _)))
    }
}

/// A model at one tick.
pub struct S3oPose<'m> {
    pub model: &'m S3oModel,
    pub pieces: PosedPieces,
    framing_points: Vec<Vec3>,
}

impl<'m> S3oPose<'m> {
    fn new(model: &'m S3oModel, moment: Moment) -> Self {
        let stored = &model.file.pieces;
        let local = |index: usize, state: &PieceState| model.parent_from_piece(&stored[index], state);
        let pieces = PosedPieces::new(stored.iter().map(|piece| piece.parent), moment.states, local, &model.switches);
        let framing_points = pieces.shown_points(|piece| &model.meshes[piece].visible_points);
        Self { model, pieces, framing_points }
    }
}

impl Pose for S3oPose<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        self.pieces.bounds(|piece| &self.model.meshes[piece].used_points)
    }

    fn framing_points(&self) -> &[Vec3] {
        &self.framing_points
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        self.pieces.world_from_piece.get(point).copied()
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, view, options))
    }
}
