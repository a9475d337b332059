//! Refuses to overwrite files that polykiln did not make, so that a wrong argument cannot destroy a model or plan.

use std::path::Path;

use serde_json::Value;

use crate::assets::{DiskFs, FileSystem, read_file};
use crate::scene::{Error, Result};
use crate::shot::Renderer;

/// A kind of text file that polykiln writes.
#[derive(PartialEq)]
enum TextKind {
    Page,
    /// Any JUnit file, since those of polykiln have no mark that sets them apart.
    JUnit,
    Report,
    JsonAtlas,
    /// Any `SpriteFrames` resource, since those of polykiln have no mark that sets them apart.
    GodotAtlas,
}

impl TextKind {
    fn of(content: &[u8]) -> Option<Self> {
        if let Ok(json) = serde_json::from_slice::<Value>(content) {
            let is_report = json["version"] == 1 && json["jobs"].is_array();
            return if is_report {
                Some(Self::Report)
            } else {
                (json["meta"]["app"] == "polykiln").then_some(Self::JsonAtlas)
            };
        }
        let text = String::from_utf8_lossy(content);
        if text.contains(r#"<meta name="generator" content="polykiln">"#) {
            Some(Self::Page)
        } else if text.contains("<testsuites name=") {
            Some(Self::JUnit)
        } else if text.contains(r#"[gd_resource type="SpriteFrames" format=3]"#) {
            Some(Self::GodotAtlas)
        } else {
            None
        }
    }
}

/// Fails unless `file` is missing, is empty, or is the same kind of page, report or atlas as `content`.
pub fn refuse_foreign(file: &Path, content: &[u8]) -> Result<()> {
    let existing = read_file(file).unwrap_or_default();
    if existing.is_empty() || TextKind::of(&existing).is_some_and(|kind| TextKind::of(content) == Some(kind)) {
        return Ok(());
    }
    let message = "this is no report or atlas file of the kind to be written, so it was not replaced";
    Err(Error::invalid_option(message).in_file(file))
}

/// Fails unless `file` is missing, is empty, or is a picture.
pub fn refuse_non_picture(file: &Path) -> Result<()> {
    const SIGNATURE_BYTES: usize = 64;
    let head = <dyn FileSystem>::read_prefix(&DiskFs, file, SIGNATURE_BYTES).unwrap_or_default().bytes;
    if head.is_empty() || image::guess_format(&head).is_ok() {
        return Ok(());
    }
    Err(Error::invalid_option("this file is no picture, so it was not replaced by one").in_file(file))
}

/// Fails if `output` is the model's own file, or one that was read for it.
pub fn refuse_input(renderer: &Renderer, output: &Path) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let is_same = |input: &Path| input.canonicalize().is_ok_and(|input| input == existing);
    if is_same(renderer.path()) || renderer.assets().usage().read.iter().any(|input| is_same(input)) {
        return Err(Error::invalid_option(format!("the model uses {}: write the picture elsewhere", output.display())));
    }
    Ok(())
}
