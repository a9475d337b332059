//! Builds Warcraft III models: blocks of MDL text, and one small MDX.

use super::png;

// The ids of the textures that `model` lists.
pub const LETTER: u8 = 0;
pub const RING: u8 = 1;
pub const TEAM: u8 = 2;
pub const GLOW: u8 = 3;
pub const FADE: u8 = 4;
pub const WHITE: u8 = 6;
pub const MISSING: u8 = 7;

pub fn textures() -> super::Files {
    let distance_squared = |x: u32, y: u32| (2 * x).abs_diff(31).pow(2) + (2 * y).abs_diff(31).pow(2);
    let letter = |x, y| match (x / 4, y / 4) {
        (2, 1..=6) | (3..=5, 1) | (3..=4, 3) => [20, 40, 120, 255],
        _ => [240, 200, 90, 255],
    };
    let ring = |x, y| [60, 190, 110, if (300..900).contains(&distance_squared(x, y)) { 255 } else { 0 }];
    let fade = |x, y| [230, 120, 40, 255u32.saturating_sub(distance_squared(x, y) / 4) as u8];
    let bumps = |x, _| if x / 4 % 2 == 0 { [40, 128, 220, 255] } else { [216, 128, 220, 255] };
    let files = [
        ("letter", png(32, 32, letter)),
        ("ring", png(32, 32, ring)),
        ("fade", png(32, 32, fade)),
        ("bumps", png(32, 32, bumps)),
    ];
    files.map(|(name, bytes)| (format!("{name}.png"), bytes)).into()
}

/// Returns a model with a one-second looping `Stand`, the test textures, and these materials and blocks.
pub fn model(materials: &[String], blocks: &[&str]) -> String {
    let image = |name: &str| format!("Image \"{name}.png\",");
    let replaceable = |id: u8| format!("Image \"\", ReplaceableId {id},");
    let bitmaps = [
        image("letter"),
        image("ring"),
        replaceable(1),
        replaceable(2),
        image("fade"),
        image("bumps"),
        replaceable(0),
        image("missing"),
    ];
    let bitmaps: String = bitmaps.iter().map(|bitmap| format!("\tBitmap {{ {bitmap} }}\n")).collect();
    let head = "Version { FormatVersion 800, }\nSequences 1 { Anim \"Stand\" { Interval { 1000, 2000 }, } }";
    let count = materials.len();
    let materials: String = materials.iter().map(|material| format!("\tMaterial {{ {material} }}\n")).collect();
    format!("{head}\nTextures 8 {{\n{bitmaps}}}\nMaterials {count} {{\n{materials}}}\n{}\n", blocks.join("\n"))
}

/// Returns a square that shows `letter.png`, unlit.
pub fn card() -> Vec<u8> {
    model(&[layer("None", LETTER, "Unshaded,")], &[&square([0.0; 3], 10.0, 0), &bone(0, "")]).into()
}

/// Returns a texture of one colour.
pub fn flat(colour: [u8; 3]) -> Vec<u8> {
    let [red, green, blue] = colour;
    png(4, 4, |_, _| [red, green, blue, 255])
}

pub fn layer(mode: &str, texture: u8, extra: &str) -> String {
    format!("Layer {{ FilterMode {mode}, static TextureID {texture}, {extra} }}")
}

pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
}

/// Joins numbers with commas, rounded to two decimals. Adding 0 turns -0 into 0.
fn rounded_list(numbers: &[f32]) -> String {
    let rounded = numbers.iter().map(|number| ((number * 100.0).round() / 100.0 + 0.0).to_string());
    rounded.collect::<Vec<_>>().join(", ")
}

/// Returns a geoset whose vertices are all bound to the node `bone`.
pub fn geoset(vertices: &[Vertex], indices: &[usize], material: usize, bone: usize) -> String {
    let count = vertices.len();
    let vertex_list = |keyword: &str, attribute: fn(&Vertex) -> &[f32]| {
        let rows: Vec<_> =
            vertices.iter().map(|vertex| format!("{{ {} }},", rounded_list(attribute(vertex)))).collect();
        format!("\t{keyword} {count} {{ {} }}\n", rows.join(" "))
    };
    let lists = vertex_list("Vertices", |vertex| &vertex.position)
        + &vertex_list("Normals", |vertex| &vertex.normal)
        + &vertex_list("TVertices", |vertex| &vertex.uv);
    let index_list = indices.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let faces = format!("Faces 1 {} {{ Triangles {{ {{ {index_list} }}, }} }}", indices.len());
    let groups = format!("VertexGroup {{ {}}}\n\tGroups 1 1 {{ Matrices {{ {bone} }}, }}", "0, ".repeat(count));
    format!("Geoset {{\n{lists}\t{faces}\n\t{groups}\n\tMaterialID {material},\n}}")
}

