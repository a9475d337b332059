//! FBI files, which define units.

use std::path::Path;

use serde::Serialize;

use super::tdf::Section;
use crate::assets::{Asset, Assets, has_extension};
use crate::formats::{Candidate, Confidence};
use crate::scene::{Error, Result};

/// The parts of a unit's `[UNITINFO]` that affect its picture or that `info` shows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UnitInfo {
    /// The `UnitName`, which also names the unit's script.
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub side: Option<String>,
    /// The path of the FBI file.
    pub file: String,
    pub is_structure: bool,
    /// The `Objectname`, which names the unit's model.
    #[serde(skip)]
    pub object_name: String,
    #[serde(skip)]
    pub flags: UnitFlags,
    /// Spring's `BuildPic`, a file in `unitpics`.
    #[serde(skip)]
    pub build_picture: Option<String>,
    /// Whether it cannot leave the water. `Floater` does not say that, since commanders have it too.
    #[serde(skip)]
    pub is_naval: bool,
}

bitflags::bitflags! {
    /// The on/off keys of a `[UNITINFO]`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct UnitFlags: u8 {
        const ACTIVATE_WHEN_BUILT = 1 << 0;
        const CAN_FLY = 1 << 1;
        const DIGGER = 1 << 2;
        const CAN_HOVER = 1 << 3;
        const FLOATER = 1 << 4;
        const NO_SHADOW = 1 << 5;
        /// The unit has `ZBuffer=0`.
        const NO_Z_BUFFER = 1 << 6;
    }
}

impl UnitFlags {
    fn parse(info: &Section) -> Self {
        const KEYS: [(&str, UnitFlags); 6] = [
            ("activatewhenbuilt", UnitFlags::ACTIVATE_WHEN_BUILT),
            ("canfly", UnitFlags::CAN_FLY),
            ("digger", UnitFlags::DIGGER),
            ("canhover", UnitFlags::CAN_HOVER),
            ("floater", UnitFlags::FLOATER),
            ("noshadow", UnitFlags::NO_SHADOW),
        ];
        let mut flags = Self::empty();
        for (key, flag) in KEYS {
            flags.set(flag, info.flag(key) == Some(true));
        }
        flags.set(Self::NO_Z_BUFFER, info.flag("zbuffer") == Some(false));
        flags
    }
}

impl UnitInfo {
    pub fn parse(file: &[u8], path: &Path) -> Result<Self> {
        let root = Section::parse(file)?;
        let info = root.section("unitinfo").ok_or_else(|| Error::unsupported("not a unit: it has no [UNITINFO]"))?;
        let text = |key| info.text(key).map(str::to_owned);
        let id = text("unitname").unwrap_or_else(|| file_stem(path));
        let is_not_zero = |key| info.text(key).is_some_and(|value| value.contains(|digit| matches!(digit, '1'..='9')));
        // Spring's units need no `BMcode`. There, a unit is mobile if its speed is not zero.
        let is_mobile = info.flag("bmcode").unwrap_or(is_not_zero("maxvelocity"));
        let needs_water = is_not_zero("minwaterdepth") && !info.text("minwaterdepth").unwrap_or("").starts_with('-');
        let moves_as_boat = info.text("movementclass").is_some_and(|class| class.to_lowercase().contains("boat"));
        Ok(Self {
            object_name: text("objectname").unwrap_or_else(|| id.clone()),
            id,
            name: text("name"),
            description: text("description"),
            side: text("side"),
            file: path.display().to_string(),
            is_structure: !is_mobile,
            flags: UnitFlags::parse(info),
            build_picture: text("buildpic").filter(|name| !name.is_empty()),
            is_naval: needs_water || moves_as_boat,
        })
    }

    /// Returns the name of the FBI file without its extension.
    pub fn file_stem(&self) -> String {
        file_stem(Path::new(&self.file))
    }

    /// Returns the model's name in lower case, without folder or extension, or `None` if the model is not a 3DO.
    pub fn model_name(&self) -> Option<String> {
        const OTHER_SPRING_FORMATS: [&str; 5] = ["s3o", "dae", "obj", "gltf", "glb"];
        let name = self.object_name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        if has_extension(Path::new(&name), &OTHER_SPRING_FORMATS) {
            return None;
        }
        Some(name.strip_suffix(".3do").unwrap_or(&name).to_owned())
    }

    pub fn find_model(&self, assets: &Assets) -> Result<Asset> {
        let Self { id, object_name, .. } = self;
        if self.model_name().is_none() {
            return Err(Error::unsupported(format!("the model of {id}, {object_name}, is not a 3DO")));
        }
        let extension = if has_extension(Path::new(object_name), &["3do"]) { "" } else { ".3do" };
        let path = format!("objects3d/{object_name}{extension}");
        assets.find(&path).ok_or_else(|| {
            let roots = assets.describe_roots();
            Error::not_found(format!("the model of {id}, {path}, is not in {roots}; point --assets at the game"))
        })
    }
}

fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Detects an FBI file. One that is named after its model is only an alias, because a search finds that model anyway.
pub fn detect(Candidate { path, head, length }: Candidate<'_>) -> Confidence {
    if !has_extension(path, &["fbi"]) || head.len() < length {
        return Confidence::None;
    }
    match UnitInfo::parse(head, path).ok().and_then(|unit| unit.model_name()) {
        Some(model) if model == file_stem(path).to_lowercase() => Confidence::Alias,
        Some(_) => Confidence::Content,
        None => Confidence::NotAModel,
    }
}
