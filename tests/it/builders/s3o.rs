//! Writes S3O files, Spring's archives, and one tiny model for each S3O rule.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

use super::cob::{Y, hide, move_to};
use super::ta::{self, tga};
use super::ta_rules::{is_middle, letter_f};
use super::ta_units::cob;
use super::{Files, casc};

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub name: String,
    pub offset: [f32; 3],
    pub vertices: Vec<Vertex>,
    pub primitive_type: u32,
    pub indices: Vec<u32>,
    pub children: Vec<Piece>,
}

pub const STRIPS: u32 = 1;
pub const QUADS: u32 = 2;

impl Piece {
    /// Returns a square in the plane z = 0 that faces +z, and shows its whole texture upright.
    pub fn square(name: &str, [x, y]: [f32; 2], side: f32) -> Self {
        let corner =
            |[u, v]: [f32; 2]| Vertex { position: [side * u, side * (1. - v), 0.], normal: [0., 0., 1.], uv: [u, v] };
        let vertices = [[0., 1.], [1., 1.], [1., 0.], [0., 0.]].map(corner).into();
        Self { name: name.to_owned(), offset: [x, y, 0.], vertices, indices: vec![0, 1, 2, 0, 2, 3], ..Self::default() }
    }

    pub fn child(mut self, child: Piece) -> Self {
        self.children.push(child);
        self
    }

    pub fn indexed(self, primitive_type: u32, indices: &[u32]) -> Self {
        Self { primitive_type, indices: indices.into(), ..self }
    }

    pub fn map_vertices(mut self, change: impl Fn(Vertex) -> Vertex) -> Self {
        self.vertices = self.vertices.into_iter().map(change).collect();
        self
    }

    /// Returns a file with this piece as its root.
    pub fn bytes(&self, textures: [&str; 2]) -> Vec<u8> {
        let mut file = [b"Spring unit\0".as_slice(), &[0; 40]].concat();
        let root = self.write(&mut file);
        let names = textures.map(|name| if name.is_empty() { 0 } else { append_name(&mut file, name) });
        file[36..52].copy_from_slice(&words(&[root, 0, names[0], names[1]]));
        file
    }

