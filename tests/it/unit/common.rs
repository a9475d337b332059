//! Tests of the code that several formats share.

use glam::{Mat4, Vec3};
use polykiln::internals::assets::Asset;
use polykiln::internals::common::lighting::{Reflectance, light_vertices};
use polykiln::internals::common::polygon::{area_normal, triangulate_concave};
use polykiln::internals::common::rule_log::RuleLog;
use polykiln::internals::common::skinning::{Influences, skin, transform};
use polykiln::internals::common::spelling::unknown;
use polykiln::internals::common::texture_set::TextureSet;
use polykiln::internals::formats::warcraft3;
use polykiln::internals::scene::{Light, RuleSwitches, Warnings};

#[test]
fn light_is_ambient_plus_clamped_lambert() {
    let light = Light { direction: Vec3::Z, ambient: Vec3::splat(0.2), diffuse: Vec3::new(0.5, 1.0, 0.0) };
    let surface = Reflectance { colours: &[[255, 255, 255, 102]; 9], emissive: Vec3::new(0.0, 0.0, 0.2) };
    let normals = [Vec3::NEG_Z, Vec3::new(0.6, 0.0, 0.8), Vec3::X].repeat(3);
    let colours = light_vertices(&normals, &light, &surface);
    assert_eq!(*colours, [[51, 51, 102, 102], [153, 255, 102, 102], [51, 51, 102, 102]].repeat(3));
}

#[test]
fn each_vertex_may_have_its_own_colour() {
    let light = Light { direction: Vec3::Z, ambient: Vec3::splat(0.5), diffuse: Vec3::ZERO };
    let vertex_colours: Vec<_> = (0..11).map(|i| [20 * i, 0, 0, i]).collect();
    let colours =
        light_vertices(&[Vec3::Z; 11], &light, &Reflectance { colours: &vertex_colours, emissive: Vec3::ZERO });
    assert_eq!(*colours, *(0..11).map(|i| [10 * i, 0, 0, i]).collect::<Vec<_>>());
}

fn polygon(vertices: &[(f32, f32)]) -> Vec<Vec3> {
    vertices.iter().map(|&(x, y)| Vec3::new(x, y, 1.0)).collect()
}

#[test]
fn an_l_is_filled_without_its_notch() {
    let vertices = polygon(&[(2., 1.), (1., 1.), (1., 2.), (0., 2.), (0., 0.), (2., 0.)].map(|(x, y)| (y, x))[..]);
    let vertices = [&vertices[5..], &vertices[..5]].concat();
    let areas: Vec<f32> =
        triangulate_concave(&vertices).unwrap().iter().map(|t| area_normal(&t.map(|i| vertices[i])).z / -2.0).collect();
    assert!(areas.iter().all(|&area| area >= 0.0));
    assert_eq!(areas.iter().sum::<f32>(), 3.0);
}

#[test]
fn convex_and_self_crossing_outlines_are_left_to_the_fan() {
    assert!(triangulate_concave(&polygon(&[(0., 0.), (2., 0.), (3., 1.), (2., 2.), (0., 2.)])).is_none());
    assert!(triangulate_concave(&polygon(&[(0., 0.), (4., 0.), (1., 3.), (2., 3.)])).is_none());
}

#[test]
fn a_vertex_is_the_weighted_sum_of_any_number_of_bones() {
    let bones: Vec<_> = (0..8u8).map(|i| Mat4::from_translation(Vec3::X * f32::from(i))).chain([Mat4::NAN]).collect();
    let mut influences = Influences::default();
    influences.push((0..8).map(|bone| (bone, 0.125)));
    influences.push([(8, 1.0)]);
    let posed = skin(&[Vec3::ONE; 2], &[Vec3::Y * 3.0; 2], &influences, &bones);
    assert_eq!(
        (&*posed.positions, &*posed.normals),
        (&[Vec3::new(4.5, 1.0, 1.0), Vec3::ZERO][..], &[Vec3::Y, Vec3::ZERO][..])
    );
}

#[test]
fn normals_stay_at_right_angles_under_an_uneven_mirror() {
    let posed = transform(&[Vec3::ONE], &[Vec3::new(1.0, 1.0, 0.0)], &Mat4::from_scale(Vec3::new(-4.0, 3.0, 1.0)));
    assert!(posed.normals[0].abs_diff_eq(Vec3::new(-0.6, 0.8, 0.0), 1e-6));
}

#[test]
fn a_near_name_is_suggested_and_a_far_one_gets_the_list() {
    let message = |name| unknown("key", name, ["ta.profile", "ta.palette"]).to_string();
    assert_eq!(message("ta.profil"), "unknown key `ta.profil`; did you mean `ta.profile`?");
    assert_eq!(message("palette"), "unknown key `palette`; did you mean `ta.palette`?");
    assert_eq!(message("zzz"), "unknown key `zzz`; expected one of ta.profile, ta.palette");
}

#[test]
fn a_texture_is_searched_for_once_and_listed_under_its_first_name() {
    let textures = TextureSet::default();
    textures.find("wall", "Wall", || Some(Asset::from_path("wall.png".as_ref())));
    textures.find("wall", "WALL", || panic!("searched twice"));
    textures.find("roof", "Roof", || None);
    textures.find("door", "Door", || None);
    let listed: Vec<_> = textures.infos().into_iter().map(|info| (info.name, info.found)).collect();
    assert_eq!(listed, [("Wall".to_owned(), true), ("Roof".to_owned(), false), ("Door".to_owned(), false)]);

    let warnings = Warnings::default();
    textures.warn_of_missing(&warnings, || "look elsewhere".to_owned());
    let messages: Vec<_> = warnings.to_vec().iter().map(ToString::to_string).collect();
    assert_eq!(messages, ["2 missing textures (Door, Roof): look elsewhere"]);
}

#[test]
fn a_rule_is_logged_once_and_only_if_it_is_on_and_applies() {
    let &[applied, irrelevant, disabled, ..] = warcraft3::FORMAT.rules else { panic!("too few rules") };
    let switches = RuleSwitches::default().also_without(&[disabled]);
    let mut log = RuleLog::new(&switches);
    assert!(log.apply(applied) && log.apply(applied));
    assert!(!log.apply_if(irrelevant, false) && !log.apply(disabled));
    let provenance = log.into_provenance(String::new(), String::new(), Some(disabled));
    assert_eq!(provenance.rules, [applied]);
    assert_eq!(provenance.cull_rule, None);
}
