//! Writes the particle and ribbon emitters of M2 models. Each field is put at its offset in the record.

use glam::{Vec2, Vec3};

use super::m2::{Keys, Model, array, constant, list};
use super::wmo::{floats, halves, words};

pub const UNLIT: u32 = 0x1;
pub const RIDES_BONE: u32 = 0x10;
pub const FLAT: u32 = 0x1000;
pub const BURSTS: u32 = 0x8000;
pub const TAIL: u32 = 0x4_0000;
pub const THREE_TEXTURES: u32 = 0x1000_0000;

pub const SPHERE: u8 = 2;
pub const SPLINE: u8 = 3;

#[derive(Clone)]
pub struct Emitter {
    /// The flags of version 264. A head is drawn unless there is a tail.
    pub flags: u32,
    pub position: Vec3,
    pub bone: u16,
    pub textures: Vec<&'static str>,
    pub blend: u8,
    pub shape: u8,
    /// The numbers of rows and of columns.
    pub cells: [u16; 2],
    pub speed: f32,
    pub vertical_range: f32,
    pub horizontal_range: f32,
    /// The bits of a float, or of a packed vector.
    pub gravity: u32,
    pub life: f32,
    pub rate: Keys<f32>,
    pub length: f32,
    pub width: f32,
    pub z_source: f32,
    /// The colour and the half size at birth, at half the life span, and at death.
    pub colours: [[u8; 4]; 3],
    pub sizes: [f32; 3],
    /// The first and the last cell, which it plays once.
    pub cell_range: [u16; 2],
    pub tail_seconds: f32,
    pub drag: f32,
    pub spin: f32,
    pub spline: Vec<Vec3>,
    pub is_emitting: Keys<u8>,
}

