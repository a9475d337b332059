//! Finds textures. Their names are only hints: the artist's own path, in any case and code page,
//! and often with another extension than the file that was shipped.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::assets::text::{legacy_name, legacy_spellings};
use crate::assets::{Asset, FileTree, first_found};
use crate::formats::LoadContext;
use crate::scene::{Texture, TextureInfo};

const FOLDERS: [&str; 3] = ["textures", "texture", "tex"];
pub const EXTENSIONS: [&str; 6] = ["png", "dds", "tga", "jpg", "jpeg", "bmp"];

/// The paths to try for a name, best first. `home` is the model's folder within its root.
fn candidates(stored: &[u8], home: &str) -> Vec<String> {
    let mut paths = Vec::new();
    // Decoding comes first, since the second byte of a Shift-JIS character can be a backslash.
    for name in legacy_spellings(stored) {
        let steps: Vec<&str> = name.split(['/', '\\', ':']).filter(|step| !step.is_empty()).collect();
        let Some(file) = steps.last() else { continue };
        let tails = (0..steps.len()).rev().take(8).rev().map(|start| steps[start..].join("/"));
        paths.extend([format!("{home}/{}", steps.join("/")), format!("{home}/{file}")]);
        paths.extend(
            [home, &format!("{home}/..")]
                .iter()
                .flat_map(|near| FOLDERS.map(|folder| format!("{near}/{folder}/{file}"))),
        );
        paths.extend(tails.flat_map(|tail| [format!("{home}/{tail}"), tail]));
        paths.extend(FOLDERS.map(|folder| format!("{folder}/{file}")));
    }
    paths
}

fn search(stored: &[u8], home: &str, find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    first_found(&candidates(stored, home), &EXTENSIONS, find)
}

/// The nearest folder that has all the textures, or else the most.
pub fn find_root(context: &mut LoadContext, names: &[&[u8]]) {
    // Enough to tell one folder from another.
    let names = &names[..names.len().min(16)];
    let found_in = |tree: &FileTree, home: &str| {
        names.iter().filter(|name| search(name, home, |path| tree.find(path)).is_some()).count()
    };
    context.assets.find_root(&[], names.len(), found_in);
}

/// The textures of one model, each looked for once.
pub struct Library<'a> {
    context: &'a LoadContext,
    by_name: BTreeMap<Vec<u8>, Option<Arc<Texture>>>,
    pub uses: Vec<TextureInfo>,
}

impl<'a> Library<'a> {
    pub fn new(context: &'a LoadContext) -> Self {
        Self { context, by_name: BTreeMap::new(), uses: Vec::new() }
    }

    pub fn get(&mut self, stored: &[u8]) -> Option<Arc<Texture>> {
        if let Some(known) = self.by_name.get(stored) {
            return known.clone();
        }
        let assets = &self.context.assets;
        let file = search(stored, assets.model_dir(), |path| assets.find(path));
        let texture = file.as_ref().and_then(|file| self.context.ok_or_warn(assets.texture(file)));
        self.uses.push(TextureInfo {
            name: legacy_name(stored),
            found: texture.is_some(),
            file: file.map(|file| file.path().display().to_string()),
        });
        self.by_name.insert(stored.to_vec(), texture.clone());
        texture
    }

    pub fn warn_of_missing(&self) {
        let missing: Vec<_> =
            self.uses.iter().filter(|texture| texture.file.is_none()).map(|texture| &*texture.name).collect();
        self.context.warn_of_missing_textures(&missing, || {
            let places = self.context.assets.describe_roots();
            format!("looked beside the model and in the textures folders of {places}; add a folder with --assets")
        });
    }
}
