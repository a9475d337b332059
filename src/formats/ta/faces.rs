//! Decides, by the rules of the profile, whether each primitive is drawn, what fills it, and in what order.

use std::collections::BTreeMap;

use super::object::{Piece, Primitive};
use super::palette::MISSING_TEXTURE_INDEX;
use super::rules::*;
use super::settings::Profile;
use super::texture::TaTexture;
use crate::common::polygon::area_normal;
use crate::common::rule_log::RuleLog;
use crate::scene::RuleSwitches;

/// What a face is filled with. A texture is an index into the model's texture names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// The face is not drawn.
    None,
    /// A palette index.
    Colour(u8),
    Texture(usize),
    /// The colour of a texture's top left texel.
    FirstTexel(usize),
    /// Grey, in place of a missing texture.
    Placeholder,
}

/// The fill of a face, and the rules that decided it.
#[derive(Clone, Debug)]
pub struct ClassifiedFace<'a> {
    pub fill: Fill,
    pub log: RuleLog<'a>,
}

/// Applies the face rules of one profile to the pieces of one model.
pub struct FaceClassifier<'a> {
    pub profile: Profile,
    pub neutral_placeholders: bool,
    pub switches: &'a RuleSwitches,
    /// The texture for each of the model's texture names.
    pub textures: &'a [Option<TaTexture>],
}

