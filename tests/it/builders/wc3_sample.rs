//! Builds the Warcraft III sample: a brazier in its team colour, with a fire and a spinning gem.

use super::wc3::{Vertex, bone, emitter, geoset, layer, model};
use super::{Files, png};

/// Returns a flat-shaded surface of revolution about z. Each point of `outline` is a radius and a height.
fn lathe(outline: &[[f32; 2]], sides: usize, material: usize, bone: usize) -> String {
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    let around = |side: f32| glam::Vec2::from_angle(side / sides as f32 * std::f32::consts::TAU);
    for (side, band) in (0..sides).flat_map(|side| outline.windows(2).map(move |band| (side as f32, band))) {
        let normal = (around(side + 0.5) * (band[1][1] - band[0][1])).extend(band[0][0] - band[1][0]).normalize();
        indices.extend([0, 1, 2, 0, 2, 3].map(|index| vertices.len() + index));
        vertices.extend([(0.0, 0), (1.0, 0), (1.0, 1), (0.0, 1)].map(|(u, end): (f32, usize)| Vertex {
            position: (around(side + u) * band[end][0]).extend(band[end][1]).into(),
            normal: normal.into(),
            uv: [u, 1.0 - end as f32],
        }));
    }
    geoset(&vertices, &indices, material, bone)
}

pub fn files() -> Files {
    let materials = [layer("None", 0, ""), layer("None", 2, "") + &layer("Blend", 1, "")];
    let spin = "Rotation 3 { Linear, 1000: { 0, 0, 0, 1 }, 1500: { 0, 0, 0.383, 0.924 }, 2000: { 0, 0, 0.707, 0.707 }, }\n\t\
                Translation 3 { Linear, 1000: { 0, 0, 0 }, 1500: { 0, 0, 3 }, 2000: { 0, 0, 0 }, }";
    let blocks: [&str; 11] = [
        &lathe(&[[16.0, 0.0], [16.0, 4.0], [7.0, 8.0], [5.0, 20.0], [17.0, 26.0]], 8, 0, 0),
        &lathe(&[[17.0, 26.0], [19.0, 36.0]], 8, 1, 0),
        &lathe(&[[19.0, 36.0], [16.0, 36.0], [0.0, 30.0]], 8, 0, 0),
        &lathe(&[[0.0, 58.0], [6.0, 66.0], [0.0, 74.0]], 4, 1, 1),
        &bone(0, ""),
        &bone(1, spin),
        &emitter(2, 4, "static EmissionRate 90, static Width 14, static Length 14,"),
        "Attachment \"Overhead Ref\" { ObjectId 3, }",
        "CollisionShape \"body\" { ObjectId 4, Sphere, Vertices 1 { { 0, 0, 22 }, } BoundsRadius 22, }",
        "PivotPoints 5 { { 0, 0, 0 }, { 0, 0, 66 }, { 0, 0, 34 }, { 0, 0, 76 }, { 0, 0, 0 }, }",
        "Camera \"portrait\" { Position { 90, 20, 70 }, FieldOfView 0.8, FarClip 1000, NearClip 8, Target { Position { 0, 0, 50 }, } }",
    ];
    let text = model(&materials, &blocks)
        .replace("letter", "bronze")
        .replace("ring.png", "trim.png")
        .replace("fade.png", "spark.png");
    let is_rim = |x: u32, y: u32| x.min(y).min(31 - x.max(y)) < 3;
    let bronze = |x, y| if is_rim(x, y) { [120, 84, 44, 255] } else { [176, 132, 70, 255] };
    let trim = |x, y| [226, 186, 96, if is_rim(x, y) { 255 } else { 0 }];
    let spark = |x: u32, y: u32| {
        [255, 255, 255, 200u32.saturating_sub(((2 * x).abs_diff(31).pow(2) + (2 * y).abs_diff(31).pow(2)) / 4) as u8]
    };
    let files = [
        ("brazier.mdl", text.into_bytes()),
        ("bronze.png", png(32, 32, bronze)),
        ("trim.png", png(32, 32, trim)),
        ("spark.png", png(32, 32, spark)),
    ];
    files.map(|(name, bytes)| (name.to_owned(), bytes)).into()
}
