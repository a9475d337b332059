//! Real OpenBVE files and probes against what OpenBVE 1.13.0.8 made of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, DVec4};
use polykiln::internals::assets::Assets;
use polykiln::internals::common::random::Random;
use polykiln::internals::formats::openbve::formula::Formula;
use polykiln::internals::formats::openbve::formula::variables::{Given, Moment};
use polykiln::internals::formats::openbve::mesh::Face;
use polykiln::internals::formats::openbve::model::{Scenery, read_mesh};
use polykiln::internals::formats::openbve::world::Shown;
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

/// A row's file, with its clock and variables.
fn open(row: &Value) -> (Vec<u8>, LoadContext) {
    let file = path(&row["file"]);
    let mut settings = Settings::default();
    let own = [("clock", &row["start_time"]), ("step", &row["dt"]), ("warmup", &json!(0)), ("distance", &json!(1e6))];
    let own = own.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (format!("bve.{key}"), value));
    let variables = row["vars"].as_object().into_iter().flatten().map(|(key, value)| (format!("bve.var.{key}"), value));
    for (key, value) in own.chain(variables) {
        settings.set(&key, &value.to_string()).unwrap();
    }
    let context = LoadContext {
        assets: Assets::new(&Arc::default(), &file, None, &[]).unwrap(),
        settings,
        rules: Default::default(),
        team: Default::default(),
        game_view: false,
        eye: None,
        warnings: Arc::default(),
    };
    (std::fs::read(file).unwrap(), context)
}

/// Whether we have all that they have, with numbers equal to one part in 10,000.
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

/// The fields of `ours` that differ from the row's.
fn differences(row: &Value, ours: &Value) -> Vec<String> {
    let fields = ours.as_object().unwrap().iter().filter(|(key, value)| !agrees(value, &row[key]));
    fields.map(|(key, value)| format!("{} {key}: {value:.400} is not {}", row["file"], row[key])).collect()
}

