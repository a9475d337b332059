//! Unit definitions, which are FBI files or Spring's Lua files.

use std::path::Path;

use serde::Serialize;

use super::lua;
use super::model::{ModelFormat, UnitModel};
use crate::assets::{Asset, Assets, has_extension};
use crate::formats::ta::tdf::Section;
use crate::scene::{Error, Result};

const OBJECT_NAME: &str = "objectname";
const SCRIPT: &str = "script";

/// The parts of a unit's definition that affect its picture or that `info` shows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UnitInfo {
    /// The `UnitName`, or the unit's key in Lua. By default it also names the unit's script.
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub side: Option<String>,
    /// The path of the definition's file.
    pub file: String,
    pub is_structure: bool,
    /// The models of the features that the definition holds, which are its wreck and its heap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wrecks: Vec<String>,
    /// The `Objectname`, which names the unit's model.
    #[serde(skip)]
    pub object_name: String,
    /// Spring's `Script`, a file in `scripts`.
    #[serde(skip)]
    pub script: Option<String>,
    /// What only running the Lua file would tell: `model`, `script` or both.
    #[serde(skip)]
    pub computed: Vec<&'static str>,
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
    /// The on/off keys of a unit.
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
    /// Returns the units that a file defines, of which there is at least one.
    pub fn parse_all(file: &[u8], path: &Path) -> Result<Vec<Self>> {
        if is_lua(path) {
            return Self::in_lua(&lua::scan(file)?, path);
        }
        let root = Section::parse(file)?;
        let info = root.section("unitinfo").ok_or_else(|| Error::unsupported("not a unit: it has no [UNITINFO]"))?;
        Ok(vec![Self::new(info, None, path)])
    }

    /// Finds the tables that name a model. One inside another is a unit under its key, as in `return { name = {...} }`.
    fn in_lua(root: &Section, path: &Path) -> Result<Vec<Self>> {
        let names_model = |table: &&Section| table.has(OBJECT_NAME);
        let mut units = Vec::new();
        for outer in &root.sections {
            if names_model(&outer) {
                units.push(Self::new(outer, None, path));
            } else {
                let keyed = outer.sections.iter().filter(names_model);
                units
                    .extend(keyed.map(|table| Self::new(table, Some(&table.name).filter(|key| !key.is_empty()), path)));
            }
        }
        // The name may be set once the table is made, as in `unit.objectname = "a.s3o"`.
        if let [unit] = &mut units[..]
            && unit.computed.contains(&"model")
            && let Some(name) = root.text(OBJECT_NAME)
        {
            name.clone_into(&mut unit.object_name);
            unit.computed.retain(|&what| what != "model");
        }
        if units.is_empty() && (names_model(&root) || !root.sections.is_empty()) {
            units.push(Self::new(root, None, path));
        }
        if units.is_empty() { Err(Error::unsupported("not a unit: it has no table")) } else { Ok(units) }
    }

    fn new(info: &Section, key: Option<&String>, path: &Path) -> Self {
        let text = |key| info.text(key).map(str::to_owned);
        let id = key.cloned().or_else(|| text("unitname")).unwrap_or_else(|| file_stem(path));
        let is_not_zero = |key| info.text(key).is_some_and(|value| value.contains(|digit| matches!(digit, '1'..='9')));
        // Spring's units need no `BMcode`. There, a unit is mobile if its speed is not zero.
        let is_speed_in_lua = |key| is_lua(path) && info.has(key) && (is_not_zero(key) || info.text(key).is_none());
        let has_speed = is_not_zero("maxvelocity") || ["maxvelocity", "speed"].into_iter().any(is_speed_in_lua);
        let needs_water = is_not_zero("minwaterdepth") && !info.text("minwaterdepth").unwrap_or("").starts_with('-');
        let moves_as_boat = info.text("movementclass").is_some_and(|class| class.to_lowercase().contains("boat"));
        let features = info.section("featuredefs").into_iter().flat_map(|features| &features.sections);
        let computed = [
            (is_lua(path) && info.text(OBJECT_NAME).is_none()).then_some("model"),
            (is_lua(path) && info.has(SCRIPT) && info.text(SCRIPT).is_none()).then_some("script"),
        ];
        Self {
            object_name: text(OBJECT_NAME).unwrap_or_else(|| id.clone()),
            id,
            name: text("name"),
            description: text("description"),
            side: text("side"),
            file: path.display().to_string(),
            is_structure: !info.flag("bmcode").unwrap_or(has_speed),
            wrecks: features.filter_map(|feature| feature.text("object")).map(str::to_owned).collect(),
            script: text(SCRIPT),
            computed: computed.into_iter().flatten().collect(),
            flags: UnitFlags::parse(info),
            build_picture: text("buildpic").filter(|name| !name.is_empty()),
            is_naval: needs_water || moves_as_boat,
        }
    }

    pub fn is_lua(&self) -> bool {
        is_lua(Path::new(&self.file))
    }

    /// Returns the name of the definition's file without its extension.
    pub fn file_stem(&self) -> String {
        file_stem(Path::new(&self.file))
    }

    /// Returns the model that the unit names, or `None` if that is in a format that polykiln does not read.
    pub fn model(&self) -> Option<UnitModel> {
        UnitModel::named(&self.object_name)
    }

    /// Looks for the unit's model as the engine does. Without an extension, a 3DO is tried before an S3O.
    pub fn find_model(&self, assets: &Assets) -> Result<Asset> {
        let Self { id, object_name, .. } = self;
        let Some(model) = self.model() else {
            return Err(Error::unsupported(format!("the model of {id}, {object_name}, is not a 3DO or an S3O")));
        };
        let names = match model.format {
            Some(_) => vec![object_name.clone()],
            None => ModelFormat::ALL.map(|format| format!("{object_name}.{}", format.extension())).into(),
        };
        let find = |name: &String| assets.find(&format!("objects3d/{name}")).or_else(|| assets.find(name));
        names.iter().find_map(find).ok_or_else(|| {
            if self.computed.contains(&"model") {
                let cause = "has no literal `objectname`, and polykiln does not run Lua; open the model itself";
                return Error::unsupported(format!("the definition of {id} {cause}"));
            }
            let path = format!("objects3d/{}", names[0]);
            let roots = assets.describe_roots();
            Error::not_found(format!("the model of {id}, {path}, is not in {roots}; point --assets at the game"))
        })
    }
}

pub fn is_lua(path: &Path) -> bool {
    has_extension(path, &["lua"])
}

pub fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
