//! Real OpenBVE files and small probe files, compared with the output of OpenBVE 1.13.0.8.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, DVec4};
use polykiln::internals::assets::Assets;
use polykiln::internals::common::random::Random;
use polykiln::internals::formats::openbve::formula::Formula;
use polykiln::internals::formats::openbve::formula::inputs::FormulaInputs;
use polykiln::internals::formats::openbve::formula::overrides::VariableOverrides;
use polykiln::internals::formats::openbve::load::{self, read_mesh};
use polykiln::internals::formats::openbve::mesh::{Face, Glow};
use polykiln::internals::formats::openbve::model::BveModel;
use polykiln::internals::formats::openbve::textures::{BveTextures, TextureId};
use polykiln::internals::formats::openbve::world::PosedPart;
use polykiln::internals::formats::{LoadContext, Settings};
use serde_json::{Value, json};

use crate::support::reference_data;

fn rows(name: &str, count: usize) -> Vec<Value> {
    let file = std::fs::read(reference_data().join("expected/openbve").join(name)).unwrap();
    let rows: Vec<Value> = serde_json::from_slice(&file).unwrap();
    assert_eq!(rows.len(), count);
    rows
}

fn path(name: &Value) -> PathBuf {
    reference_data().join(name.as_str().unwrap()).canonicalize().unwrap()
}

/// Reads a row's file, and makes a context with the row's clock and variables.
fn open(row: &Value) -> (Vec<u8>, LoadContext) {
    let file = path(&row["file"]);
    let mut settings = Settings::default();
    let fixed = [("clock", &row["start_time"]), ("step", &row["dt"]), ("warmup", &json!(0)), ("distance", &json!(1e6))];
    for (key, value) in fixed.into_iter().filter(|(_, value)| !value.is_null()) {
        settings.set(&format!("bve.{key}"), &value.to_string()).unwrap();
    }
    for (name, value) in row["vars"].as_object().into_iter().flatten() {
        settings.set(&format!("bve.var.{name}"), &value.to_string()).unwrap();
    }
    let context = LoadContext {
        assets: Assets::new(&Arc::default(), &file, None, &[]).unwrap(),
        settings,
        rules: Default::default(),
        team: Default::default(),
        game_view: false,
        portrait_view: false,
        cab_view: false,
        neutral_placeholders: false,
        eye: None,
        warnings: Arc::default(),
    };
    (std::fs::read(file).unwrap(), context)
}

/// Returns whether `ours` has every field of `theirs`, with numbers equal to one part in 10,000.
fn agrees(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b)),
        (Value::Object(_), Value::Object(b)) => b.iter().all(|(key, b)| agrees(&ours[key], b)),
        _ => match (ours.as_f64(), theirs.as_f64()) {
            (Some(a), Some(b)) => (a - b).abs() <= 1e-4 * b.abs().max(1.0),
            _ => ours == theirs,
        },
    }
}

/// Describes the fields of `ours` that differ from the row's.
fn differences(row: &Value, ours: &Value) -> Vec<String> {
    let fields = ours.as_object().unwrap().iter().filter(|(key, value)| !agrees(value, &row[key]));
    fields.map(|(key, value)| format!("{} {key}: {value:.400} is not {}", row["file"], row[key])).collect()
}