impl<'a> FaceClassifier<'a> {
    /// Classifies each primitive of a piece.
    pub fn classify(&self, piece: &Piece, is_root: bool) -> Vec<ClassifiedFace<'a>> {
        let is_spring = self.profile == Profile::Spring;
        let selection_plate = if is_root || !is_spring { piece.selection_plate() } else { None };
        let mut faces = Vec::with_capacity(piece.primitives.len());
        for (index, primitive) in piece.primitives.iter().enumerate() {
            let mut log = RuleLog::new(self.switches);
            let is_selection_plate = selection_plate == Some(index);
            let fill = if log.apply_if(&SELECTION_HIDDEN, is_selection_plate) {
                Fill::None
            } else {
                self.fill(piece, primitive, &mut log)
            };
            faces.push(ClassifiedFace { fill, log });
        }
        if is_spring && self.switches.is_on(&SPRING_HIDES_DUPLICATE_FACES) {
            self.drop_duplicates(piece, &mut faces);
        }
        faces
    }

    fn fill(&self, piece: &Piece, primitive: &Primitive, log: &mut RuleLog<'_>) -> Fill {
        if primitive.stored_vertex_count < 3 {
            // Points and lines enclose no area, so this rule draws nothing for them.
            log.record(&OUTLINE_FILL);
        }
        if primitive.vertex_indices.len() < 3 {
            return Fill::None;
        }
        if self.profile == Profile::Spring {
            if log.apply_if(&SPRING_HIDES_GROUND_PLATES, is_ground_plate(piece, primitive)) {
                return Fill::None;
            }
            if log.is_on(&SPRING_FACES) {
                let fill = self.spring_fill(primitive);
                let original_fill = self.original_fill(primitive, &mut RuleLog::new(self.switches));
                log.record_if(&SPRING_FACES, fill != original_fill);
                return fill;
            }
        }
        self.original_fill(primitive, log)
    }

    /// Returns the fill in Total Annihilation or Kingdoms. The first arm that matches decides.
    fn original_fill(&self, primitive: &Primitive, log: &mut RuleLog<'_>) -> Fill {
        let is_coloured = self.is_coloured(primitive);
        let colour = Fill::Colour(self.colour_index(primitive));
        let fill = match primitive.texture {
            Some(texture) if self.textures[texture].is_none() => {
                return if log.apply_if(&MISSING_TEXTURE_FILL, !self.neutral_placeholders) {
                    Fill::Colour(MISSING_TEXTURE_INDEX)
                } else {
                    Fill::Placeholder
                };
            }
            Some(_) if log.apply_if(&COLOUR_OVER_TEXTURE, is_coloured) => colour,
            Some(texture) if primitive.vertex_indices.len() == 4 || !log.is_on(&QUADS_ONLY) => Fill::Texture(texture),
            Some(texture) if log.apply_if(&KINGDOMS_FACES, self.profile == Profile::Kingdoms) => Fill::Texture(texture),
            Some(_) => {
                log.record(&QUADS_ONLY);
                return Fill::None;
            }
            None if log.apply_if(&BLANK_FACE_HIDDEN, !is_coloured) => return Fill::None,
            None => colour,
        };
        let has_junk_bits = if is_coloured { primitive.stored_colour > 255 } else { primitive.stored_flags != 0 };
        log.record_if(&IGNORE_JUNK_BITS, has_junk_bits);
        fill
    }

    fn spring_fill(&self, primitive: &Primitive) -> Fill {
        match primitive.texture {
            Some(texture) if self.textures[texture].is_none() => Fill::Placeholder,
            Some(texture) if primitive.vertex_indices.len() > 4 => Fill::FirstTexel(texture),
            Some(texture) => Fill::Texture(texture),
            None => Fill::Colour(self.colour_index(primitive)),
        }
    }

    fn is_coloured(&self, primitive: &Primitive) -> bool {
        if self.switches.is_on(&IGNORE_JUNK_BITS) { primitive.is_coloured() } else { primitive.stored_flags != 0 }
    }

    fn colour_index(&self, primitive: &Primitive) -> u8 {
        if self.switches.is_on(&IGNORE_JUNK_BITS) {
            primitive.colour_index()
        } else {
            primitive.stored_colour.min(255) as u8
        }
    }

    /// Hides each drawn face that has the same vertices as a later one.
    fn drop_duplicates(&self, piece: &Piece, faces: &mut [ClassifiedFace<'a>]) {
        let mut last_by_vertices = BTreeMap::new();
        for (index, primitive) in piece.primitives.iter().enumerate() {
            if faces[index].fill == Fill::None {
                continue;
            }
            let mut vertices = primitive.vertex_indices.clone();
            vertices.sort_unstable();
            if let Some(earlier) = last_by_vertices.insert(vertices, index) {
                let mut log = RuleLog::new(self.switches);
                log.record(&SPRING_HIDES_DUPLICATE_FACES);
                faces[earlier] = ClassifiedFace { fill: Fill::None, log };
            }
        }
    }

    /// Returns whether pieces and faces are drawn in the original game's order, and not in file order.
    pub fn uses_game_order(&self) -> bool {
        self.profile != Profile::Spring && self.switches.is_on(&DRAW_ORDER)
    }

    /// Returns the indices of a piece's primitives in the order in which they are drawn.
    ///
    /// The game swaps the selection plate into the first slot, and sorts the other slots by mean height.
    pub fn draw_order(&self, piece: &Piece) -> Vec<usize> {
        let mut order: Vec<usize> = (0..piece.primitives.len()).collect();
        if self.uses_game_order() && !order.is_empty() {
            order.swap(0, piece.selection_plate().unwrap_or(0));
            order[1..].sort_by_cached_key(|&index| mean_height(piece, &piece.primitives[index]));
        }
        order
    }
}

/// Returns the mean y of a primitive's vertices. As in the game, the sum wraps at 32 bits.
fn mean_height(piece: &Piece, primitive: &Primitive) -> i32 {
    let heights = primitive.vertex_indices.iter().map(|&index| piece.vertices[usize::from(index)][1]);
    heights.fold(0, i32::wrapping_add) / primitive.vertex_indices.len().max(1) as i32
}

/// Returns whether Spring takes a primitive for a ground plate: a large quad that faces down, at or below the origin.
fn is_ground_plate(piece: &Piece, primitive: &Primitive) -> bool {
    const MIN_SIDE: f32 = 30.0;
    let outline = piece.outline(primitive);
    let &[a, b, c, _] = outline.as_slice() else { return false };
    area_normal(&outline).normalize_or_zero().y < -0.99
        && a.distance(b) >= MIN_SIDE
        && b.distance(c) >= MIN_SIDE
        && outline.iter().all(|vertex| vertex.y <= 0.0)
}