/// Returns a square that faces +x and is bound to node 0, given its lower left corner.
pub fn square([x, y, z]: [f32; 3], side: f32, material: usize) -> String {
    let corner = |[right, up]: [f32; 2]| Vertex {
        position: [x, y + side * right, z + side * up],
        normal: [1.0, 0.0, 0.0],
        uv: [right, 1.0 - up],
    };
    geoset(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(corner), &[0, 1, 2, 0, 2, 3], material, 0)
}

pub fn bone(id: usize, extra: &str) -> String {
    format!("Bone \"bone {id}\" {{ ObjectId {id}, {extra} }}")
}

/// Returns an emitter of sparks that rise, turn from yellow to red, and fade.
pub fn emitter(id: usize, texture: u8, extra: &str) -> String {
    format!(
        "ParticleEmitter2 \"sparks\" {{\n\tObjectId {id}, {extra}\n\t\
         static Speed 30, static Variation 0.2, static Latitude 25, LifeSpan 1, Additive, Head, Time 0.4,\n\t\
         SegmentColor {{ Color {{ 0.5, 1, 1 }}, Color {{ 0.1, 0.6, 1 }}, Color {{ 0, 0.1, 1 }}, }},\n\t\
         Alpha {{ 255, 220, 0 }}, ParticleScaling {{ 3, 4, 1 }}, Rows 1, Columns 1, TextureID {texture},\n}}"
    )
}

/// Returns the binary equivalent of a [`square`] of side 32 in the team colour, with one bone.
pub fn team_square_mdx() -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let floats = |floats: &[f32]| words(&floats.iter().map(|float| float.to_bits()).collect::<Vec<_>>());
    let tagged = |tag: &[u8; 4], count: usize, data: Vec<u8>| [tag.to_vec(), words(&[count as u32]), data].concat();
    let chunk = |tag, data: Vec<u8>| tagged(tag, data.len(), data);
    let sized = |parts: &[Vec<u8>]| [words(&[parts.concat().len() as u32 + 4]), parts.concat()].concat();
    let layer = sized(&[words(&[0, 0, 0, u32::MAX, 0]), floats(&[1.0])]);
    let geoset = sized(&[
        tagged(b"VRTX", 4, floats(&[0.0, 0.0, 0.0, 0.0, 32.0, 0.0, 0.0, 32.0, 32.0, 0.0, 0.0, 32.0])),
        tagged(b"NRMS", 4, floats(&[1.0, 0.0, 0.0].repeat(4))),
        tagged(b"PTYP", 1, words(&[4])),
        tagged(b"PCNT", 1, words(&[6])),
        tagged(b"PVTX", 6, vec![0, 0, 1, 0, 2, 0, 0, 0, 2, 0, 3, 0]),
        tagged(b"GNDX", 4, vec![0; 4]),
        tagged(b"MTGC", 1, words(&[1])),
        tagged(b"MATS", 1, words(&[0])),
        // The material id, the selection fields, the extent, and a count of 0 sequence extents.
        words(&[0; 11]),
        tagged(b"UVAS", 1, tagged(b"UVBS", 4, floats(&[0.0; 8]))),
    ]);
    [
        b"MDLX".to_vec(),
        chunk(b"VERS", words(&[800])),
        chunk(b"TEXS", [words(&[1]), vec![0; 264]].concat()),
        chunk(b"MTLS", sized(&[words(&[0, 0]), tagged(b"LAYS", 1, layer)])),
        chunk(b"GEOS", geoset),
        chunk(b"BONE", [sized(&[vec![0; 80], words(&[0, u32::MAX, 256])]), words(&[0, u32::MAX])].concat()),
        chunk(b"PIVT", floats(&[0.0; 3])),
    ]
    .concat()
}