#[track_caller]
fn assert_none(differences: impl IntoIterator<Item = String>) {
    let differences = Vec::from_iter(differences);
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

fn file_name(textures: &BveTextures, id: TextureId) -> String {
    textures.get(id).file().unwrap().name().into_owned()
}

#[test]
#[ignore = "needs the reference data"]
fn static_objects_have_openbves_statistics() {
    let compare = |row: &Value| {
        let (file, context) = open(row);
        let (mesh, textures) = read_mesh(&file, &context).unwrap();
        let mut triangles = 0;
        let mut area = 0.0;
        let mut vector_area = DVec3::ZERO;
        let mut position = DVec3::ZERO;
        let mut normal = DVec3::ZERO;
        let mut uv = glam::DVec2::ZERO;
        let mut colour = DVec4::ZERO;
        for face in &mesh.faces {
            for triangle in face.triangles() {
                let corners = triangle.map(|corner| face.vertices[corner]);
                let [a, b, c] = corners.map(|corner| mesh.vertices[corner.index].position);
                let area_normal = (b - a).cross(c - a) / 2.0;
                triangles += usize::from(BTreeSet::from(corners.map(|corner| corner.index)).len() == 3);
                area += area_normal.length();
                vector_area += area_normal;
                let weight = area_normal.length() / 3.0;
                for corner in corners {
                    position += mesh.vertices[corner.index].position * weight;
                    uv += mesh.vertices[corner.index].uv.as_dvec2() * weight;
                    normal += corner.normal * weight;
                    colour += DVec4::from(face.material.colour.map(f64::from)) * weight;
                }
            }
        }
        let count = |matches: fn(&&Face) -> bool| mesh.faces.iter().filter(matches).count();
        let materials = mesh.faces.iter().map(|face| face.material);
        let texture_ids = materials.flat_map(|material| [material.day_texture, material.night_texture]).flatten();
        let mut ours = json!({
            "vertices": mesh.vertices.len(), "faces": mesh.faces.len(), "triangles": triangles,
            "two_sided_faces": count(|face| face.is_two_sided),
            "emissive_faces": count(|face| face.material.emissive.is_some()),
            "additive_faces": count(|face| face.material.is_additive),
            "keyed_faces": count(|face| face.material.colour_key.is_some()),
            "textures": BTreeSet::from_iter(texture_ids.map(|id| file_name(&textures, id))),
            "area": area, "vector_area": vector_area.to_array(),
            "mean_position": (position / area).to_array(), "mean_uv": (uv / area).to_array(),
            "mean_normal": (normal / area).to_array(), "mean_color": (colour / area).to_array(),
        });
        // An empty object has no means.
        ours.as_object_mut().unwrap().retain(|key, _| area > 0.0 || row.get(key).is_some());
        differences(row, &ours)
    };
    assert_none(rows("meshes.json", 453).iter().flat_map(compare));
}

#[test]
#[ignore = "needs the reference data"]
fn probes_have_openbves_vertices_normals_and_materials() {
    let compare = |mut row: Value| {
        let (file, context) = open(&row);
        let (mesh, textures) = read_mesh(&file, &context).unwrap();
        // OpenBVE forgets the parent's matrix, which moves by 5 along x, at the second of two frames.
        if row["file"].as_str().unwrap().ends_with("frame-nested.x") {
            for vertex in 3..6 {
                let x = &mut row["vertices_xyzuv"][vertex][0];
                *x = json!(x.as_f64().unwrap() + 5.0);
            }
        }
        // The wrap mode is chosen later, and the picture tests check it.
        for face in row["faces"].as_array_mut().unwrap() {
            face["material"]["wrap"] = Value::Null;
        }
        let name = |id: Option<TextureId>| id.map(|id| file_name(&textures, id));
        let glow = |Glow { half_distance, exponent }| json!({ "half_distance": half_distance, "exponent": exponent });
        let face = |Face { vertices, is_triangle_list, is_two_sided, material }: &Face| {
            json!({
                "indices": Vec::from_iter(vertices.iter().map(|vertex| vertex.index)),
                "normals": Vec::from_iter(vertices.iter().map(|vertex| vertex.normal.to_array())),
                "kind": if *is_triangle_list { "triangles" } else { "polygon" },
                "two_sided": is_two_sided,
                "material": {
                    "color": material.colour,
                    "emissive": material.emissive,
                    "key": material.colour_key,
                    "day": name(material.day_texture),
                    "night": name(material.night_texture),
                    "additive": material.is_additive,
                    "glow": material.glow.map(glow),
                },
            })
        };
        let vertices = mesh
            .vertices
            .iter()
            .map(|vertex| json!([vertex.position.x, vertex.position.y, vertex.position.z, vertex.uv.x, vertex.uv.y]));
        let ours =
            json!({ "vertices_xyzuv": Vec::from_iter(vertices), "faces": Vec::from_iter(mesh.faces.iter().map(face)) });
        differences(&row, &ours)
    };
    assert_none(rows("probes.json", 45).into_iter().filter(|row| row.get("faces").is_some()).flat_map(compare));
}

fn part_json(posed: &PosedPart<'_>) -> Value {
    let matrix = posed.world_from_mesh();
    let root = reference_data().canonicalize().unwrap();
    let [x, y, z, origin] = matrix.to_cols_array_2d().map(|[x, y, z, _]| [x, y, z]);
    let mesh =
        posed.object().map(|object| object.file.path().canonicalize().unwrap().strip_prefix(root).unwrap().to_owned());
    json!({
        "mesh": mesh, "origin": origin, "x": x, "y": y, "z": z,
        "state": posed.pose.state.map_or(-1, |state| state as i64),
        "uv_shift": posed.pose.texture_shift.to_array(),
    })
}

/// Loads a row's model, and returns it with the time at which OpenBVE sampled it.
fn load_row(row: &Value) -> (BveModel, f64) {
    let (file, mut context) = open(row);
    let seconds = row["steps"].as_f64().unwrap_or(0.0) * row["dt"].as_f64().unwrap_or(0.0);
    (load::load(&file, &mut context).unwrap(), seconds)
}

#[test]
#[ignore = "needs the reference data"]
fn animated_parts_stand_where_openbve_puts_them() {
    let compare = |row: &Value| {
        let (model, seconds) = load_row(row);
        let parts = |seconds: f64, moves: bool| {
            let posed = model.parts_at(seconds).unwrap();
            Vec::from_iter(posed.iter().filter(|posed| posed.instance.part.animation.is_some() == moves).map(part_json))
        };
        let ours = match row["trace"].as_array() {
            Some(trace) => {
                let steps = (0..trace.len()).flat_map(|step| parts(step as f64 * row["dt"].as_f64().unwrap(), true));
                json!({ "trace": Vec::from_iter(steps) })
            }
            None => json!({ "fixed_parts": parts(seconds, false), "moving_parts": parts(seconds, true) }),
        };
        differences(row, &ours)
    };
    let probes = rows("probes.json", 45).into_iter().filter(|row| row.get("faces").is_none());
    assert_none(probes.chain(rows("animated.json", 158)).flat_map(|row| compare(&row)));
}

#[test]
#[ignore = "needs the reference data"]
fn routes_place_the_objects_that_openbve_does() {
    for mut row in rows("routes.json", 2) {
        // The reference run had no train.
        row["vars"] = json!({ "trackDistance": 0 });
        let (model, seconds) = load_row(&row);
        let mut ours = Vec::from_iter(model.parts_at(seconds).unwrap().iter().map(part_json));
        let theirs = ["fixed_parts", "moving_parts"].into_iter().flat_map(|list| row[list].as_array().unwrap());
        let mut lacking = Vec::new();
        for expected in theirs {
            match ours.iter().position(|part| agrees(part, expected)) {
                Some(index) => drop(ours.remove(index)),
                None => lacking.push(format!("lacking {expected}")),
            }
        }
        assert_none(lacking.into_iter().chain(ours.iter().map(|part| format!("surplus {part}"))));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn formulas_give_openbves_results() {
    /// OpenBVE documents these but rejects them. We accept them.
    const ACCEPTED: [&str; 4] = ["rearCoupler", "locoBrakeNotches", "wheelSlip[0]", "amps[0]"];
    let compare = |row: &Value| {
        let text = row["expr"].as_str().unwrap();
        let formula = if row["notation"] == "rpn" { Formula::from_rpn(text) } else { Formula::from_infix(text) };
        let overrides = VariableOverrides::default();
        let mut value = 0.0;
        let ours = formula.ok().map(|formula| {
            std::array::from_fn::<_, 3, _>(|_| {
                let inputs = FormulaInputs {
                    overrides: &overrides,
                    seconds: 0.0,
                    clip_seconds: 1.0,
                    clock: 36_610.5,
                    delta: 0.25,
                    last_result: value,
                    current_state: 0.0,
                    camera_offset: DVec3::new(-5.0, 2.5, -25.0),
                    train: None,
                    car: None,
                    is_camera_in_cab: false,
                    seed: 0,
                };
                value = formula.evaluate(&inputs, &mut Random(0), &mut Vec::new());
                if value.is_nan() { json!("NaN") } else { json!(value) }
            })
        });
        let theirs = if ACCEPTED.contains(&text) { &json!([0, 0, 0]) } else { &row["values"] };
        (!agrees(&json!(ours), theirs)).then(|| format!("{text}: {ours:?} is not {theirs}"))
    };
    assert_none(rows("functions.json", 143).iter().filter(|row| row["viewer_only"] != true).filter_map(compare));
}
