//! Renders a unit as the game does, at the game's own size.

use glam::IVec2;

use super::fill::{Interpolants, ScreenVertex, fill_polygon};
use super::fragments::{FaceRef, FragmentLog, PaintedFragment};
use super::image::{CLEAR_INDEX, GameImage, Pixel};
use super::pose::{GamePose, map_position, sheared_shadow_pixel};
use super::shading::VertexShades;
use super::style::{SHADOW_OFFSET, ShadowKind};
use crate::common::placeholder;
use crate::common::polygon::fan;
use crate::formats::ta::draw::MIN_OPAQUE_ALPHA;
use crate::formats::ta::faces::Fill;
use crate::formats::ta::object::FixedPoint;
use crate::formats::ta::rules;
use crate::formats::ta::tables::ColourMatcher;
use crate::formats::ta::texture::TextureFrame;
use crate::scene::{DrawOptions, FragmentResult, Frame, NativeFrame, NativeTarget, Result, RuleSwitches, Size, limits};

/// The key (the value in the height buffer) of ground level.
const GROUND_KEY: i64 = 50;
/// The height key of ground level for a unit with `Digger=1`, which needs more keys for its buried parts.
const DIGGER_GROUND_KEY: i64 = 125;

/// Paints and anti-aliases the pieces that the game keeps in its cached image of the unit. Then it paints the pieces
/// that the script marked `dont-cache` on top, and adds the shadow.
pub fn render(game: &GamePose<'_>, target: &NativeTarget<'_>, options: &DrawOptions) -> Result<NativeFrame> {
    let pose = game.pose;
    let switches = &pose.model.switches;
    let blend_table = if target.antialias { game.style.blend_table.as_ref() } else { None };
    let mut painter = Painter {
        game,
        switches,
        image: GameImage::new(target.rect, if blend_table.is_some() { 2 } else { 1 }),
        height_keys: HeightKeys {
            is_exact: !switches.is_on(&rules::HEIGHT_BUFFER),
            ground_key: if game.style.is_digger { DIGGER_GROUND_KEY } else { GROUND_KEY },
        },
        is_lit: options.light.is_some(),
        log: options.explain.then(|| FragmentLog::new(target)),
        work: 0,
    };

    let (cached, uncached): (Vec<usize>, Vec<usize>) =
        pose.model.draw_order.iter().partition(|&&piece| pose.is_cached(piece));
    for piece in cached {
        painter.paint_piece(piece)?;
    }
    if let Some(blend_table) = blend_table {
        painter.image = painter.image.downsample(blend_table, game.style.has_fringe);
    }
    for piece in uncached {
        painter.paint_piece(piece)?;
    }
    if game.style.is_digger {
        painter.erase_underground();
    }
    let shadow_mask = painter.shadow_mask()?;
    painter.into_frame(&shadow_mask, target)
}

/// The encoding of heights in the height buffer.
#[derive(Clone, Copy)]
struct HeightKeys {
    /// Whether keys are exact 16.16 heights. The game's are whole units, which wrap at 256.
    is_exact: bool,
    ground_key: i64,
}

impl HeightKeys {
    /// This is added to exact heights, to make them positive.
    const EXACT_BIAS: i64 = 1 << 31;

    fn key_of(self, point: FixedPoint) -> i64 {
        if self.is_exact {
            i64::from(point[1]) + Self::EXACT_BIAS
        } else {
            i64::from(map_position(point).y) + self.ground_key
        }
    }

    /// Returns a key as the buffer stores it.
    fn wrap(self, key: i64) -> i64 {
        if self.is_exact { key } else { key & 0xFF }
    }

    /// Converts a key back to whole units above the ground.
    fn height_of(self, key: i64) -> i64 {
        if self.is_exact { (key - Self::EXACT_BIAS) >> 16 } else { key - self.ground_key }
    }
}

/// Where a face's palette indices come from.
#[derive(Clone, Copy)]
enum Surface<'a> {
    Flat(u8),
    Textured(&'a TextureFrame),
}

struct Texel {
    palette_index: u8,
    is_transparent: bool,
}

impl Surface<'_> {
    fn sample(self, u: usize, v: usize) -> Texel {
        match self {
            Self::Flat(palette_index) => Texel { palette_index, is_transparent: false },
            Self::Textured(TextureFrame { texture, indices, .. }) => {
                let [.., alpha] = texture.base().row(v)[u];
                Texel {
                    palette_index: indices[v * texture.base().width() + u],
                    is_transparent: alpha < MIN_OPAQUE_ALPHA,
                }
            }
        }
    }
}

