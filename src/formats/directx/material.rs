//! Decides how each material looks.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::document::{Document, Material};
use super::rules::*;
use super::textures::{self, EXTENSIONS, Library};
use crate::assets::Asset;
use crate::assets::text::legacy_name;
use crate::formats::LoadContext;
use crate::scene::{AlphaClass, Result, Rule, RuleSwitches, Texture, TextureInfo};

/// What the SDK's viewer gives a mesh without a material.
const GREY: Vec4 = Vec4::new(0.5, 0.5, 0.5, 1.0);

#[derive(Clone, Debug)]
pub struct Finish {
    /// For `explain`.
    pub description: String,
    pub colour: Vec4,
    pub emissive: Vec3,
    pub texture: Option<Arc<Texture>>,
    /// Whether the texture's alpha counts.
    pub has_holes: bool,
    pub sphere: Option<Sphere>,
    pub rules: Vec<&'static Rule>,
}

#[derive(Clone, Debug)]
pub struct Sphere {
    pub texture: Arc<Texture>,
    pub adds: bool,
}

pub struct Finishes {
    /// One for each of the document's materials.
    pub of_materials: Vec<Finish>,
    pub without_material: Finish,
    pub textures: Vec<TextureInfo>,
}

/// The names in a material, of which MikuMikuDance allows two with a `*` between.
fn names<'a>(material: &'a Material, switches: &RuleSwitches) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let stored =
        material.texture.as_deref().or(material.effect_texture.as_deref().filter(|_| switches.is_on(&IMPLIED_TEXTURE)));
    stored.into_iter().flat_map(|stored| stored.split(|&byte| byte == b'*')).filter(|name| !name.is_empty())
}

pub fn finishes(document: &Document, switches: &RuleSwitches, context: &mut LoadContext) -> Result<Finishes> {
    let mut all_names: Vec<_> = document.materials.iter().flat_map(|material| names(material, switches)).collect();
    all_names.sort_unstable();
    all_names.dedup();
    textures::find_root(context, &all_names);
    let mut library = Library::new(context);

    // One texture for the whole model, as games assign them to models that name none.
    let chosen = context.settings.get(&super::TEXTURE).as_deref().map(Asset::from_path);
    let is_mapped = document
        .meshes
        .iter()
        .any(|mesh| !mesh.attributes.coordinates.is_empty() || !mesh.extra.coordinates.is_empty());
    // Exporters add one grey material unasked. Any other was chosen, and an image beside it is only a preview.
    let is_plain = match &document.materials[..] {
        [] => true,
        [only] => only.colour.x == only.colour.y && only.colour.y == only.colour.z,
        _ => false,
    };
    let overall = match chosen {
        Some(file) => Some((context.assets.texture(&file)?, file, None)),
        None if all_names.is_empty() && is_plain && is_mapped && switches.is_on(&IMPLIED_TEXTURE) => {
            let assets = &context.assets;
            let stem = context.assets.model_stem();
            let file = EXTENSIONS
                .iter()
                .find_map(|extension| assets.find(&format!("{}/{stem}.{extension}", assets.model_dir())));
            file.and_then(|file| Some((context.ok_or_warn(assets.texture(&file))?, file, Some(&IMPLIED_TEXTURE))))
        }
        None => None,
    };
    let mut finish = |material: &Material, description: String| {
        let plain = Finish {
            description,
            colour: material.colour,
            emissive: material.emissive,
            texture: None,
            has_holes: false,
            sphere: None,
            rules: Vec::new(),
        };
        let textured = match &overall {
            Some((texture, file, rule)) => Finish {
                description: format!("{}, texture {}", plain.description, file.name()),
                colour: Vec4::ONE,
                texture: Some(Arc::clone(texture)),
                rules: rule.iter().copied().collect(),
                ..plain
            },
            None => with_own_textures(plain, material, switches, &mut library),
        };
        without_filler(textured, switches)
    };
    let describe = |number: usize, name: &str| {
        if name.is_empty() { format!("material {number}") } else { format!("material {name}") }
    };
    let of_materials = document
        .materials
        .iter()
        .enumerate()
        .map(|(i, material)| finish(material, describe(i, &material.label.name)))
        .collect();
    let without_material = finish(&Material { colour: GREY, ..Material::default() }, "no material".to_owned());

    library.warn_of_missing();
    let overall = overall.map(|(_, file, _)| TextureInfo {
        name: file.name().into_owned(),
        found: true,
        file: Some(file.path().display().to_string()),
    });
    Ok(Finishes { of_materials, without_material, textures: library.uses.into_iter().chain(overall).collect() })
}

fn with_own_textures(
    mut finish: Finish,
    material: &Material,
    switches: &RuleSwitches,
    library: &mut Library<'_>,
) -> Finish {
    for name in names(material, switches) {
        let texture = library.get(name);
        finish.description +=
            &format!(", {}texture {}", if texture.is_some() { "" } else { "missing " }, legacy_name(name));
        let ending = name.last_chunk::<4>().map(|ending| ending.map(|byte| byte.to_ascii_lowercase()));
        match (texture, ending.as_ref().filter(|_| switches.is_on(&SPHERE_MAPS))) {
            (Some(texture), Some(ending @ (b".sph" | b".spa"))) => {
                finish.sphere = Some(Sphere { texture, adds: ending == b".spa" });
                finish.rules.push(&SPHERE_MAPS);
            }
            (texture, _) => finish.texture = finish.texture.or(texture),
        }
    }
    if finish.texture.is_some() {
        finish.rules.extend(material.texture.is_none().then_some(&IMPLIED_TEXTURE));
        match switches.get(&FACE_COLOUR_TINT) {
            Some(rule) => finish.rules.extend((finish.colour.truncate().min_element() < 1.0).then_some(rule)),
            None => finish.colour = Vec3::ONE.extend(finish.colour.w),
        }
    }
    finish
}

fn without_filler(mut finish: Finish, switches: &RuleSwitches) -> Finish {
    if finish.colour == Vec4::ZERO && switches.is_on(&FILLER_COLOURS) {
        finish.colour = if finish.texture.is_some() { Vec4::ONE } else { GREY };
        finish.rules.push(&FILLER_COLOURS);
    }
    let texels = finish.texture.as_ref().map_or(AlphaClass::Opaque, |texture| texture.alpha());
    finish.has_holes = texels != AlphaClass::Opaque;
    if switches.is_on(&ZERO_ALPHA) && (finish.colour.w <= 0.0 || texels == AlphaClass::Transparent) {
        finish.colour.w = if finish.colour.w <= 0.0 { 1.0 } else { finish.colour.w };
        finish.has_holes &= texels != AlphaClass::Transparent;
        finish.rules.push(&ZERO_ALPHA);
    }
    finish
}
