//! Recognises the files that polykiln writes by their content, in this version and in every earlier one.

use std::path::Path;

use serde_json::Value;

use crate::assets::{DiskFs, FileSystem, has_extension, text};
use crate::output::is_own_picture;
use crate::scene::limits;

/// A kind of file that polykiln writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Picture,
    Atlas,
    Page,
    Report,
    JUnit,
    Manifest,
    InputList,
    /// The template of an Open Job Description bundle, or its parameter values.
    JobBundle,
    /// The record of the files that `collect` copied.
    Ledger,
    ManPage,
    /// The index of a conformance suite.
    Suite,
    /// The thumbnailer entry, or its list of media types.
    DesktopFile,
}

impl FileKind {
    /// Returns the kind of one of a job's outputs.
    pub fn of_output(path: &Path) -> Self {
        if has_extension(path, &["json", "tres"]) { Self::Atlas } else { Self::Picture }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Picture => "picture",
            Self::Atlas => "atlas file",
            Self::Page => "web page",
            Self::Report => "report",
            Self::JUnit => "JUnit file",
            Self::Manifest => "manifest",
            Self::InputList => "list of inputs",
            Self::JobBundle => "part of a job bundle",
            Self::Ledger => "record of collected files",
            Self::ManPage => "man page",
            Self::Suite => "index of a suite",
            Self::DesktopFile => "desktop file",
        }
    }

    /// Returns whether polykiln wrote the file at `path` as this kind of file.
    pub(super) fn is_kind_of(self, path: &Path) -> bool {
        // A PNG can be large, and has its mark just after its header and palette.
        const PNG_HEAD_BYTES: usize = 4096;
        let is_png = self == Self::Picture && has_extension(path, &["png"]);
        let recognises =
            |len| <dyn FileSystem>::read_prefix(&DiskFs, path, len).is_ok_and(|file| self.recognises(&file.bytes));
        is_png && recognises(PNG_HEAD_BYTES) || recognises(limits::FILE_BYTES.max)
    }

    fn recognises(self, file: &[u8]) -> bool {
        let text = || text::decode(file);
        let has_json = |test: fn(&Value) -> bool| serde_json::from_str(&text()).is_ok_and(|json| test(&json));
        match self {
            Self::Picture => is_own_picture(file),
            Self::Atlas => has_json(|json| json["meta"]["app"] == "polykiln") || is_godot_atlas(&text()),
            Self::Page => text().contains(r#"<meta name="generator" content="polykiln">"#),
            Self::Report => has_json(is_report),
            Self::JUnit => is_junit(&text()),
            Self::Manifest => has_json(|json| json["version"].is_u64() && json["made_by"].is_object()),
            Self::InputList => has_json(|json| has_keys(json, &["version", "plan", "jobs"])),
            Self::JobBundle => has_json(is_part_of_bundle),
            Self::Ledger => has_json(|json| has_keys(json, &["version", "collected"])),
            Self::ManPage => text().lines().any(|line| line.starts_with(".TH polykiln")),
            Self::Suite => has_json(|json| has_keys(json, &["version", "polykiln", "background", "rules"])),
            Self::DesktopFile => text().contains("model/x-total-annihilation-3do"),
        }
    }
}

/// Returns whether a JSON object has exactly these keys, in this order.
fn has_keys(json: &Value, keys: &[&str]) -> bool {
    json.as_object().is_some_and(|object| object.keys().eq(keys))
}

fn is_report(json: &Value) -> bool {
    let is_job = |job: &Value| job["input"].is_string() && job["timing_ms"].is_object();
    (has_keys(json, &["version", "jobs"]) || has_keys(json, &["version", "jobs", "pictures"]))
        && json["jobs"].as_array().is_some_and(|jobs| jobs.iter().all(is_job))
}

/// Returns whether a file has one suite that repeats the attributes of the whole file, as ours do.
fn is_junit(text: &str) -> bool {
    let root = text.split_once("<testsuites").and_then(|(_, rest)| rest.split_once('>'));
    root.is_some_and(|(attributes, content)| {
        attributes.starts_with(" name=")
            && content.trim_start().starts_with(&format!(r#"<testsuite{attributes} skipped="0""#))
    })
}

/// Godot adds a `uid` to the header, and numbers the textures in its own way, when it saves a resource.
fn is_godot_atlas(text: &str) -> bool {
    text.starts_with(r#"[gd_resource type="SpriteFrames" format=3]"#) && text.contains(r#" id="p0"]"#)
}

fn is_part_of_bundle(json: &Value) -> bool {
    const PARAMETERS: [&str; 5] = ["Program", "Project", "Plan", "Inputs", "Out"];
    let lists_parameters =
        |list: &Value| PARAMETERS.iter().enumerate().all(|(index, name)| list[index]["name"] == *name);
    lists_parameters(&json["parameterDefinitions"])
        || lists_parameters(&json["parameterValues"])
        || PARAMETERS.iter().all(|name| json[name].is_string())
}
