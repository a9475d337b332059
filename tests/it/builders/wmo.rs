//! Writes WMO buildings and BLP2 textures.

use glam::{IVec3, Quat, Vec2, Vec3};

use super::Files;

pub const EXTERIOR: u32 = 0x8;
pub const INTERIOR: u32 = 0x2000;

pub fn words(values: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

pub fn halves(values: &[u16]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

pub fn chunk(tag: &str, body: &[u8]) -> Vec<u8> {
    [tag.bytes().rev().collect(), words(&[body.len() as u32]), body.to_vec()].concat()
}

fn bgra([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    [b, g, r, a]
}

/// Returns an uncompressed BLP2 texture with all its mip levels.
pub fn blp(side: u32, texel_at: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut table = [0; 32];
    let mut data = Vec::new();
    for level in 0..=side.ilog2() {
        table[level as usize] = 148 + data.len() as u32;
        let step = 1 << level;
        let across = side >> level;
        for (x, y) in (0..across * across).map(|i| (i % across * step, i / across * step)) {
            let sum = |channel: usize| {
                (0..step * step).map(|i| u32::from(texel_at(x + i % step, y + i / step)[channel])).sum::<u32>()
            };
            data.extend(bgra(std::array::from_fn(|channel| (sum(channel) / (step * step)) as u8)));
        }
    }
    [b"BLP2".to_vec(), words(&[1, 0x0102_0803, side, side]), words(&table), data].concat()
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub colour: [u8; 4],
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u16; 3]>,
}

impl Mesh {
    /// Adds a quad that faces along `u x v` and shows a whole texture upright.
    pub fn quad(mut self, origin: Vec3, u: Vec3, v: Vec3) -> Self {
        let first = self.vertices.len() as u16;
        let normal = u.cross(v).normalize();
        let vertex = |(s, t): (f32, f32)| Vertex {
            position: origin + u * s + v * t,
            normal,
            uv: Vec2::new(s, 1.0 - t),
            colour: [255, 255, 255, 0],
        };
        self.vertices.extend([(0., 0.), (1., 0.), (1., 1.), (0., 1.)].map(vertex));
        self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|index| first + index)));
        self
    }

    /// Returns a square of side 16 that faces the front.
    pub fn tile(y: f32, z: f32) -> Self {
        Self::default().quad(Vec3::new(0., y, z), Vec3::Y * 16., Vec3::Z * 16.)
    }

    pub fn cuboid(self, min: [f32; 3], max: [f32; 3]) -> Self {
        let min = Vec3::from(min);
        let max = Vec3::from(max);
        (0..3).fold(self, |mesh, axis| {
            let u = Vec3::AXES[(axis + 1) % 3] * (max - min);
            let v = Vec3::AXES[(axis + 2) % 3] * (max - min);
            mesh.quad(min, v, u).quad(max, -u, -v)
        })
    }

    /// Adds a surface of revolution about z. Each point of `outline` is a radius and a height.
    pub fn lathe(mut self, outline: &[[f32; 2]]) -> Self {
        const SIDES: u16 = 12;
        let first = self.vertices.len() as u16;
        for (ring, &[radius, z]) in outline.iter().enumerate() {
            let along =
                Vec2::from(outline[(ring + 1).min(outline.len() - 1)]) - Vec2::from(outline[ring.saturating_sub(1)]);
            for side in 0..=SIDES {
                let u = f32::from(side) / f32::from(SIDES);
                let out = Vec2::from_angle(f32::from(side % SIDES) / f32::from(SIDES) * std::f32::consts::TAU);
                let uv = Vec2::new(u, 1.0 - ring as f32 / (outline.len() - 1) as f32);
                self.vertices.push(Vertex {
                    position: (out * radius).extend(z),
                    normal: (out * along.y).extend(-along.x).normalize(),
                    uv,
                    colour: [255, 255, 255, 0],
                });
                let here = self.vertices.len() as u16 - 1;
                let below = (self.vertices.len() as u16 - 1).wrapping_sub(SIDES + 1);
                if side > 0 && here > first + SIDES {
                    self.triangles.extend([[below - 1, below, here], [below - 1, here, here - 1]]);
                }
            }
        }
        self
    }

    /// Returns inward-facing walls around those cells from `min` to `max` that satisfy `is_inside`.
    ///
    /// `is_wanted` decides on each wall, given the cell beyond it and the step to that cell.
    pub fn cell_walls(
        min: IVec3,
        max: IVec3,
        is_inside: impl Fn(IVec3) -> bool,
        is_wanted: impl Fn(IVec3, IVec3) -> bool,
    ) -> Self {
        let cells = (min.x..max.x)
            .flat_map(|x| (min.y..max.y).flat_map(move |y| (min.z..max.z).map(move |z| IVec3::new(x, y, z))));
        let mut mesh = Self::default();
        for cell in cells.filter(|&cell| is_inside(cell)) {
            for axis in 0..3 {
                let u = Vec3::AXES[(axis + 1) % 3];
                let v = Vec3::AXES[(axis + 2) % 3];
                let step = IVec3::AXES[axis];
                if is_wanted(cell - step, -step) {
                    mesh = mesh.quad(cell.as_vec3(), u, v);
                }
                if is_wanted(cell + step, step) {
                    mesh = mesh.quad(cell.as_vec3() + Vec3::AXES[axis], v, u);
                }
            }
        }
        mesh
    }

    pub fn map_vertices(mut self, change: impl Fn(&mut Vertex)) -> Self {
        for vertex in &mut self.vertices {
            change(vertex);
        }
        self
    }

    pub fn with_colour(self, colour: [u8; 4]) -> Self {
        self.map_vertices(|vertex| vertex.colour = colour)
    }

    /// Projects the texture along the nearest axis, repeating it every `size` units.
    pub fn tiled(self, size: f32) -> Self {
        self.map_vertices(|vertex| {
            let point = vertex.position / size;
            let normal = vertex.normal.abs();
            vertex.uv = if normal.z > 0.99 {
                point.truncate()
            } else {
                Vec2::new(if normal.x > normal.y { point.y } else { point.x }, -point.z)
            };
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Material {
    pub flags: u32,
    pub shader: u32,
    pub blend: u32,
    pub textures: [&'static str; 2],
    /// The third to fifth textures, of shader 23.
    pub layers: [&'static str; 3],
    pub glow: [u8; 4],
}

impl Material {
    pub fn of(texture: &'static str) -> Self {
        Self { textures: [texture, ""], ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub struct Group {
    pub name: &'static str,
    pub flags: u32,
    /// The transition, interior and exterior batches, each with the index of its material.
    pub batches: [Vec<(u8, Mesh)>; 3],
    pub collision: Mesh,
    pub doodads: Vec<u16>,
    pub liquid: Option<Liquid>,
    pub fog: u8,
    pub extra_chunks: Vec<u8>,
}

#[derive(Clone)]
pub struct Liquid {
    pub liquid_type: u32,
    /// The contents of the `MLIQ` chunk, as [`pool`] makes them.
    pub chunk: Vec<u8>,
}

impl Group {
    pub fn outside(batches: Vec<(u8, Mesh)>) -> Self {
        Self { flags: EXTERIOR, batches: [vec![], vec![], batches], ..Self::default() }
    }

    /// Returns an interior group with baked colours.
    pub fn inside(batches: Vec<(u8, Mesh)>) -> Self {
        Self { flags: INTERIOR | 0x4, batches: [vec![], batches, vec![]], ..Self::default() }
    }

    fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.batches.iter().flatten().map(|(_, mesh)| mesh).chain([&self.collision])
    }

    fn bounds(&self) -> [Vec3; 2] {
        let points = || self.meshes().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position);
        [points().reduce(Vec3::min), points().reduce(Vec3::max)].map(Option::unwrap_or_default)
    }

    fn bytes(&self, portal_refs: std::ops::Range<usize>) -> Vec<u8> {
        let mut vertices = Vec::<Vertex>::new();
        let mut indices = Vec::new();
        let mut batches = Vec::new();
        let mut materials = self.batches.iter().flatten().map(|(material, _)| *material);
        for mesh in self.meshes() {
            let first = vertices.len() as u16;
            let count = 3 * mesh.triangles.len() as u16;
            vertices.extend(&mesh.vertices);
            if let Some(material) = materials.next() {
                batches.extend(
                    [
                        vec![0; 12],
                        words(&[indices.len() as u32]),
                        halves(&[count, first, (vertices.len() as u16).saturating_sub(1)]),
                        vec![0, material],
                    ]
                    .concat(),
                );
            }
            indices.extend(mesh.triangles.as_flattened().iter().map(|index| first + index));
        }
        let vertex_chunk =
            |tag, bytes: &dyn Fn(&Vertex) -> Vec<u8>| chunk(tag, &Vec::from_iter(vertices.iter().flat_map(bytes)));
        let [transition, interior, exterior] = self.batches.each_ref().map(|batches| batches.len() as u16);
        let liquid = self.liquid.as_ref();
        let has_blend_set = self.flags & 0x100_0000 != 0;
        let parts = [
            words(&[0, 0, self.flags]),
            bytemuck::cast_slice(&self.bounds()).to_vec(),
            halves(&[portal_refs.start as u16, portal_refs.len() as u16, transition, interior, exterior, 0]),
            words(&[self.fog.into(), liquid.map_or(15, |liquid| liquid.liquid_type), 0, 0, 0]),
            chunk("MOVI", &halves(&indices)),
            vertex_chunk("MOVT", &|vertex| floats(&vertex.position.to_array())),
            vertex_chunk("MONR", &|vertex| floats(&vertex.normal.to_array())),
            vertex_chunk("MOTV", &|vertex| floats(&vertex.uv.to_array())).repeat(1 + usize::from(has_blend_set)),
            chunk("MOBA", &batches),
            chunk("MODR", &halves(&self.doodads)),
            vertex_chunk("MOCV", &|vertex| bgra(vertex.colour).to_vec())
                .repeat(usize::from(self.flags & 0x4 != 0) + usize::from(has_blend_set)),
            liquid.map(|liquid| chunk("MLIQ", &liquid.chunk)).unwrap_or_default(),
            self.extra_chunks.clone(),
        ];
        [chunk("MVER", &words(&[17])), chunk("MOGP", &parts.concat())].concat()
    }
}

/// Returns the `MLIQ` chunk of a level liquid at full depth. Each row has a `~` for a wet tile.
pub fn pool(corner: Vec3, rows: &[&str]) -> Vec<u8> {
    let across = rows[0].len() as u32;
    let down = rows.len() as u32;
    let vertex = [vec![255, 0, 0, 0], floats(&[corner.z])].concat();
    let tiles = rows.concat().bytes().map(|tile| if tile == b'~' { 0 } else { 15 }).collect();
    [
        words(&[across + 1, down + 1, across, down]),
        floats(&corner.to_array()),
        vec![0; 2],
        vertex.repeat(((across + 1) * (down + 1)) as usize),
        tiles,
    ]
    .concat()
}

/// A rectangular portal. It faces along `u x v`, into the first of its groups.
#[derive(Clone, Copy)]
pub struct Portal {
    pub origin: Vec3,
    pub u: Vec3,
    pub v: Vec3,
    pub groups: [usize; 2],
}

#[derive(Clone, Copy)]
pub struct Doodad {
    pub model: &'static str,
    pub position: Vec3,
    pub degrees: f32,
    pub scale: f32,
    pub colour: [u8; 4],
}

#[derive(Clone, Default)]
pub struct Building {
    pub flags: u16,
    pub ambient: [u8; 4],
    pub materials: Vec<Material>,
    pub groups: Vec<Group>,
    pub portals: Vec<Portal>,
    /// The name and the doodads of each set. Doodad indices run through all the sets.
    pub sets: Vec<(&'static str, Vec<Doodad>)>,
    pub fogs: Vec<FogVolume>,
}

/// A sphere of fog around the origin.
#[derive(Clone, Copy)]
pub struct FogVolume {
    pub radius: f32,
    pub end: f32,
    pub colour: [u8; 4],
}

fn add_name(names: &mut Vec<u8>, name: &str) -> u32 {
    names.extend(name.bytes().chain([0]));
    (names.len() - name.len() - 1) as u32
}

impl Building {
    /// Returns the root file, followed by the group files.
    pub fn files(&self, stem: &str) -> Files {
        let mut textures = Vec::<u8>::new();
        let mut materials = Vec::<u8>::new();
        let mut names = Vec::<u8>::new();
        let mut group_infos = Vec::<u8>::new();
        let mut portal_refs = Vec::<u8>::new();
        let mut models = Vec::<u8>::new();
        let mut sets = Vec::<u8>::new();
        let mut doodads = Vec::<u8>::new();
        for &Material { flags, shader, blend, textures: paths, layers, glow } in &self.materials {
            let [first, second] = paths.map(|name| add_name(&mut textures, name));
            let layers = layers.map(|name| if name.is_empty() { 0 } else { add_name(&mut textures, name) });
            materials.extend(
                [
                    words(&[flags, shader, blend, first, u32::from_le_bytes(bgra(glow)), 0, second, 0, 0]),
                    words(&layers),
                    vec![0; 16],
                ]
                .concat(),
            );
        }
        let mut files = Files::new();
        for (index, group) in self.groups.iter().enumerate() {
            group_infos.extend(
                [
                    words(&[group.flags]),
                    bytemuck::cast_slice(&group.bounds()).to_vec(),
                    words(&[add_name(&mut names, group.name)]),
                ]
                .concat(),
            );
            let first = portal_refs.len() / 8;
            for (number, portal) in self.portals.iter().enumerate() {
                for side in (0..2).filter(|&side| portal.groups[side] == index) {
                    portal_refs.extend(halves(&[
                        number as u16,
                        portal.groups[1 - side] as u16,
                        [1, u16::MAX][side],
                        0,
                    ]));
                }
            }
            files.push((format!("{stem}_{index:03}.wmo"), group.bytes(first..portal_refs.len() / 8)));
        }
        for (name, members) in &self.sets {
            sets.extend(
                [format!("{name:\0<20}").into_bytes(), words(&[doodads.len() as u32 / 40, members.len() as u32, 0])]
                    .concat(),
            );
            for doodad in members {
                let known = models.windows(doodad.model.len()).position(|known| known == doodad.model.as_bytes());
                let model = known.map_or_else(|| add_name(&mut models, doodad.model), |at| at as u32);
                let rotation = Quat::from_rotation_z(doodad.degrees.to_radians());
                doodads.extend(
                    [
                        words(&[model]),
                        floats(&doodad.position.to_array()),
                        floats(&rotation.to_array()),
                        floats(&[doodad.scale]),
                        bgra(doodad.colour).to_vec(),
                    ]
                    .concat(),
                );
            }
        }
        let corners = |&Portal { origin, u, v, .. }: &Portal| [origin, origin + u, origin + u + v, origin + v];
        let plane = |(number, portal): (usize, &Portal)| {
            let normal = portal.u.cross(portal.v).normalize();
            [halves(&[4 * number as u16, 4]), floats(&normal.extend(-normal.dot(portal.origin)).to_array())].concat()
        };
        let fog = |&FogVolume { radius, end, colour }: &FogVolume| {
            [vec![0; 16], floats(&[radius, 2. * radius, end, 0.25]), bgra(colour).to_vec(), vec![0; 12]].concat()
        };
        let chunks = [
            ("MVER", words(&[17])),
            ("MOHD", [vec![0; 28], bgra(self.ambient).to_vec(), vec![0; 28], halves(&[self.flags, 0])].concat()),
            ("MOTX", textures),
            ("MOMT", materials),
            ("MOGN", names),
            ("MOGI", group_infos),
            ("MOPV", bytemuck::cast_slice(&Vec::from_iter(self.portals.iter().flat_map(corners))).to_vec()),
            ("MOPT", self.portals.iter().enumerate().flat_map(plane).collect()),
            ("MOPR", portal_refs),
            ("MODS", sets),
            ("MODN", models),
            ("MODD", doodads),
            ("MFOG", self.fogs.iter().flat_map(fog).collect()),
        ];
        files.insert(0, (format!("{stem}.wmo"), chunks.iter().flat_map(|(tag, body)| chunk(tag, body)).collect()));
        files
    }
}