    fn write(&self, file: &mut Vec<u8>) -> u32 {
        let children = Vec::from_iter(self.children.iter().map(|child| child.write(file)));
        let floats =
            self.vertices.iter().flat_map(|vertex| [&vertex.position[..], &vertex.normal, &vertex.uv].concat());
        let vertices = Vec::from_iter(floats.map(f32::to_bits));
        // As in real files, the offset of an empty list leads nowhere.
        let mut list = |items: &[u32]| if items.is_empty() { 1 << 30 } else { append(file, &words(items)) };
        let [children_at, vertices_at, indices_at] = [&children, &vertices, &self.indices].map(|items| list(items));
        let name = append_name(file, &self.name);
        let lists = [name, children.len() as u32, children_at, self.vertices.len() as u32, vertices_at, 0];
        let indices = [self.primitive_type, self.indices.len() as u32, indices_at, 0];
        append(file, &words(&[&lists[..], &indices, &self.offset.map(f32::to_bits)].concat()))
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn append(file: &mut Vec<u8>, bytes: &[u8]) -> u32 {
    file.extend(bytes);
    (file.len() - bytes.len()) as u32
}

fn append_name(file: &mut Vec<u8>, name: &str) -> u32 {
    append(file, format!("{name}\0").as_bytes())
}

/// Returns an uncompressed DDS, with row 0 first.
pub fn dds(side: usize, texel_at: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let format = [32, 0x41, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000];
    let header = [&[124, 0x1007, side as u32, side as u32, 0, 0, 1][..], &[0; 11], &format, &[0; 5]].concat();
    let texels = (0..side * side).flat_map(|i| texel_at(i % side, i / side));
    [b"DDS ".into(), words(&header), texels.collect()].concat()
}

/// Returns a ZIP archive, whose members are deflated and stored in turn.
pub fn sdz(files: &Files) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut directory = Vec::new();
    for (index, (name, content)) in files.iter().enumerate() {
        let mut deflated = DeflateEncoder::new(Vec::new(), Compression::default());
        deflated.write_all(content).unwrap();
        let is_deflated = index % 2 == 0;
        let packed = if is_deflated { deflated.finish().unwrap() } else { content.clone() };
        let sizes = [crc(content), packed.len() as u32, content.len() as u32, name.len() as u32];
        let shared = [&[20, 0, 0, 0, if is_deflated { 8 } else { 0 }, 0, 0, 0, 33, 0], &words(&sizes)[..]].concat();
        let offset = append(&mut bytes, &[b"PK\x03\x04", &shared[..], name.as_bytes(), &packed].concat());
        directory.extend([b"PK\x01\x02\x14\0", &shared[..], &[0; 10], &words(&[offset]), name.as_bytes()].concat());
    }
    let end = [0, files.len() as u32 * 0x1_0001, directory.len() as u32, bytes.len() as u32];
    [&bytes[..], &directory, b"PK\x05\x06", &words(&end), &[0, 0]].concat()
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Returns the list of a package, before it is compressed.
pub fn package_list(files: &Files) -> Vec<u8> {
    let record = |(name, content): &(String, Vec<u8>)| {
        let numbers = [crc(content), content.len() as u32].map(u32::to_be_bytes).concat();
        [&[name.len() as u8], name.to_lowercase().as_bytes(), &casc::md5(content), &numbers].concat()
    };
    files.iter().flat_map(record).collect()
}

/// Returns `packages/game.sdp`, followed by its files in the pool.
pub fn sdp(files: &Files) -> Files {
    let in_pool = |(_, content): &(String, Vec<u8>)| {
        let hex = casc::hex(&casc::md5(content));
        (format!("pool/{}/{}.gz", &hex[..2], &hex[2..]), gzip(content))
    };
    [("packages/game.sdp".to_owned(), gzip(&package_list(files)))]
        .into_iter()
        .chain(files.iter().map(in_pool))
        .collect()
}

const LETTER: &str = "letter.tga";

pub fn textures() -> Files {
    let letter = |x, y| {
        let [r, g, b] = ta::colour(letter_f(x, y));
        [r, g, b, 0]
    };
    let middle = |inside: [u8; 4]| tga(16, |x, y| if is_middle(x, y) { inside } else { [0, 0, 0, 255] });
    let textures = [
        (LETTER, tga(16, letter)),
        ("letter.dds", dds(16, |x, y| letter(x, 15 - y))),
        ("sand.tga", tga(1, |_, _| [220, 190, 130, 0])),
        (
            "team.tga",
            tga(16, |x, y| if is_middle(x, y) { [90, 90, 90, 36 * (x as u8 - 4)] } else { [220, 190, 130, 0] }),
        ),
        ("glow.tga", middle([200, 0, 0, 255])),
        ("mirror.tga", middle([0, 255, 0, 255])),
        ("hole.tga", middle([0, 0, 0, 100])),
    ];
    textures.map(|(name, bytes)| (format!("unittextures/{name}"), bytes)).into()
}

/// Returns a game with a model for each rule, named after it.
pub fn game() -> Files {
    let tile = |name, x, y| Piece::square(name, [x, y], 16.);
    let base = || tile("base", 0., 0.);
    let large = || Piece::square("base", [0.; 2], 32.);
    let with_normal = |piece: Piece, normal| piece.map_vertices(|vertex| Vertex { normal, ..vertex });
    let bulging = |vertex: Vertex| Vertex { normal: [2. * vertex.uv[0] - 1., 1. - 2. * vertex.uv[1], 0.3], ..vertex };
    let tiled = |vertex: Vertex| Vertex { uv: vertex.uv.map(|value| 2. * value), ..vertex };
    let back = tile("back", 18., 0.).indexed(0, &[2, 1, 0, 3, 2, 0]);
    let lettered = [
        ("s3o-right-handed", base().child(Piece::square("left", [18., 0.], 8.))),
        ("s3o-front-faces", base().child(back).child(tile("front", 18., 18.))),
        ("s3o-root-offset", tile("base", 18., 18.)),
        ("s3o-quads", large().indexed(QUADS, &[0, 1, 2, 3])),
        ("s3o-strips", large().indexed(STRIPS, &[0, 1, 3, 2])),
        (
            "s3o-zero-normals",
            base()
                .child(with_normal(tile("zero", 18., 0.), [0.; 3]))
                .child(with_normal(tile("nan", 0., 18.), [f32::NAN; 3])),
        ),
        ("s3o-repeat", large().map_vertices(tiled)),
        ("lua-units", base().child(tile("door", 18., 0.)).child(tile("flare", 0., 18.))),
    ];
    let others = [
        ("s3o-pixel-light", large().map_vertices(bulging).bytes(["sand.tga", ""])),
        ("s3o-team-colour", large().bytes(["team.tga", "s"])),
        ("s3o-glow", large().bytes([LETTER, "glow.tga"])),
        ("s3o-reflectivity", with_normal(large(), [1., -1., 0.]).bytes(["sand.tga", "mirror.tga"])),
        ("s3o-cut-outs", large().bytes([LETTER, "hole.tga"])),
        ("s3o-flipped-dds", large().bytes(["letter.dds", ""])),
        ("s3o-missing-texture", large().bytes(["absent.tga", ""])),
    ];
    let models = lettered.map(|(name, piece)| (name, piece.bytes([LETTER, ""]))).into_iter().chain(others);
    let definition = "return {\n  gate = { objectName = 'lua-units.s3o', activateWhenBuilt = true },\n}\n";
    let unit = [
        ("units/buildings/gate.lua".to_owned(), definition.into()),
        cob("gate", &[], &[("Create", hide("flare")), ("Activate", move_to("door", Y, 18., 9.))]),
    ];
    models.map(|(name, bytes)| (format!("objects3d/{name}.s3o"), bytes)).chain(unit).chain(textures()).collect()
}
