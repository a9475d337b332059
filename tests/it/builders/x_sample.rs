//! The Koi: the sample skinned, swimming fish, as a text .x file with its texture.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;

use glam::{Quat, Vec2, Vec3};
use libm::{cosf, sinf};

use super::Files;

const LENGTH: f32 = 10.0;
/// Where the bones of the spine begin, from nose to tail. Each is the child of the one before.
const JOINTS: [f32; 6] = [0.0, 3.0, 5.0, 7.0, 9.0, 11.0];
/// The body has the left three quarters of the texture, and the fins the rest.
const FIN_U: f32 = 0.76;

const BODY_MATERIAL: u8 = 0;
const FIN_MATERIAL: u8 = 1;

struct Quad {
    vertices: [usize; 4],
    material: u8,
}

struct SurfacePoint {
    position: Vec3,
    uv: Vec2,
}

#[derive(Default)]
struct Surface {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    faces: Vec<Quad>,
}

impl Surface {
    /// Adds a grid of quads over a parametric surface, whose parameters `s` and `t` run from 0 to 1.
    fn add_patch(&mut self, rows: usize, columns: usize, material: u8, point_at: &dyn Fn(f32, f32) -> SurfacePoint) {
        const STEP: f32 = 0.01;
        let first = self.positions.len();
        for row in 0..=rows {
            for column in 0..=columns {
                let s = row as f32 / rows as f32;
                let t = column as f32 / columns as f32;
                // The normal is taken just inside the ends, where the surface may shrink to a point.
                let inner_s = s.clamp(0.02, 0.98);
                let along = point_at(inner_s + STEP, t).position - point_at(inner_s - STEP, t).position;
                let across = point_at(inner_s, t + STEP).position - point_at(inner_s, t - STEP).position;
                let SurfacePoint { position, uv } = point_at(s, t);
                self.positions.push(position);
                self.normals.push(along.cross(across).normalize());
                self.uvs.push(uv);
                if row < rows && column < columns {
                    let a = first + row * (columns + 1) + column;
                    self.faces.push(Quad { vertices: [a, a + columns + 1, a + columns + 2, a + 1], material });
                }
            }
        }
    }

    /// Adds a fin from a line on the body to a Bézier curve. The format has no two-sided faces, so it has two patches.
    fn add_fin(&mut self, root: [Vec3; 2], edge: [Vec3; 3]) {
        let point_at = |s: f32, t: f32| {
            let tip = edge[0].lerp(edge[1], t).lerp(edge[1].lerp(edge[2], t), t);
            SurfacePoint {
                position: root[0].lerp(root[1], t).lerp(tip, s),
                uv: Vec2::new(FIN_U + s * (0.99 - FIN_U), t),
            }
        };
        self.add_patch(3, 6, FIN_MATERIAL, &point_at);
        self.add_patch(3, 6, FIN_MATERIAL, &|s, t| point_at(s, 1.0 - t));
    }
}

fn koi() -> Surface {
    let mut surface = Surface::default();
    surface.add_patch(20, 14, BODY_MATERIAL, &|s, t| {
        let along = s * s * (2.0 - s);
        let girth = sinf(PI * libm::powf(along, 0.55) * 0.93).max(0.0) * if s > 0.99 { 0.3 } else { 1.0 };
        SurfacePoint {
            position: Vec3::new(1.25 * girth * sinf(TAU * t), 1.6 * girth * cosf(TAU * t), LENGTH * along),
            uv: Vec2::new(along * 0.74, t),
        }
    });
    let v = Vec3::new;
    surface.add_fin([v(0., 0.45, 9.3), v(0., -0.45, 9.3)], [v(0., 2.6, 13.6), v(0., 0., 10.4), v(0., -2.4, 13.4)]);
    surface.add_fin([v(0., 1.5, 3.2), v(0., 0.85, 7.4)], [v(0., 3.0, 4.4), v(0., 2.3, 6.0), v(0., 1.5, 8.2)]);
    for side in [1.0, -1.0] {
        surface.add_fin(
            [v(side, -0.7, 2.2), v(side, -0.7, 3.2)],
            [v(side * 3.3, -1.4, 3.0), v(side * 3.3, -1.6, 4.8), v(side * 1.5, -1.2, 4.8)],
        );
        surface.add_fin(
            [v(side * 0.4, -1.0, 5.8), v(side * 0.3, -0.9, 6.6)],
            [v(side * 1.3, -2.0, 6.9), v(side * 1.1, -2.0, 7.8), v(side * 0.5, -1.3, 7.6)],
        );
    }
    surface
}

/// Returns a bone's weight on a point at `z`: 1 at the bone's middle, and 0 at the middles of its neighbours.
fn weight(bone: usize, z: f32) -> f32 {
    let along = ((z - 2.0) / 2.0).clamp(0.0, (JOINTS.len() - 1) as f32);
    (1.0 - (along - bone as f32).abs()).max(0.0)
}

/// Formats a count and an array.
fn list<T>(items: &[T], item: impl Fn(&T) -> String) -> String {
    format!("{};\n{};\n", items.len(), items.iter().map(item).collect::<Vec<_>>().join(",\n"))
}

