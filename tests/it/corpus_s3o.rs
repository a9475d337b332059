//! Real Spring and Kingdoms units, and their poses in the running engine.

use polykiln::Loader;
use polykiln::internals::api::Session;
use serde_json::Value;

use crate::support::{Scratch, finish, reference_data};

#[test]
#[ignore = "needs the reference data"]
fn scripted_pieces_have_the_engines_matrices() {
    let cases: Value =
        serde_json::from_slice(&std::fs::read(reference_data().join("expected/s3o/cases.json")).unwrap()).unwrap();
    let scripted =
        Vec::from_iter(cases["cases"].as_array().unwrap().iter().filter(|case| case.get("pieces").is_some()));
    assert_eq!(scripted.len(), 2);
    for case in scripted {
        let model = reference_data().join("corpus").join(case["model"].as_str().unwrap());
        let shot = polykiln::Shot::default().clip("activate");
        let renderer = Session::new(&Loader::new()).open(&model, &shot, &Default::default()).unwrap();
        let pose = renderer.pose_at(renderer.clip(), 99.).unwrap();
        let names = renderer.model().point_names();
        let pieces = case["pieces"].as_array().unwrap();
        assert_eq!(pieces.len(), names.len());
        for (index, piece) in pieces.iter().enumerate() {
            let name = piece[0].as_str().unwrap();
            assert!(name.eq_ignore_ascii_case(&names[index]));
            let matrix = pose.world_from_point(index).unwrap().to_cols_array();
            // The radar spins, so only its place is known.
            for i in if name == "radar" { 12..16 } else { 0..16 } {
                let expected = piece[1][i].as_f64().unwrap() as f32;
                assert!(
                    (matrix[i] - expected).abs() < 0.002,
                    "{} {name}: {matrix:?} is not {}",
                    case["name"],
                    piece[1]
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn real_units_have_a_walk_that_loops() {
    let corpus = reference_data().join("corpus");
    for unit in [
        "s3o/war-machines/units/robots/armzeus.lua",
        "s3o/bar/units/armpw.lua",
        "s3o/bar/units/chicken1.lua",
        "kingdoms/objects3d/araking.3do",
    ] {
        let info = finish(Scratch::new().command("info --json").arg(corpus.join(unit))).exits(0).json();
        let walk = info["clips"].as_array().unwrap().iter().find(|clip| clip["name"] == "walk").unwrap();
        assert!(walk["looping"] == true && walk["seconds"].as_f64().unwrap() > 0.2, "{unit}: {walk}");
    }
}
