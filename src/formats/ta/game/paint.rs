//! Paints a unit as the game does, at the game's own size.

use glam::{IVec2, Vec3};

use super::fill::{Attributes, Corner, fill};
use super::image::{CLEAR_INDEX, Dot, Image};
use super::records::{Records, Visit};
use super::scene::{Scene, whole_units};
use super::style::{SHADOW_SHIFT, Shadow};
use crate::common::polygon::fan;
use crate::formats::ta::mesh::PLACEHOLDER;
use crate::formats::ta::parse::{Point, Primitive};
use crate::formats::ta::pose::Stance;
use crate::formats::ta::rules;
use crate::formats::ta::skin::SkinFrame;
use crate::formats::ta::tables::Matcher;
use crate::formats::ta::verdict::Paint;
use crate::scene::{
    DrawList, DrawOptions, Error, FragmentResult, Frame, GameCamera, IRect, NativeFrame, NativeRenderer, NativeTarget,
    Result, Rule, Size, limits,
};

/// The key of ground level. A digger's is higher, to leave room for what is buried.
const GROUND_KEY: i64 = 50;
const DIGGERS_GROUND_KEY: i64 = 125;

impl NativeRenderer for Stance<'_> {
    fn rect(&self, yaw: f32) -> IRect {
        Scene::new(self, yaw).map_or(IRect { min: IVec2::ZERO, max: IVec2::ONE }, |scene| scene.extent())
    }

    fn shadow_points(&self, yaw: f32) -> Vec<Vec3> {
        super::scaled::shadow_corners(self, yaw)
    }

    fn draw_list(&self, camera: GameCamera, options: &DrawOptions) -> DrawList {
        crate::formats::ta::draw::draw(self, Some(camera), options)
    }

    fn render(&self, canvas: &NativeTarget<'_>, look: &DrawOptions) -> Result<NativeFrame> {
        let scene = Scene::new(self, canvas.yaw);
        let scene = &scene.ok_or_else(|| Error::internal("the game's view was not loaded"))?;
        let blends = scene.style.blends.as_ref().filter(|_| canvas.antialias);
        let image = Image::new(canvas.rect, if blends.is_some() { 2 } else { 1 });
        let records = look.explain.then(|| Records::new(canvas));
        let mut brush = Brush { scene, image, is_lit: look.light.is_some(), records, work: 0 };
        let pieces = |cached: bool| self.unit.order.iter().filter(move |&&piece| self.is_cached(piece) == cached);

        pieces(true).try_for_each(|&piece| brush.piece(piece))?;
        if let Some(blends) = blends {
            brush.image = brush.image.reduced(blends, scene.style.has_fringe);
        }
        pieces(false).try_for_each(|&piece| brush.piece(piece))?;
        if scene.style.digs {
            let ground = brush.key([0; 3]);
            brush.image.dots.iter_mut().filter(|dot| dot.key <= ground).for_each(|dot| *dot = Dot::default());
        }
        let shadow = brush.shadow()?;
        brush.finish(&shadow, canvas)
    }
}

struct Brush<'s> {
    scene: &'s Scene<'s>,
    image: Image,
    is_lit: bool,
    records: Option<Records<'s>>,
    work: usize,
}

#[derive(Clone, Copy)]
enum Ink<'s> {
    Flat(u8),
    Texture(&'s SkinFrame),
}

impl<'s> Brush<'s> {
    fn on(&self, rule: &Rule) -> bool {
        self.scene.stance.unit.switches.is_on(rule)
    }

    fn key(&self, point: Point) -> i64 {
        let ground = if self.scene.style.digs { DIGGERS_GROUND_KEY } else { GROUND_KEY };
        if self.on(&rules::HEIGHT_BUFFER) {
            i64::from(whole_units(point)[1]) + ground
        } else {
            i64::from(point[1]) + (1 << 31)
        }
    }

    fn piece(&mut self, piece: usize) -> Result<()> {
        let scene = self.scene;
        let unit = self.scene.stance.unit;
        let points = &scene.vertices[piece];
        let shade_rows = (self.is_lit && scene.is_shaded(piece)).then(|| scene.shade_rows(piece));
        for &(number, paint) in unit.meshes[piece].faces.iter().filter(|_| !points.is_empty()) {
            let frame = |skin: usize| unit.skins[skin].as_ref().map(|skin| scene.stance.frame_of(piece, skin));
            let ink = match paint {
                Paint::Nothing => None,
                Paint::Colour(index) => Some(Ink::Flat(index)),
                Paint::Texture(skin) => frame(skin).map(Ink::Texture),
                Paint::FirstTexel(skin) => frame(skin).map(|frame| Ink::Flat(frame.indices[0])),
                Paint::Placeholder => Some(Ink::Flat(Matcher::new(&scene.style.palette.colours).nearest(PLACEHOLDER))),
            };
            let (Some(ink), primitive) = (ink, &unit.object.pieces[piece].primitives[number]) else { continue };
            let corner = |(&corner, [u, v]): (&u16, [i64; 2])| {
                let point = points[usize::from(corner)];
                let row = shade_rows.as_ref().map_or(0, |rows| rows(primitive, corner));
                Corner { pixel: scene.pixel(point, self.image.scale), values: [self.key(point), row.into(), u, v] }
            };
            let corners =
                Vec::from_iter(primitive.corners.iter().zip(self.texture_corners(ink).into_iter().cycle()).map(corner));
            let shades = scene.style.shades.as_deref().filter(|_| shade_rows.is_some());
            for outline in self.outlines(corners, ink) {
                self.face(&outline, ink, shades.map(|table| &table[..]), (piece, number as u32))?;
            }
        }
        Ok(())
    }

