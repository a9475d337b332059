//! The names by which units refer to models.

use std::path::Path;

use crate::assets::{Assets, has_extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelFormat {
    ThreeDo,
    S3o,
}

impl ModelFormat {
    /// The formats, in the order in which the engine tries their extensions.
    pub const ALL: [Self; 2] = [Self::ThreeDo, Self::S3o];

    pub fn extension(self) -> &'static str {
        match self {
            Self::ThreeDo => "3do",
            Self::S3o => "s3o",
        }
    }
}

/// A model, as a unit names it. All names are in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnitModel {
    /// The folder below `objects3d`, which is usually empty.
    pub folder: String,
    pub stem: String,
    /// This is `None` for a name without an extension.
    pub format: Option<ModelFormat>,
}

impl UnitModel {
    /// Parses an `Objectname`. Returns `None` for a format that polykiln does not read.
    pub fn named(name: &str) -> Option<Self> {
        const OTHER_SPRING_FORMATS: [&str; 4] = ["dae", "obj", "gltf", "glb"];
        let path = name.to_lowercase().replace('\\', "/");
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", &path));
        if has_extension(Path::new(file), &OTHER_SPRING_FORMATS) {
            return None;
        }
        let format = ModelFormat::ALL.into_iter().find(|format| has_extension(Path::new(file), &[format.extension()]));
        let stem = file.rsplit_once('.').filter(|_| format.is_some()).map_or(file, |(stem, _)| stem);
        Some(Self { folder: below_objects3d(folder), stem: stem.to_owned(), format })
    }

    /// Returns the model that was opened.
    pub fn opened(assets: &Assets, format: ModelFormat) -> Self {
        let folder = below_objects3d(&assets.model_dir().to_lowercase());
        Self { folder, stem: assets.model_stem().to_lowercase(), format: Some(format) }
    }

    /// Returns a name that [`UnitModel::named`] reads back.
    pub fn path(&self) -> String {
        let extension = self.format.map(|format| format!(".{}", format.extension())).unwrap_or_default();
        format!("{}/{}{extension}", self.folder, self.stem)
    }

    /// Returns whether this name may mean a model. The folder need not agree, since the model may have been moved.
    pub fn may_be(&self, model: &Self) -> bool {
        self.stem == model.stem && (self.format.is_none() || self.format == model.format)
    }
}

fn below_objects3d(folder: &str) -> String {
    let names = folder.split('/').filter(|name| !name.is_empty()).skip_while(|&name| name == "objects3d");
    Vec::from_iter(names).join("/")
}
