//! Writes 3DO, GAF and PAL files without checking them, so that a test can make a broken one.

pub type Point = [f32; 3];

#[derive(Clone, Default)]
pub struct Face {
    pub indices: Vec<u16>,
    pub texture: Option<String>,
    pub colour: u32,
    pub flags: u32,
}

impl Face {
    pub fn textured(name: &str) -> Self {
        Self { texture: Some(name.to_owned()), ..Self::default() }
    }

    pub fn coloured(index: u8) -> Self {
        Self { colour: index.into(), flags: 1, ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub struct Piece {
    pub name: String,
    pub offset: Point,
    pub selection: Option<i32>,
    pub vertices: Vec<Point>,
    pub faces: Vec<Face>,
    pub children: Vec<Piece>,
}

impl Piece {
    pub fn new(name: &str, offset: Point) -> Self {
        Self { name: name.to_owned(), offset, ..Self::default() }
    }

    /// Adds a face whose positions run clockwise from outside. Equal positions share a vertex.
    pub fn face(mut self, positions: &[Point], mut face: Face) -> Self {
        for position in positions {
            let index = self.vertices.iter().position(|known| known == position).unwrap_or_else(|| {
                self.vertices.push(*position);
                self.vertices.len() - 1
            });
            face.indices.push(index as u16);
        }
        self.faces.push(face);
        self
    }

    /// Adds a face in the plane z = 0. It faces the front if its positions run clockwise.
    pub fn flat(self, positions: &[[f32; 2]], face: Face) -> Self {
        self.face(&positions.iter().map(|&[x, y]| [x, y, 0.0]).collect::<Vec<_>>(), face)
    }

    /// Adds a square of side 16 in the plane z = 0, with its bottom left corner at `(x, y)`.
    pub fn tile(self, x: f32, y: f32, face: Face) -> Self {
        self.flat(&[[x, y + 16.0], [x + 16.0, y + 16.0], [x + 16.0, y], [x, y]], face)
    }

    /// Makes the face that was added last the selection plate.
    pub fn selected(mut self) -> Self {
        self.selection = Some(self.faces.len() as i32 - 1);
        self
    }

    pub fn child(mut self, child: Piece) -> Self {
        self.children.push(child);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        object(std::slice::from_ref(self))
    }
}

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Appends bytes and returns their offset.
fn append(file: &mut Vec<u8>, bytes: &[u8]) -> i32 {
    file.extend(bytes);
    (file.len() - bytes.len()) as i32
}

/// Returns a 3DO file whose root is the first piece. The others are its siblings.
pub fn object(pieces: &[Piece]) -> Vec<u8> {
    let mut file = Vec::new();
    write_pieces(&mut file, pieces);
    file
}

/// Writes a piece with its children and its later siblings, and returns its offset, or 0 if there is none.
fn write_pieces(file: &mut Vec<u8>, pieces: &[Piece]) -> i32 {
    let Some((piece, siblings)) = pieces.split_first() else { return 0 };
    let fixed = |point: Point| point.map(|value| (value * 65536.0).round() as i32);
    let start = append(file, &[0; 52]);
    let name = append(file, format!("{}\0", piece.name).as_bytes());
    let vertices = append(file, &words(&piece.vertices.iter().copied().flat_map(fixed).collect::<Vec<_>>()));
    let mut records = Vec::new();
    for face in &piece.faces {
        let indices = append(file, &face.indices.iter().flat_map(|index| index.to_le_bytes()).collect::<Vec<_>>());
        let texture = face.texture.as_ref().map_or(0, |name| append(file, format!("{name}\0").as_bytes()));
        records.extend([face.colour as i32, face.indices.len() as i32, 0, indices, texture, 0, 0, face.flags as i32]);
    }
    let faces = append(file, &words(&records));
    let child = write_pieces(file, &piece.children);
    let sibling = write_pieces(file, siblings);
    let [x, y, z] = fixed(piece.offset);
    let vertex_count = piece.vertices.len() as i32;
    let face_count = piece.faces.len() as i32;
    let header =
        [1, vertex_count, face_count, piece.selection.unwrap_or(-1), x, y, z, name, 0, vertices, faces, sibling, child];
    file[start as usize..][..52].copy_from_slice(&words(&header));
    start
}

/// A square of palette indices.
#[derive(Clone)]
pub struct Sprite {
    pub side: usize,
    pub indices: Vec<u8>,
}

impl Sprite {
    pub fn new(side: usize, index_at: impl Fn(usize, usize) -> u8) -> Self {
        Self { side, indices: (0..side * side).map(|i| index_at(i % side, i / side)).collect() }
    }
}

pub const TRANSPARENT_INDEX: u8 = 9;

pub fn gaf(entries: &[(&str, Vec<Sprite>)]) -> Vec<u8> {
    let mut file = words(&[0x10100, entries.len() as i32, 0]);
    file.resize(12 + 4 * entries.len(), 0);
    for (i, (name, frames)) in entries.iter().enumerate() {
        let mut entry = words(&[frames.len() as i32 | 1 << 16, 0]);
        entry.extend(name.bytes().chain(std::iter::repeat(0)).take(32));
        for frame in frames {
            let pixels = append(&mut file, &frame.indices);
            let side = frame.side as i32;
            let header = append(&mut file, &words(&[side | side << 16, 0, TRANSPARENT_INDEX.into(), 0, pixels, 0]));
            entry.extend(words(&[header, 10]));
        }
        let start = append(&mut file, &entry);
        file[12 + 4 * i..][..4].copy_from_slice(&start.to_le_bytes());
    }
    file
}

// These are the first indices of some ramps of the palette. Each has 16 shades, from light to dark.
pub const STEEL: u8 = 0x10;
pub const SAND: u8 = 0x20;
pub const BLUE: u8 = 0x30;
pub const RED: u8 = 0x40;
pub const WHITE: u8 = 0x50;
pub const GREEN: u8 = 0x60;
pub const AMBER: u8 = 0xD0;
pub const CYAN: u8 = 0xE0;

/// Returns the first index of a player's ramp. The ten ramps are consecutive.
pub fn team_ramp(player: usize) -> u8 {
    BLUE + 16 * player as u8
}

/// Returns a colour of the test palette.
pub fn colour(index: u8) -> [u8; 3] {
    const LIGHTEST: [u32; 16] = [
        0xe090d0, 0xc8d2dc, 0xf4e2b8, 0x3c78ff, 0xff4030, 0xffffff, 0x40d040, 0x2038b0, 0xb070e0, 0xfff030, 0x505050,
        0xa8dcf0, 0xd0c898, 0xffc828, 0x70ffff, 0x90ffb0,
    ];
    let [_, r, g, b] = LIGHTEST[usize::from(index >> 4)].to_be_bytes();
    [r, g, b].map(|channel| (u32::from(channel) * (17 - u32::from(index & 15)) / 17) as u8)
}

pub fn palette() -> Vec<u8> {
    (0..=255).map(colour).flat_map(|[r, g, b]| [r, g, b, 0]).collect()
}

/// Returns an uncompressed 32-bit TGA, bottom row first.
pub fn tga(side: usize, texel_at: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, side as u8, 0, side as u8, 0, 32, 8];
    let texels = (0..side * side).map(|i| texel_at(i % side, side - 1 - i / side));
    header.into_iter().chain(texels.flat_map(|[r, g, b, a]| [b, g, r, a])).collect()
}