/// The state of rendering one picture.
struct Painter<'a> {
    game: &'a GamePose<'a>,
    switches: &'a RuleSwitches,
    image: GameImage,
    height_keys: HeightKeys,
    is_lit: bool,
    log: Option<FragmentLog<'a>>,
    /// The work so far, for [`limits::GAME_PICTURE_WORK`].
    work: usize,
}

impl<'a> Painter<'a> {
    fn charge(&mut self, work: usize) -> Result<()> {
        self.work = limits::GAME_PICTURE_WORK.check(self.work + work)?;
        Ok(())
    }

    fn paint_piece(&mut self, piece: usize) -> Result<()> {
        let game = self.game;
        let model = game.pose.model;
        let points = &game.vertices[piece];
        if points.is_empty() {
            return Ok(());
        }
        let is_shaded = self.is_lit && game.is_shaded(piece);
        let shades = is_shaded.then(|| VertexShades::new(game, piece));
        let shade_table = if is_shaded { game.style.shade_table.as_deref().map(Vec::as_slice) } else { None };

        for face in &model.meshes[piece].faces {
            let Some(surface) = self.surface(piece, face.fill) else { continue };
            let primitive = &model.object.pieces[piece].primitives[face.primitive];
            let project = |(&vertex, [u, v]): (&u16, [i64; 2])| {
                let point = points[usize::from(vertex)];
                let shade_row = shades.as_ref().map_or(0, |shades| shades.row(primitive, vertex)).into();
                let values = Interpolants { height_key: self.height_keys.key_of(point), shade_row, u, v };
                ScreenVertex { pixel: game.project(point, self.image.scale), values }
            };
            let texels = self.corner_texels(surface).into_iter().cycle();
            let outline = primitive.vertex_indices.iter().zip(texels).map(project).collect();
            for polygon in self.polygons_to_fill(outline, surface) {
                self.paint_polygon(
                    &polygon,
                    surface,
                    shade_table,
                    FaceRef { piece, primitive: face.primitive as u32 },
                )?;
            }
        }
        Ok(())
    }