    fn texture_corners(&self, ink: Ink<'_>) -> [[i64; 2]; 4] {
        let Ink::Texture(frame) = ink else { return [[0; 2]; 4] };
        let right = frame.texture.base().width() as i64 - 1;
        let bottom = frame.texture.base().height() as i64 - 1;
        let (top, bottom) = if self.on(&rules::TEXTURE_CORNERS) { (0, bottom) } else { (bottom, 0) };
        [[0, top], [right, top], [right, bottom], [0, bottom]]
    }

    /// The outline itself, unless a rule is off.
    fn outlines(&self, corners: Vec<Corner>, ink: Ink<'_>) -> Vec<Vec<Corner>> {
        let is_whole = self.on(if matches!(ink, Ink::Texture(_)) { &rules::WHOLE_QUAD } else { &rules::OUTLINE_FILL });
        let triangles = fan(corners.len()).map(|triangle| triangle.map(|i| corners[i]).to_vec());
        let fronts = if is_whole { vec![corners] } else { triangles.collect() };
        let backs = || fronts.iter().map(|outline| outline.iter().rev().copied().collect());
        match (self.on(&rules::FRONT_FACES), self.scene.style.is_mirrored()) {
            (true, false) => fronts,
            (true, true) => backs().collect(),
            (false, _) => backs().chain(fronts.clone()).collect(),
        }
    }

    fn face(&mut self, outline: &[Corner], ink: Ink<'_>, shades: Option<&[u8]>, face: (usize, u32)) -> Result<()> {
        let scene = self.scene;
        let clears = self.on(&rules::CLEAR_INDEX);
        let (key_mask, height_shift) = if self.on(&rules::HEIGHT_BUFFER) { (255, 0) } else { (-1, 16) };
        let ground = self.key([0; 3]) >> height_shift;
        let plot = |pixel: IVec2, values: Attributes| {
            let ([key, row, u, v], Some(place)) = (values, self.image.place(pixel)) else { return };
            let (index, is_hole) = match ink {
                Ink::Flat(index) => (index, false),
                Ink::Texture(SkinFrame { texture, indices, .. }) => {
                    let u = u as usize;
                    let v = v as usize;
                    (indices[v * texture.base().width() + u], texture.base().row(v)[u][3] < 128)
                }
            };
            let index = shades.map_or(index, |table| table[row as usize * 256 + usize::from(index)]);
            let fate = match () {
                () if is_hole => FragmentResult::FailedAlphaTest,
                () if scene.style.tests_height && self.image.dots[place].key > key & key_mask => {
                    FragmentResult::FailedDepthTest
                }
                () => FragmentResult::Drawn,
            };
            let visit = Visit {
                face,
                pixel,
                scale: self.image.scale,
                height: (key >> height_shift) - ground,
                texel: [u, v],
                index,
                fate,
            };
            let fragment = self.records.as_mut().and_then(|records| records.add(scene.style, visit));
            if fate == FragmentResult::Drawn {
                let index = Some(index).filter(|&index| index != CLEAR_INDEX || !clears);
                self.image.dots[place] = Dot { index, key: key & key_mask, fragment };
            }
        };
        let work = fill(outline, plot);
        self.work = limits::GAME_PICTURE_WORK.check(self.work + work)?;
        Ok(())
    }

    fn shadow(&mut self) -> Result<Vec<bool>> {
        let scene = self.scene;
        let dots = &self.image.dots;
        let mut shadow = vec![false; dots.len()];
        match scene.style.shadow {
            None => {}
            // The extent leaves that much room on the right, so no row runs into the next.
            Some(Shadow::Outline) => {
                shadow
                    .iter_mut()
                    .skip(SHADOW_SHIFT as usize)
                    .zip(dots)
                    .for_each(|(dark, dot)| *dark = dot.index.is_some());
            }
            Some(Shadow::Sheared) => {
                for piece in scene.casters() {
                    let own = &scene.stance.unit.object.pieces[piece];
                    let points = &scene.vertices[piece];
                    let outline = |primitive: &Primitive| {
                        let corner = |&corner: &u16| Corner {
                            pixel: Scene::shadow_pixel(points[usize::from(corner)]),
                            values: [0; 4],
                        };
                        Vec::from_iter(primitive.corners.iter().map(corner))
                    };
                    for (_, primitive) in
                        own.primitives.iter().enumerate().filter(|&(index, _)| Some(index) != own.selection())
                    {
                        let darken =
                            |pixel, _| self.image.place(pixel).into_iter().for_each(|place| shadow[place] = true);
                        self.work = limits::GAME_PICTURE_WORK.check(self.work + fill(&outline(primitive), darken))?;
                    }
                }
            }
        }
        Ok(shadow)
    }

    fn finish(self, shadow: &[bool], canvas: &NativeTarget<'_>) -> Result<NativeFrame> {
        let sides = canvas.rect.max - canvas.rect.min;
        let palette = &self.scene.style.palette.colours;
        let size = Size::new(sides.x as usize, sides.y as usize)?;
        let mut frame = Frame::from_colour(size, self.image.colours(palette, shadow, canvas.background));
        frame.indexed = self.image.indexed(palette, shadow, canvas.background);
        let Some(Records { fragments, .. }) = self.records else {
            return Ok(NativeFrame { frame, fragments: Vec::new() });
        };
        let last = || self.image.dots.iter().map(|dot| dot.fragment.map(|number| &fragments[number].fragment));
        frame.faces = last().map(|fragment| fragment.map(|fragment| fragment.face)).collect();
        frame.depth = last().map(|fragment| fragment.map_or(0.0, |fragment| fragment.depth)).collect();
        Ok(NativeFrame { frame, fragments })
    }
}
