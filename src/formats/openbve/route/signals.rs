//! Signals that have one static object for each aspect: those of the built-in set, and those of BVE4.

use std::sync::Arc;

use glam::DVec3;

use crate::formats::openbve::built_in;
use crate::formats::openbve::formula::Formula;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::mesh::{Glow, Material};
use crate::formats::openbve::part::{Animation, Channel, Function, ObjectPart};
use crate::formats::openbve::paths::{FoundFile, find_file};
use crate::formats::openbve::static_object::StaticObject;
use crate::formats::openbve::xml::XmlFile;
use crate::scene::Result;

/// No signal has more aspects than this.
const MAX_ASPECTS: usize = 32;

struct Aspect {
    number: f64,
    object: Option<Arc<StaticObject>>,
}

/// Returns a part that shows the first aspect whose number is at least `section`, or else the last.
fn part_of(aspects: Vec<Aspect>) -> Result<Option<ObjectPart>> {
    let Some((_, earlier)) = aspects.split_last() else { return Ok(None) };
    let passed: String = earlier.iter().map(|aspect| format!(" + (section > {})", aspect.number)).collect();
    let function = Function { channel: Channel::State, formula: Formula::from_infix(&format!("0{passed}"))? };
    Ok(Some(ObjectPart {
        states: aspects.into_iter().map(|aspect| aspect.object).collect(),
        position: DVec3::ZERO,
        animation: Some(Arc::new(Animation { functions: vec![function], refresh_seconds: 0.0 })),
    }))
}

/// Loads an entry of OpenBVE's default signal set.
pub fn from_set(loader: &mut ObjectLoader, entry: usize) -> Result<Option<ObjectPart>> {
    let Some(file) = built_in::find(loader, "Signals/Japanese.xml") else { return Ok(None) };
    let Some(set) = XmlFile::read(loader, file)? else { return Ok(None) };
    let signal = set.root.child("compatibilitysignals").and_then(|signals| signals.children_named("signal").nth(entry));
    let mut aspects = Vec::new();
    for aspect in signal.into_iter().flat_map(|signal| signal.children_named("aspect")).take(MAX_ASPECTS) {
        let object = set.find(loader, aspect.text(), "object").map(|file| loader.load_static_object(&file));
        aspects.push(Aspect { number: aspect.number.unwrap_or(0.0).max(0.0), object: object.transpose()?.flatten() });
    }
    part_of(aspects)
}

/// The two objects of a BVE4 signal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bve4Layer {
    Base,
    Glow,
}

/// Loads one object of a BVE4 signal. Each image beside it that has its name and a number is an aspect.
pub fn from_images(loader: &mut ObjectLoader, file: &FoundFile, layer: Bve4Layer) -> Result<Option<ObjectPart>> {
    const EXTENSIONS: [&str; 7] = ["bmp", "png", "gif", "jpg", "jpeg", "tif", "tiff"];
    const GLOW: Glow = Glow { half_distance: 200, exponent: 4 };
    let Some(mesh) = loader.load_mesh(file) else { return Ok(None) };
    let is_glow = layer == Bve4Layer::Glow;
    let mut aspects = Vec::new();
    for number in 0..MAX_ASPECTS {
        let names = EXTENSIONS.map(|extension| format!("{}{number}.{extension}", file.asset.stem()));
        let Some(image) = find_file(&mut loader.context.assets, &file.folder, &names) else { continue };
        let day_texture = loader.textures.add(&image.asset.name(), Some(image.asset.clone()));
        let mut mesh = mesh.clone();
        for face in &mut mesh.faces {
            face.material = Material { day_texture, night_texture: None, colour_key: Some([0; 3]), ..face.material };
            if is_glow {
                face.material =
                    Material { is_additive: true, glow: Some(GLOW), inverts_lightness: true, ..face.material };
            }
        }
        aspects.push(Aspect { number: number as f64, object: Some(loader.build_static_object(file, mesh)?) });
    }
    if aspects.is_empty() && !is_glow {
        return Ok(Some(ObjectPart::from_static(loader.build_static_object(file, mesh)?)));
    }
    part_of(aspects)
}