impl Emitter {
    /// Returns an emitter of ten white particles a second, which rise at 10 for a second.
    pub fn of(texture: &'static str) -> Self {
        Self {
            flags: UNLIT,
            position: Vec3::ZERO,
            bone: 0,
            textures: vec![texture],
            blend: 2,
            shape: 1,
            cells: [1, 1],
            speed: 10.,
            vertical_range: 0.,
            horizontal_range: 0.,
            gravity: 0,
            life: 1.,
            rate: constant(10.),
            length: 0.,
            width: 0.,
            z_source: 0.,
            colours: [[255; 4]; 3],
            sizes: [1.; 3],
            cell_range: [0, 0],
            tail_seconds: 0.,
            drag: 0.,
            spin: 0.,
            spline: Vec::new(),
            is_emitting: Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Ribbon {
    pub bone: u16,
    pub position: Vec3,
    pub texture: &'static str,
    pub blend: u16,
    pub colour: Keys<Vec3>,
    pub above: f32,
    pub below: f32,
    pub edges_per_second: f32,
    pub life: f32,
    pub gravity: f32,
}

fn record(size: usize, fields: Vec<(usize, Vec<u8>)>) -> Vec<u8> {
    let mut record = vec![0; size];
    for (offset, bytes) in fields {
        record[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    record
}

/// Writes the keys of a curve over a particle's life, evenly spaced, and returns its header.
fn life_curve(file: &mut Vec<u8>, values: Vec<Vec<u8>>) -> Vec<u8> {
    let times = (0..values.len()).map(|key| halves(&[(32767 * key / (values.len() - 1)) as u16])).collect();
    [list(file, times), list(file, values)].concat()
}

impl Model {
    fn by_version(&self, [old, new]: [usize; 2]) -> usize {
        if self.is_old() { old } else { new }
    }

    /// Returns the record of a particle emitter whose textures are in the model's list from `first_texture` on.
    pub(super) fn emitter(
        &self,
        file: &mut Vec<u8>,
        anims: &mut [Vec<u8>],
        emitter: &Emitter,
        first_texture: u16,
    ) -> Vec<u8> {
        let has_tail = emitter.flags & TAIL != 0;
        let flags =
            if self.is_old() { emitter.flags & !TAIL } else { emitter.flags | if has_tail { 0 } else { 0x2_0000 } };
        let textures = (0..emitter.textures.len() as u16).map(|index| (first_texture + index) << (5 * index)).sum();
        let shape = if self.version < 262 { [0, emitter.shape] } else { [emitter.shape, 0] };
        let mut fields = vec![
            (0x04, words(&[flags])),
            (0x08, floats(&emitter.position.to_array())),
            (0x14, halves(&[emitter.bone, textures])),
            (0x28, vec![emitter.blend, shape[0], shape[1]]),
            (0x2C, if self.is_old() { halves(&[has_tail.into()]) } else { vec![32, 64] }),
            (0x30, halves(&emitter.cells)),
        ];
        let scalars = [
            ([0x34, 0x34], constant(emitter.speed)),
            ([0x50, 0x48], Vec::new()),
            ([0x6C, 0x5C], constant(emitter.vertical_range)),
            ([0x88, 0x70], constant(emitter.horizontal_range)),
            ([0xC0, 0x98], constant(emitter.life)),
            ([0xDC, 0xB0], emitter.rate.clone()),
            ([0xF8, 0xC8], constant(emitter.length)),
            ([0x114, 0xDC], constant(emitter.width)),
            ([0x130, 0xF0], constant(emitter.z_source)),
        ];
        for (offsets, keys) in scalars {
            fields.push((self.by_version(offsets), self.track(file, anims, &keys, |value| floats(&[value]))));
        }
        let others = [
            ([0xA4, 0x84], self.track(file, anims, &constant(emitter.gravity), |bits| words(&[bits]))),
            ([0x17C, 0x15C], floats(&[emitter.tail_seconds, 0., 1., 0., 0., 0., emitter.drag])),
            ([0x198, 0x180], floats(&[emitter.spin])),
            ([0x1D4, 0x1C0], list(file, emitter.spline.iter().map(|point| floats(&point.to_array())).collect())),
            ([0x1DC, 0x1C8], self.track(file, anims, &emitter.is_emitting, |flag| vec![flag])),
        ];
        fields.extend(others.map(|(offsets, bytes)| (self.by_version(offsets), bytes)));

        let [first, last] = emitter.cell_range;
        if self.is_old() {
            let middle = first.midpoint(last);
            fields.extend([
                (0x14C, floats(&[0.5])),
                (0x150, emitter.colours.map(|[r, g, b, a]| [b, g, r, a]).concat()),
                (0x15C, floats(&emitter.sizes)),
                (0x168, halves(&[first, middle, 1, last.min(middle + 1), last, 1])),
            ]);
        } else {
            let colours = emitter.colours.map(|[r, g, b, _]| floats(&[r, g, b].map(f32::from)));
            let alphas = emitter.colours.map(|[.., alpha]| halves(&[(u32::from(alpha) * 32767 / 255) as u16]));
            fields.extend([
                (0x104, life_curve(file, colours.into())),
                (0x114, life_curve(file, alphas.into())),
                (0x124, life_curve(file, emitter.sizes.map(|size| floats(&Vec2::splat(size).to_array())).into())),
                (0x13C, life_curve(file, vec![halves(&[first]), halves(&[last + u16::from(last > first)])])),
            ]);
        }
        record(if self.version >= 272 { 492 } else { self.by_version([504, 476]) }, fields)
    }

    /// Returns the record of a ribbon emitter that has these indices of a texture and a material.
    pub(super) fn ribbon(
        &self,
        file: &mut Vec<u8>,
        anims: &mut [Vec<u8>],
        ribbon: &Ribbon,
        indices: [u16; 2],
    ) -> Vec<u8> {
        let mut scalar = |keys: Keys<f32>| self.track(file, anims, &keys, |value| floats(&[value]));
        let [empty, above, below] = [Vec::new(), constant(ribbon.above), constant(ribbon.below)].map(&mut scalar);
        let fields = [
            ([0x04, 0x04], [words(&[ribbon.bone.into()]), floats(&ribbon.position.to_array())].concat()),
            ([0x14, 0x14], indices.map(|index| array(file, 1, &halves(&[index]))).concat()),
            ([0x24, 0x24], self.track(file, anims, &ribbon.colour, |colour| floats(&colour.to_array()))),
            ([0x40, 0x38], empty.clone()),
            ([0x5C, 0x4C], above),
            ([0x78, 0x60], below),
            ([0x94, 0x74], [floats(&[ribbon.edges_per_second, ribbon.life, ribbon.gravity]), halves(&[1, 1])].concat()),
            ([0xA4, 0x84], empty.repeat(2)),
        ];
        record(self.by_version([220, 176]), fields.map(|(offsets, bytes)| (self.by_version(offsets), bytes)).into())
    }
}

/// Returns the files of a model with each shape of emitter, most flags, and a ribbon.
pub fn every_kind(version: u32) -> super::Files {
    let plain =
        Emitter { length: 0.2, width: 0.9, vertical_range: 1., drag: 1., cells: [2, 2], ..Emitter::of("Spot.blp") };
    let emitters = vec![
        Emitter { flags: 0x80_6244 | TAIL, tail_seconds: 0.1, ..plain.clone() },
        Emitter { flags: 0x9_01A0 | BURSTS | FLAT | RIDES_BONE, shape: SPHERE, ..plain.clone() },
        Emitter {
            flags: THREE_TEXTURES,
            textures: vec!["Ramp.blp"; 3],
            shape: SPLINE,
            spline: Vec3::AXES.repeat(3),
            ..plain
        },
    ];
    let ribbon = Ribbon { texture: "Ramp.blp", above: 1., edges_per_second: 9., gravity: 1., ..Ribbon::default() };
    Model { version, emitters, ribbons: vec![ribbon], ..Model::still(Vec::new()) }.files("a")
}
