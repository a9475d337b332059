//! Finds and loads a train's 3D cab.

use super::find_in_folder;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::part::ObjectPart;
use crate::formats::openbve::paths::FoundFile;
use crate::formats::openbve::xml::{Element, XmlFile};
use crate::scene::{Result, limits};

/// The files that may hold a 3D cab, in OpenBVE's order. The `.cfg` panels that follow them there are flat.
const FILE_NAMES: [&str; 3] = ["panel.xml", "panel.animated.xml", "panel.animated"];

/// Returns the parts of the cab, which is `named` or else in a file with a standard name. A flat panel has none.
pub fn load(loader: &mut ObjectLoader, named: Option<FoundFile>) -> Result<Vec<ObjectPart>> {
    let Some(file) = named.or_else(|| FILE_NAMES.iter().find_map(|name| find_in_folder(loader, name))) else {
        return Ok(Vec::new());
    };
    if file.has_extension("cfg") {
        return Ok(Vec::new());
    }
    if !file.has_extension("xml") {
        return loader.load_object(&file);
    }
    let Some(xml) = XmlFile::read(loader, file)? else { return Ok(Vec::new()) };
    let mut parts = Vec::new();
    for name in xml.root.child("panelanimated").into_iter().flat_map(included_files) {
        if let Some(file) = xml.find(loader, name, "object") {
            parts.extend(loader.load_object(&file)?);
            limits::PARTS.check(parts.len())?;
        }
    }
    Ok(parts)
}

/// Returns the files of the group that always shows. The others are the pages of touch screens.
fn included_files(panel: &Element) -> impl Iterator<Item = &str> {
    let groups = panel.children_named("group").filter(|group| group.number_of("number").unwrap_or(0.0) == 0.0);
    let includes = std::iter::once(panel).chain(groups).flat_map(|parent| parent.children_named("include"));
    includes.filter_map(|include| include.text_of("filename"))
}
