//! The source keeps to docs/architecture.md.

use crate::support::{files_below, repository};

/// From the bottom up. Those of one row do not know each other.
const ROWS: [&[&str]; 10] = [
    &["scene"],
    &["assets"],
    &["common"],
    &["raster", "formats"],
    &["shot"],
    &["output"],
    &["thumbnail", "turntable", "sheet", "explain"],
    &["api"],
    &["farm"],
    &["check"],
];
const FORMATS: [&str; 5] = ["ta", "directx", "warcraft3", "wow", "openbve"];

/// Each file of the library's modules, without its comments.
fn sources() -> Vec<(String, String)> {
    let top = repository().join("src");
    let code = |name: String| {
        let text = std::fs::read_to_string(top.join(&name)).unwrap();
        let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
        (name, Vec::from_iter(lines).join("\n"))
    };
    let is_wanted =
        |name: &String| name.ends_with(".rs") && !["cli/", "main.rs", "lib.rs"].iter().any(|own| name.starts_with(own));
    files_below(&top).into_iter().filter(is_wanted).map(code).collect()
}

/// The first name of each path that starts at the crate's root, however it gets there, and what follows it.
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
fn a_module_imports_only_from_the_rows_below_its_own() {
    let row = |module: &str| ROWS.iter().position(|row| row.contains(&module));
    let mut faults = Vec::new();
    for (file, code) in sources() {
        let mut steps = file.split(['/', '.']);
        let own = steps.next().unwrap();
        let format = steps.next().unwrap();
        for (module, inner) in imports(&file, &code) {
            let is_below = module == own || row(module).is_some_and(|other| Some(other) < row(own));
            let is_anothers_format =
                module == "formats" && FORMATS.contains(&inner) && (own, format) != ("formats", inner);
            if !is_below || is_anothers_format && (format, inner) != ("openbve", "directx") {
                faults.push(format!("{file} uses {module}::{inner}"));
            }
        }
        if row(own) < row("farm") && file != "assets/file_system.rs" && code.contains("std::fs") {
            faults.push(format!("{file} touches the disk without going through a `FileSystem`"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_test_lies_in_the_library_where_it_would_not_run() {
    let top = repository().join("src");
    let has_tests = |name: &String| std::fs::read_to_string(top.join(name)).unwrap().contains("#[test]");
    assert_eq!(Vec::from_iter(files_below(&top).into_iter().filter(has_tests)), [""; 0]);
}

#[test]
fn the_check_sees_both_ways_to_the_root() {
    let code = "use crate::farm::Job; use super::super::shot; use super::lanes;";
    assert_eq!(imports("raster/bin.rs", code), [("farm", "Job"), ("shot", "")]);
}