fn translation_z(z: f32) -> String {
    format!("1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,{z},1;;")
}

fn model() -> Result<String, std::fmt::Error> {
    let Surface { positions, normals, uvs, faces } = koi();
    let vector = |v: &Vec3| format!("{:.3};{:.3};{:.3};", v.x, v.y, v.z);
    let quads = list(&faces, |Quad { vertices: [a, b, c, d], .. }| format!("4;{a},{b},{c},{d};"));
    let mut text =
        String::from("xof 0303txt 0032\n// The Koi: a sample of polykiln's own.\nAnimTicksPerSecond { 20; }\n");
    for (bone, joint) in JOINTS.iter().enumerate() {
        writeln!(
            text,
            "Frame spine{bone} {{ FrameTransformMatrix {{ {} }}",
            translation_z(joint - JOINTS[bone.max(1) - 1])
        )?;
    }
    writeln!(text, "{}\nMesh koi {{\n{}{quads}", "}".repeat(JOINTS.len()), list(&positions, vector))?;
    writeln!(text, "MeshNormals {{\n{}{quads}}}", list(&normals, vector))?;
    writeln!(text, "MeshTextureCoords {{\n{}}}", list(&uvs, |uv| format!("{:.4};{:.4};", uv.x, uv.y)))?;
    writeln!(text, "MeshMaterialList {{ 2;\n{}", list(&faces, |face| face.material.to_string()).replace(",\n", ","))?;
    for (name, alpha) in [("body", 1.0), ("fins", 0.8)] {
        writeln!(
            text,
            "Material {name} {{ 1;1;1;{alpha};; 0; 0;0;0;; 0.12;0.12;0.12;; TextureFilename {{ \"koi.png\"; }} }}"
        )?;
    }
    text += "}\n";
    for (bone, joint) in JOINTS.iter().enumerate() {
        let influenced: Vec<_> = positions
            .iter()
            .map(|position| weight(bone, position.z))
            .enumerate()
            .filter(|(_, weight)| *weight > 0.0)
            .collect();
        let weights: Vec<_> = influenced.iter().map(|(_, weight)| format!("{weight:.3}")).collect();
        let vertices = list(&influenced, |(vertex, _)| vertex.to_string()).replace(",\n", ",");
        writeln!(
            text,
            "SkinWeights {{ \"spine{bone}\"; {vertices}{};\n{} }}",
            weights.join(","),
            translation_z(-joint)
        )?;
    }
    text += "}\n";

    // A wave runs down the spine, and grows towards the tail.
    for (clip, ticks, swing) in [("swim", 24u8, 0.26), ("dart", 12, 0.42)] {
        writeln!(text, "AnimationSet {clip} {{")?;
        for bone in 0..JOINTS.len() as u8 {
            let key = |&step: &u8| {
                let angle =
                    swing * (0.4 + 0.2 * f32::from(bone)) * sinf(TAU * f32::from(step) / 12.0 - 1.1 * f32::from(bone));
                let q = Quat::from_rotation_y(angle);
                format!("{};4;{:.4},0,{:.4},0;;", step * (ticks / 12), q.w, q.y)
            };
            writeln!(
                text,
                "Animation {{ {{ spine{bone} }} AnimationKey {{ 0; {}}} }}",
                list(&Vec::from_iter(0..=12), key)
            )?;
        }
        text += "}\n";
    }
    Ok(text)
}

fn texel(x: u32, y: u32) -> [u8; 4] {
    let u = x as f32 / 256.0;
    let v = y as f32 / 128.0;
    let white = Vec3::new(250., 246., 238.);
    let orange = Vec3::new(240., 84., 18.);
    let black = Vec3::new(24., 24., 30.);
    let colour = if u > 0.75 {
        orange.lerp(white, ((u - 0.75) * 5.0).min(1.0)) * (0.9 + 0.1 * cosf(v * TAU * 12.0))
    } else {
        // This runs from 0 on the back to 0.5 on the belly. Only the patches differ between the sides.
        let down = v.min(1.0 - v);
        let eye = Vec2::new((u - 0.062) * 13.5, (down - 0.19) * 6.0).length();
        let patch = sinf(u * 27.0 + 1.6 * sinf(v * TAU * 2.0) + 0.2) + 1.15 - down * 4.6;
        let spot = sinf(u * 41.0) * sinf(v * TAU * 3.0 + u * 17.0) - 0.84 - down * 0.3;
        let scales = if u > 0.16 { 0.95 + 0.05 * cosf(u * 150.0 + 2.5 * cosf(v * TAU * 14.0)) } else { 1.0 };
        let skin = white
            .lerp(orange, (patch * 6.0).clamp(0.0, 1.0))
            .lerp(black, (spot * 20.0 * f32::from(u > 0.16)).clamp(0.0, 1.0))
            * scales;
        if eye < 0.25 { black.lerp(white, ((eye - 0.15) * 25.0).clamp(0.0, 1.0)) } else { skin }
    };
    [colour.x as u8, colour.y as u8, colour.z as u8, 255]
}

pub fn files() -> Files {
    vec![("koi.x".to_owned(), model().unwrap().into_bytes()), ("koi.png".to_owned(), super::png(256, 128, texel))]
}
