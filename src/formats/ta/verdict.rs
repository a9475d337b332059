//! Decides, by the rules of the profile, whether each primitive is drawn, with what, and in what order.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Profile;
use super::palette::MISSING_TEXTURE_INDEX;
use super::parse::{Piece, Point, Primitive};
use super::rules::*;
use super::skin::Skin;
use crate::common::polygon::area_normal;
use crate::scene::{Rule, RuleSwitches};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    Nothing,
    Colour(u8),
    /// By its number in the model's names.
    Texture(usize),
    /// The top left texel of that texture.
    FirstTexel(usize),
    /// Grey, for a missing texture.
    Placeholder,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub paint: Paint,
    /// The rules that made a difference.
    pub rules: Vec<&'static Rule>,
}

fn verdict(paint: Paint, rule: Option<&'static Rule>) -> Verdict {
    Verdict { paint, rules: rule.into_iter().collect() }
}

pub fn to_units(point: Point) -> Vec3 {
    Vec3::from(point.map(|value| value as f32)) / 65536.0
}

pub struct Judge<'a> {
    pub profile: Profile,
    pub switches: &'a RuleSwitches,
    /// For each of the model's texture names.
    pub skins: &'a [Option<Skin>],
}

impl Judge<'_> {
    /// A verdict for each primitive of a piece.
    pub fn verdicts(&self, piece: &Piece, is_root: bool) -> Vec<Verdict> {
        let spring = self.profile == Profile::Spring;
        let selection = piece.selection().filter(|_| (is_root || !spring) && self.switches.is_on(&SELECTION_HIDDEN));
        let judge = |(index, primitive): (usize, &Primitive)| {
            if selection == Some(index) {
                verdict(Paint::Nothing, Some(&SELECTION_HIDDEN))
            } else if primitive.corners.len() < 3 {
                verdict(Paint::Nothing, (primitive.stored_corners < 3).then_some(&OUTLINE_FILL))
            } else if spring && self.switches.is_on(&SPRING_GROUND_PLATES) && is_ground_plate(piece, primitive) {
                verdict(Paint::Nothing, Some(&SPRING_GROUND_PLATES))
            } else if spring && self.switches.is_on(&SPRING_FACES) {
                self.as_spring(primitive)
            } else {
                self.as_the_game(primitive)
            }
        };
        let mut verdicts: Vec<Verdict> = piece.primitives.iter().enumerate().map(judge).collect();
        if spring && self.switches.is_on(&SPRING_DUPLICATE_FACES) {
            drop_duplicates(piece, &mut verdicts);
        }
        verdicts
    }

    /// The first arm that applies decides.
    fn as_the_game(&self, primitive: &Primitive) -> Verdict {
        let on = |rule| self.switches.is_on(rule);
        let (coloured, index) = self.colour(primitive);
        let mut verdict = match primitive.texture {
            Some(texture) if self.skins[texture].is_none() => match self.switches.get(&MISSING_TEXTURE_FILL) {
                Some(rule) => return verdict(Paint::Colour(MISSING_TEXTURE_INDEX), Some(rule)),
                None => return verdict(Paint::Placeholder, None),
            },
            None if coloured => verdict(Paint::Colour(index), None),
            Some(_) if coloured && on(&COLOUR_OVER_TEXTURE) => {
                verdict(Paint::Colour(index), Some(&COLOUR_OVER_TEXTURE))
            }
            Some(texture) if primitive.corners.len() == 4 || !on(&QUADS_ONLY) => verdict(Paint::Texture(texture), None),
            Some(texture) if self.profile == Profile::Kingdoms && on(&KINGDOMS_FACES) => {
                verdict(Paint::Texture(texture), Some(&KINGDOMS_FACES))
            }
            Some(_) => return verdict(Paint::Nothing, Some(&QUADS_ONLY)),
            None if on(&BLANK_FACE_HIDDEN) => return verdict(Paint::Nothing, Some(&BLANK_FACE_HIDDEN)),
            None => verdict(Paint::Colour(index), None),
        };
        let junk_matters = if coloured { primitive.colour_word > 255 } else { primitive.flags != 0 };
        verdict.rules.extend(self.switches.get(&JUNK_BITS).filter(|_| junk_matters));
        verdict
    }

    fn as_spring(&self, primitive: &Primitive) -> Verdict {
        let paint = match primitive.texture {
            Some(texture) if self.skins[texture].is_none() => Paint::Placeholder,
            Some(texture) if primitive.corners.len() > 4 => Paint::FirstTexel(texture),
            Some(texture) => Paint::Texture(texture),
            None => Paint::Colour(self.colour(primitive).1),
        };
        verdict(paint, (paint != self.as_the_game(primitive).paint).then_some(&SPRING_FACES))
    }

    /// Whether the primitive is marked as coloured, and its palette index.
    fn colour(&self, primitive: &Primitive) -> (bool, u8) {
        if self.switches.is_on(&JUNK_BITS) {
            (primitive.flags & 1 != 0, primitive.colour_word as u8)
        } else {
            (primitive.flags != 0, primitive.colour_word.min(255) as u8)
        }
    }

    /// Whether the game's order applies, or else the file's.
    pub fn reorders(&self) -> bool {
        self.profile != Profile::Spring && self.switches.is_on(&DRAW_ORDER)
    }

    /// The game moves the selection plate to the front, leaves the first slot alone, and sorts the
    /// rest by mean height in wrapping 32-bit arithmetic.
    pub fn order(&self, piece: &Piece) -> Vec<usize> {
        let mut order: Vec<usize> = (0..piece.primitives.len()).collect();
        if self.reorders() && !order.is_empty() {
            order.swap(0, piece.selection().unwrap_or(0));
            order[1..].sort_by_cached_key(|&index| {
                let corners = &piece.primitives[index].corners;
                let sum =
                    corners.iter().fold(0i32, |sum, &corner| sum.wrapping_add(piece.vertices[usize::from(corner)][1]));
                sum / corners.len().max(1) as i32
            });
        }
        order
    }
}

fn is_ground_plate(piece: &Piece, primitive: &Primitive) -> bool {
    const LEAST_SIDE: f32 = 30.0;
    let Ok(corners) = <[u16; 4]>::try_from(&primitive.corners[..]) else { return false };
    let corners = corners.map(|corner| to_units(piece.vertices[usize::from(corner)]));
    area_normal(&corners).normalize_or_zero().y < -0.99
        && corners[0].distance(corners[1]) >= LEAST_SIDE
        && corners[1].distance(corners[2]) >= LEAST_SIDE
        && corners.iter().all(|corner| corner.y <= 0.0)
}

fn drop_duplicates(piece: &Piece, verdicts: &mut [Verdict]) {
    let mut last_with = BTreeMap::new();
    for (index, primitive) in piece.primitives.iter().enumerate() {
        if verdicts[index].paint != Paint::Nothing {
            let mut vertices = primitive.corners.clone();
            vertices.sort_unstable();
            if let Some(earlier) = last_with.insert(vertices, index) {
                verdicts[earlier] = verdict(Paint::Nothing, Some(&SPRING_DUPLICATE_FACES));
            }
        }
    }
}