    fn surface(&self, piece: usize, fill: Fill) -> Option<Surface<'a>> {
        let pose = self.game.pose;
        let frame = |texture: usize| Some(pose.texture_frame(piece, pose.model.textures[texture].as_ref()?));
        Some(match fill {
            Fill::None => return None,
            Fill::Colour(index) => Surface::Flat(index),
            Fill::Texture(texture) => Surface::Textured(frame(texture)?),
            Fill::FirstTexel(texture) => Surface::Flat(frame(texture)?.indices[0]),
            Fill::Placeholder => {
                Surface::Flat(ColourMatcher::new(&self.game.style.palette.colours).nearest(placeholder::GREY))
            }
        })
    }

    /// Returns the column and row of the texel at each vertex of a quad.
    fn corner_texels(&self, surface: Surface<'_>) -> [[i64; 2]; 4] {
        let Surface::Textured(frame) = surface else { return [[0; 2]; 4] };
        let last_column = frame.texture.base().width() as i64 - 1;
        let last_row = frame.texture.base().height() as i64 - 1;
        let top = if self.switches.is_on(&rules::TEXTURE_CORNERS) { 0 } else { last_row };
        let bottom = last_row - top;
        [[0, top], [last_column, top], [last_column, bottom], [0, bottom]]
    }

    /// Returns the polygons that make up a face: just its outline, unless a rule that is off splits or reverses it.
    fn polygons_to_fill(&self, outline: Vec<ScreenVertex>, surface: Surface<'_>) -> Vec<Vec<ScreenVertex>> {
        let keeps_whole = match surface {
            Surface::Textured(_) => self.switches.is_on(&rules::WHOLE_QUAD),
            Surface::Flat(_) => self.switches.is_on(&rules::OUTLINE_FILL),
        };
        let fronts: Vec<Vec<ScreenVertex>> = if keeps_whole {
            vec![outline]
        } else {
            fan(outline.len()).map(|triangle| triangle.map(|index| outline[index]).to_vec()).collect()
        };
        let backs = || fronts.iter().map(|polygon| polygon.iter().rev().copied().collect());
        if !self.switches.is_on(&rules::FRONT_FACES) {
            backs().chain(fronts.iter().cloned()).collect()
        } else if self.game.style.is_mirrored {
            backs().collect()
        } else {
            fronts
        }
    }

    fn paint_polygon(
        &mut self,
        polygon: &[ScreenVertex],
        surface: Surface<'_>,
        shade_table: Option<&[u8]>,
        face: FaceRef,
    ) -> Result<()> {
        let style = self.game.style;
        let clear_index_is_transparent = self.switches.is_on(&rules::CLEAR_INDEX_IS_TRANSPARENT);
        let work = fill_polygon(polygon, |position, Interpolants { height_key, shade_row, u, v }| {
            let Some(offset) = self.image.offset_of(position) else { return };
            let Texel { palette_index: unshaded, is_transparent } = surface.sample(u as usize, v as usize);
            let index = shade_table.map_or(unshaded, |table| table[shade_row as usize * 256 + usize::from(unshaded)]);
            let stored_key = self.height_keys.wrap(height_key);
            let result = if is_transparent {
                FragmentResult::FailedAlphaTest
            } else if style.tests_height && self.image.pixels[offset].height_key > stored_key {
                FragmentResult::FailedDepthTest
            } else {
                FragmentResult::Drawn
            };

            let fragment = self.log.as_mut().and_then(|log| {
                let height = self.height_keys.height_of(height_key);
                let texel = IVec2::new(u as i32, v as i32);
                log.add(
                    style,
                    PaintedFragment { face, position, scale: self.image.scale, height, texel, index, result },
                )
            });
            if result == FragmentResult::Drawn {
                let is_transparent = clear_index_is_transparent && index == CLEAR_INDEX;
                self.image.pixels[offset] =
                    Pixel { index: (!is_transparent).then_some(index), height_key: stored_key, fragment };
            }
        });
        self.charge(work)
    }

    fn erase_underground(&mut self) {
        let ground_key = self.height_keys.key_of([0; 3]);
        for pixel in &mut self.image.pixels {
            if pixel.height_key <= ground_key {
                *pixel = Pixel::default();
            }
        }
    }

    /// Returns, for each pixel, whether the shadow falls on it.
    fn shadow_mask(&mut self) -> Result<Vec<bool>> {
        let mut mask = vec![false; self.image.pixels.len()];
        match self.game.style.shadow {
            None => {}
            // The image has a margin of `SHADOW_OFFSET` pixels on its right, so no row spills into the next.
            Some(ShadowKind::Silhouette) => {
                for (is_shadow, pixel) in mask.iter_mut().skip(SHADOW_OFFSET as usize).zip(&self.image.pixels) {
                    *is_shadow = pixel.index.is_some();
                }
            }
            Some(ShadowKind::Sheared) => {
                for piece in self.game.shadow_casters() {
                    self.add_sheared_shadow(piece, &mut mask)?;
                }
            }
        }
        Ok(mask)
    }

    fn add_sheared_shadow(&mut self, piece: usize, mask: &mut [bool]) -> Result<()> {
        let game = self.game;
        let project = |&vertex: &u16| ScreenVertex {
            pixel: sheared_shadow_pixel(game.vertices[piece][usize::from(vertex)]),
            values: Interpolants::default(),
        };
        for primitive in game.pose.model.object.pieces[piece].primitives_without_selection_plate() {
            let polygon: Vec<_> = primitive.vertex_indices.iter().map(project).collect();
            let work = fill_polygon(&polygon, |position, _| {
                if let Some(offset) = self.image.offset_of(position) {
                    mask[offset] = true;
                }
            });
            self.charge(work)?;
        }
        Ok(())
    }

    fn into_frame(self, shadow_mask: &[bool], target: &NativeTarget<'_>) -> Result<NativeFrame> {
        let palette = &self.game.style.palette.colours;
        let extent = target.rect.max - target.rect.min;
        let size = Size::new(extent.x as usize, extent.y as usize)?;
        let mut frame = Frame::from_colour(size, self.image.to_colours(palette, shadow_mask, target.background));
        frame.indexed = self.image.to_indexed(palette, shadow_mask, target.background);
        let Some(FragmentLog { fragments, .. }) = self.log else {
            return Ok(NativeFrame { frame, fragments: Vec::new() });
        };
        let visible = || self.image.pixels.iter().map(|pixel| pixel.fragment.map(|index| &fragments[index].fragment));
        frame.faces = visible().map(|fragment| fragment.map(|fragment| fragment.face)).collect();
        frame.depth = visible().map(|fragment| fragment.map_or(0.0, |fragment| fragment.depth)).collect();
        Ok(NativeFrame { frame, fragments })
    }
}
