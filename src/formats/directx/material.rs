//! Loads the textures of the stored materials, and applies the rules that decide how they look.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::document::{Document, Material, Specular};
use super::rules::*;
use super::textures;
use crate::assets::Asset;
use crate::assets::text::legacy_name;
use crate::common::rule_log::RuleLog;
use crate::common::texture_set::{TextureRef, TextureSet};
use crate::formats::LoadContext;
use crate::scene::{AlphaClass, Result, Rule, RuleSwitches, Texture, TextureInfo};

/// The colour that the DirectX SDK's viewer gives a mesh without a material.
const DEFAULT_COLOUR: Vec4 = Vec4::new(0.5, 0.5, 0.5, 1.0);

/// A material that is ready to draw with.
#[derive(Clone, Debug)]
pub struct ResolvedMaterial {
    /// The material and its textures, as `explain` names them.
    pub description: String,
    pub colour: Vec4,
    pub specular: Specular,
    pub emissive: Vec3,
    pub texture: Option<Arc<Texture>>,
    /// Whether the texture has transparent texels that are to be honoured.
    pub uses_texture_alpha: bool,
    pub sphere_map: Option<SphereMap>,
    /// The rules that affected the material.
    pub rules: Vec<&'static Rule>,
}

impl ResolvedMaterial {
    /// Returns whether it is at nearly full brightness without any light.
    pub fn is_lamp(&self) -> bool {
        self.emissive.max_element() >= 0.8
    }
}

/// A MikuMikuDance environment map.
#[derive(Clone, Debug)]
pub struct SphereMap {
    pub texture: Arc<Texture>,
    /// Whether it is added (`.spa`) and not multiplied (`.sph`).
    pub is_additive: bool,
}

/// All materials of a model.
pub struct Materials {
    /// One material for each of [`Document::materials`].
    pub resolved: Vec<ResolvedMaterial>,
    /// The material of faces that have none.
    pub default: ResolvedMaterial,
    pub textures: Vec<TextureInfo>,
}

impl Materials {
    /// Resolves a document's materials. `texture_override` is the user's texture for all of them.
    pub fn load(
        document: &Document,
        texture_override: Option<&Path>,
        switches: &RuleSwitches,
        context: &mut LoadContext,
    ) -> Result<Self> {
        let mut names: Vec<_> =
            document.materials.iter().flat_map(|material| texture_names(material, switches)).collect();
        names.sort_unstable();
        names.dedup();
        textures::find_root(context, &names);

        let model_texture = match texture_override {
            Some(path) => Some(ModelTexture::from_setting(path, context)?),
            None if names.is_empty() && switches.is_on(&IMPLIED_TEXTURE) => ModelTexture::implied(document, context),
            None => None,
        };
        let resolver = Resolver {
            context,
            switches,
            model_texture,
            has_faint_alpha: has_faint_alpha(document),
            textures: TextureSet::default(),
        };
        let resolve = |(index, material): (usize, &Material)| match material.id.name.as_str() {
            "" => resolver.resolve(material, format!("material {index}")),
            name => resolver.resolve(material, format!("material {name}")),
        };
        let resolved = document.materials.iter().enumerate().map(resolve).collect();
        let grey = Material { face_colour: DEFAULT_COLOUR, ..Material::default() };
        let default = resolver.resolve(&grey, "no material".to_owned());

        resolver.textures.warn_of_missing(&context.warnings, || textures::advice(&context.assets));
        let mut textures = resolver.textures.infos();
        if let Some(model_texture) = &resolver.model_texture {
            textures.push(model_texture.reference.info());
        }
        Ok(Self { resolved, default, textures })
    }
}

/// Returns whether all faces have one low alpha. Glass is different, since the model then has solid parts too.
fn has_faint_alpha(document: &Document) -> bool {
    const MAX_FAINT_ALPHA: f32 = 0.5;
    let Some(alpha) = document.materials.first().map(|material| material.face_colour.w) else { return false };
    alpha > 0.0
        && alpha < MAX_FAINT_ALPHA
        && document.materials.iter().all(|material| material.face_colour.w == alpha)
        && document.meshes.iter().all(|mesh| !mesh.materials.is_empty() || mesh.faces.count() == 0)
}

/// Returns the texture names of a material. MikuMikuDance allows two, separated by `*`.
fn texture_names<'a>(material: &'a Material, switches: &RuleSwitches) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let stored = match (&material.texture, &material.effect_texture) {
        (Some(name), _) => name.as_slice(),
        (None, Some(name)) if switches.is_on(&IMPLIED_TEXTURE) => name.as_slice(),
        _ => &[],
    };
    stored.split(|&byte| byte == b'*').filter(|name| !name.is_empty())
}

/// One texture for the whole model, as games assign to models that name none.
struct ModelTexture {
    reference: TextureRef,
    texture: Arc<Texture>,
    /// Whether it was found by the model's name, and not given by the user.
    is_implied: bool,
}

