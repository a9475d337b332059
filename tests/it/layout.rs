//! Checks that the source follows docs/architecture.md.

use crate::support::{files_below, repository};

/// The layers of modules, from the bottom up. Modules in the same layer must not import each other.
const LAYERS: [&[&str]; 13] = [
    &["scene"],
    &["assets"],
    &["common"],
    &["raster", "formats"],
    &["compose"],
    &["studio"],
    &["shot"],
    &["output"],
    &["thumbnail", "turntable", "sheet", "lineup", "poses", "explain"],
    &["api"],
    &["farm"],
    &["check"],
    &["suite", "viewer"],
];
const FORMATS: [&str; 5] = ["ta", "directx", "warcraft3", "wow", "openbve"];

/// Returns the name and code of each file in the library's modules, without comments.
fn sources() -> Vec<(String, String)> {
    let top = repository().join("src");
    let code = |name: String| {
        let text = std::fs::read_to_string(top.join(&name)).unwrap();
        let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
        (name, Vec::from_iter(lines).join("\n"))
    };
    let is_wanted = |name: &String| {
        name.ends_with(".rs") && !["cli/", "python/", "main.rs", "lib.rs"].iter().any(|prefix| name.starts_with(prefix))
    };
    files_below(&top).into_iter().filter(is_wanted).map(code).collect()
}

/// Returns the first two segments of each path that starts at the crate's root, through `crate::` or `super::`.
fn imports<'c>(file: &str, code: &'c str) -> Vec<(&'c str, &'c str)> {
    let depth = file.split('/').count() - usize::from(file.ends_with("/mod.rs"));
    let name = |path: &'c str| path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
    let paths = ["crate::".to_owned(), "super::".repeat(depth)].map(|start| Vec::from_iter(code.split(&start).skip(1)));
    paths
        .concat()
        .into_iter()
        .map(|path| (name(path), path[name(path).len()..].strip_prefix("::").map_or("", name)))
        .collect()
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let layer = |module: &str| LAYERS.iter().position(|modules| modules.contains(&module));
    let mut violations = Vec::new();
    for (file, code) in sources() {
        let mut components = file.split(['/', '.']);
        let importer = components.next().unwrap();
        let format = components.next().unwrap();
        for (module, inner) in imports(&file, &code) {
            let is_below = module == importer || layer(module).is_some_and(|other| Some(other) < layer(importer));
            let is_other_format =
                module == "formats" && FORMATS.contains(&inner) && (importer, format) != ("formats", inner);
            if !is_below || is_other_format && (format, inner) != ("openbve", "directx") {
                violations.push(format!("{file} uses {module}::{inner}"));
            }
        }
        let may_read = ["assets/file_system.rs", "scene/memory/linux.rs"].contains(&file.as_str());
        if layer(importer) < layer("farm") && !may_read && code.contains("std::fs") {
            violations.push(format!("{file} touches the disk without going through a `FileSystem`"));
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn only_the_gate_writes_or_deletes_files() {
    let calls = ["fs::write", "fs::copy", "fs::rename", "remove_file", "remove_dir", "File::create", "File::options"];
    let top = repository().join("src");
    let writes = |name: &String| {
        let code = std::fs::read_to_string(top.join(name)).unwrap_or_default();
        calls.iter().chain(&["OpenOptions", "persist("]).any(|call| code.contains(call))
    };
    assert_eq!(Vec::from_iter(files_below(&top).into_iter().filter(writes)), ["farm/gate/disk.rs", "farm/gate/mod.rs"]);
}

#[test]
fn no_test_lies_in_the_library_where_it_would_not_run() {
    let top = repository().join("src");
    let has_tests = |name: &String| std::fs::read_to_string(top.join(name)).unwrap().contains("#[test]");
    assert_eq!(Vec::from_iter(files_below(&top).into_iter().filter(has_tests)), [""; 0]);
}

#[test]
fn imports_are_found_through_both_crate_and_super() {
    let code = "use crate::farm::Job; use super::super::shot; use super::lanes;";
    assert_eq!(imports("raster/bin.rs", code), [("farm", "Job"), ("shot", "")]);
}