#[track_caller]
fn assert_none(differences: impl IntoIterator<Item = String>) {
    let differences = Vec::from_iter(differences);
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

#[test]
#[ignore = "needs the reference data"]
fn static_objects_have_openbves_statistics() {
    let compare = |row: &Value| {
        let (file, context) = open(row);
        let (mesh, picture) = read_mesh(&file, &context).unwrap();
        let mut triangles = 0;
        let mut area = 0.0;
        let mut vector_area = DVec3::ZERO;
        let mut position = DVec3::ZERO;
        let mut normal = DVec3::ZERO;
        let mut uv = glam::DVec2::ZERO;
        let mut colour = DVec4::ZERO;
        for face in &mesh.faces {
            for corners in face.triangles().map(|own| own.map(|corner| face.corners[corner])) {
                let [a, b, c] = corners.map(|(vertex, _)| mesh.vertices[vertex].position);
                let own = (b - a).cross(c - a) / 2.0;
                triangles += usize::from(BTreeSet::from(corners.map(|(vertex, _)| vertex)).len() == 3);
                area = area + own.length();
                vector_area = vector_area + own;
                for (vertex, own_normal) in corners {
                    let share = own.length() / 3.0;
                    position += mesh.vertices[vertex].position * share;
                    uv += mesh.vertices[vertex].coordinates.as_dvec2() * share;
                    normal += own_normal * share;
                    colour += DVec4::from(face.material.colour.map(f64::from)) * share;
                }
            }
        }
        let count = |is_it: fn(&&Face) -> bool| mesh.faces.iter().filter(is_it).count();
        let pictures = mesh.faces.iter().flat_map(|face| [face.material.day, face.material.night]).flatten();
        let mut ours = json!({
            "vertices": mesh.vertices.len(), "faces": mesh.faces.len(), "triangles": triangles,
            "two_sided_faces": count(|face| face.is_two_sided),
            "emissive_faces": count(|face| face.material.emissive.is_some()),
            "additive_faces": count(|face| face.material.is_additive),
            "keyed_faces": count(|face| face.material.key.is_some()),
            "textures": BTreeSet::from_iter(pictures.map(|number| file_name(picture(number).path()))),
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
        let (mesh, picture) = read_mesh(&file, &context).unwrap();
        // OpenBVE forgets the parent's matrix, which moves by 5 along x, at the second of two frames.
        if row["file"].as_str().unwrap().ends_with("frame-nested.x") {
            (3..6)
                .for_each(|i| row["vertices_xyzuv"][i][0] = json!(row["vertices_xyzuv"][i][0].as_f64().unwrap() + 5.0));
        }
        // The wrap is settled later, and pictures check it.
        row["faces"].as_array_mut().unwrap().iter_mut().for_each(|face| face["material"]["wrap"] = Value::Null);
        let name = |number: Option<usize>| number.map(|number| file_name(picture(number).path()));
        let face = |Face { corners, is_list, is_two_sided, material }: &Face| {
            json!({
                "indices": Vec::from_iter(corners.iter().map(|corner| corner.0)),
                "normals": Vec::from_iter(corners.iter().map(|corner| corner.1.to_array())),
                "kind": if *is_list { "triangles" } else { "polygon" }, "two_sided": is_two_sided,
                "material": {
                    "color": material.colour, "emissive": material.emissive, "key": material.key,
                    "day": name(material.day), "night": name(material.night), "additive": material.is_additive,
                    "glow": material.glow.map(|(half, exponent)| json!({ "half_distance": half, "exponent": exponent })),
                },
            })
        };
        let vertices = mesh
            .vertices
            .iter()
            .map(|own| json!([own.position.x, own.position.y, own.position.z, own.coordinates.x, own.coordinates.y]));
        let ours =
            json!({ "vertices_xyzuv": Vec::from_iter(vertices), "faces": Vec::from_iter(mesh.faces.iter().map(face)) });
        differences(&row, &ours)
    };
    assert_none(rows("probes.json", 45).into_iter().filter(|row| row.get("faces").is_some()).flat_map(compare));
}

fn part(shown: &Shown<'_>) -> Value {
    let matrix = shown.world_from_mesh();
    let root = reference_data().canonicalize().unwrap();
    let [x, y, z, origin] = matrix.to_cols_array_2d().map(|[x, y, z, _]| [x, y, z]);
    let mesh = shown.mesh().map(|mesh| mesh.file.path().canonicalize().unwrap().strip_prefix(root).unwrap().to_owned());
    json!({
        "mesh": mesh, "origin": origin, "x": x, "y": y, "z": z,
        "state": shown.attitude.state.map_or(-1, |state| state as i64),
        "uv_shift": shown.attitude.texture_shift.to_array(),
    })
}

fn load(row: &Value) -> (Scenery, f64) {
    let (file, mut context) = open(row);
    let seconds = row["steps"].as_f64().unwrap_or(0.0) * row["dt"].as_f64().unwrap_or(0.0);
    (Scenery::load(&file, &mut context).unwrap(), seconds)
}

#[test]
#[ignore = "needs the reference data"]
fn animated_parts_stand_where_openbve_puts_them() {
    let compare = |row: &Value| {
        let (scenery, seconds) = load(row);
        let parts = |seconds: f64, moves: bool| {
            let shown = scenery.shown_at(seconds).unwrap();
            Vec::from_iter(shown.iter().filter(|shown| shown.instance.part.motion.is_some() == moves).map(part))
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
        // Theirs had no train.
        row["vars"] = json!({ "trackDistance": 0 });
        let (scenery, seconds) = load(&row);
        let mut ours = Vec::from_iter(scenery.shown_at(seconds).unwrap().iter().map(part));
        let theirs = ["fixed_parts", "moving_parts"].into_iter().flat_map(|list| row[list].as_array().unwrap());
        let mut is_lacking =
            |theirs: &Value| ours.iter().position(|own| agrees(own, theirs)).map(|found| ours.remove(found)).is_none();
        let lacking = Vec::from_iter(theirs.filter(|theirs| is_lacking(theirs)).map(|part| format!("lacking {part}")));
        assert_none(lacking.into_iter().chain(ours.iter().map(|part| format!("surplus {part}"))));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn formulas_give_openbves_results() {
    /// Documented, but refused by the program.
    const ACCEPTED: [&str; 4] = ["rearCoupler", "locoBrakeNotches", "wheelSlip[0]", "amps[0]"];
    let compare = |row: &Value| {
        let text = row["expr"].as_str().unwrap();
        let formula = if row["notation"] == "rpn" { Formula::rpn(text) } else { Formula::infix(text) };
        let given = Given::new(std::iter::empty());
        let mut value = 0.0;
        let ours = formula.ok().map(|formula| {
            [(); 3].map(|()| {
                let moment = Moment {
                    given: &given,
                    seconds: 0.0,
                    length: 1.0,
                    clock: 36_610.5,
                    delta: 0.25,
                    value,
                    state: 0.0,
                    camera: DVec3::new(-5.0, 2.5, -25.0),
                    train: None,
                    seed: 0,
                };
                value = formula.evaluate(&moment, &mut Random(0), &mut Vec::new());
                if value.is_nan() { json!("NaN") } else { json!(value) }
            })
        });
        let theirs = if ACCEPTED.contains(&text) { &json!([0, 0, 0]) } else { &row["values"] };
        (!agrees(&json!(ours), theirs)).then(|| format!("{text}: {ours:?} is not {theirs}"))
    };
    assert_none(rows("functions.json", 143).iter().filter(|row| row["viewer_only"] != true).filter_map(compare));
}
