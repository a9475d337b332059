//! What `info` says about an M2.

use std::collections::BTreeSet;

use serde_json::{Map, json};

use super::loaded::LoadedM2;
use crate::formats::wow::tables::{self, Display};
use crate::scene::{Description, Part};

pub fn describe(m2: &LoadedM2) -> Description {
    let LoadedM2 { document, profile, textures, files, .. } = m2;
    let mut parts = Vec::new();
    for (index, section) in profile.sections.iter().enumerate() {
        let triangles = &profile.triangles[section.triangles.clone()];
        let vertices = BTreeSet::from_iter(triangles.as_flattened()).len();
        let name = format!("section {index} (id {})", section.id);
        let label = format!("section {index}");
        parts.push(Part { vertices, faces: triangles.len(), label, ..Part::new(name, None) });
    }
    let emitters = m2.emitters().map(|source| Part { label: source.label(), ..Part::new(source.label(), None) });
    for texture in m2.used_textures() {
        files.warn_if_missing(texture);
    }

    let mut details = Map::new();
    details.insert("version".to_owned(), json!(document.version));
    details.insert("bones".to_owned(), json!(m2.rig.bones().len()));
    details.insert("batches".to_owned(), json!(profile.batches.len()));
    details.insert("emitters".to_owned(), json!(document.particle_emitters.len()));
    details.insert("ribbons".to_owned(), json!(document.ribbon_emitters.len()));
    if let Some(id) = m2.appearance.display {
        details.insert("display".to_owned(), json!(id));
    }
    let displays = tables::displays_of(&files.context, &m2.location);
    if !displays.is_empty() {
        let entry =
            |Display { id, skins, .. }| json!({ "id": id, "skins": Vec::from_iter(skins.into_iter().flatten()) });
        details.insert("displays".to_owned(), displays.into_iter().map(entry).collect());
    }
    Description {
        triangles: profile.triangles.len(),
        parts,
        unlisted_parts: emitters.collect(),
        textures: textures.iter().flat_map(|texture| texture.infos()).collect(),
        details,
    }
}