impl ModelTexture {
    fn from_setting(path: &Path, context: &LoadContext) -> Result<Self> {
        let file = Asset::from_path(path);
        let texture = context.assets.texture(&file)?;
        Ok(Self { reference: TextureRef::new(file.name().into_owned(), Some(file)), texture, is_implied: false })
    }

    /// Returns the image that has the model's name, if the model looks as if it expects a texture.
    fn implied(document: &Document, context: &mut LoadContext) -> Option<Self> {
        let has_uvs =
            document.meshes.iter().any(|mesh| !mesh.attributes.uvs.is_empty() || !mesh.vertex_data.uvs.is_empty());
        // Exporters add one grey material by default. If the author chose colours, an image with the model's name is
        // taken for a preview picture and not for a texture.
        let is_uncoloured = match document.materials.as_slice() {
            [] => true,
            [Material { face_colour: colour, .. }] => colour.x == colour.y && colour.y == colour.z,
            _ => false,
        };
        if !has_uvs || !is_uncoloured {
            return None;
        }
        let file = textures::named_after_model(&mut context.assets)?;
        let reference = TextureRef::new(file.name().into_owned(), Some(file));
        let texture = reference.decode(&context.assets, &context.warnings)?;
        Some(Self { reference, texture, is_implied: true })
    }
}

/// Turns stored materials into resolved ones.
struct Resolver<'a> {
    context: &'a LoadContext,
    switches: &'a RuleSwitches,
    model_texture: Option<ModelTexture>,
    has_faint_alpha: bool,
    /// The textures that materials name, by their stored bytes.
    textures: TextureSet<Vec<u8>>,
}

impl Resolver<'_> {
    fn resolve(&self, stored: &Material, description: String) -> ResolvedMaterial {
        let mut log = RuleLog::new(self.switches);
        let mut material = ResolvedMaterial {
            description,
            colour: stored.face_colour,
            specular: stored.specular,
            emissive: stored.emissive,
            texture: None,
            uses_texture_alpha: false,
            sphere_map: None,
            rules: Vec::new(),
        };
        if let Some(model_texture) = &self.model_texture {
            material.description += &format!(", texture {}", model_texture.reference.name());
            material.colour = Vec4::ONE;
            material.texture = Some(Arc::clone(&model_texture.texture));
            log.record_if(&IMPLIED_TEXTURE, model_texture.is_implied);
        } else {
            self.add_named_textures(&mut material, stored, &mut log);
        }
        if log.apply_if(&IGNORE_FAINT_ALPHA, self.has_faint_alpha && material.colour.w < 1.0) {
            material.colour.w = 1.0;
        }
        repair_unset_values(&mut material, &mut log);
        material.rules = log.into_rules();
        material
    }

    fn add_named_textures(&self, material: &mut ResolvedMaterial, stored: &Material, log: &mut RuleLog<'_>) {
        let LoadContext { assets, warnings, .. } = self.context;
        for name in texture_names(stored, self.switches) {
            let reference = self.textures.find(name.to_vec(), &legacy_name(name), || textures::find(assets, name));
            let Some(texture) = reference.decode(assets, warnings) else {
                material.description += &format!(", missing texture {}", reference.name());
                continue;
            };
            material.description += &format!(", texture {}", reference.name());
            let has_extension =
                |extension| name.last_chunk::<4>().is_some_and(|end| end.eq_ignore_ascii_case(extension));
            let is_additive = has_extension(b".spa");
            if log.apply_if(&SPHERE_MAPS, is_additive || has_extension(b".sph")) {
                material.sphere_map = Some(SphereMap { texture, is_additive });
            } else {
                material.texture.get_or_insert(texture);
            }
        }
        if material.texture.is_none() {
            return;
        }
        log.record_if(&IMPLIED_TEXTURE, stored.texture.is_none());
        log.record_if(&FACE_COLOUR_TINT, material.colour.truncate().min_element() < 1.0);
        if !log.is_on(&FACE_COLOUR_TINT) {
            material.colour = Vec3::ONE.extend(material.colour.w);
        }
    }
}

/// Replaces the colours and alphas that an exporter left at zero, and decides whether the texture's alpha counts.
fn repair_unset_values(material: &mut ResolvedMaterial, log: &mut RuleLog<'_>) {
    if log.apply_if(&IGNORE_ZERO_COLOURS, material.colour == Vec4::ZERO) {
        material.colour = if material.texture.is_some() { Vec4::ONE } else { DEFAULT_COLOUR };
    }
    if log.apply_if(&IGNORE_ZERO_ALPHA, material.colour.w <= 0.0) {
        material.colour.w = 1.0;
    }
    let texture_alpha = material.texture.as_ref().map_or(AlphaClass::Opaque, |texture| texture.alpha());
    let ignores_texture_alpha = log.apply_if(&IGNORE_ZERO_ALPHA, texture_alpha == AlphaClass::Transparent);
    material.uses_texture_alpha = texture_alpha != AlphaClass::Opaque && !ignores_texture_alpha;
}
