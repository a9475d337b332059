//! Checks the project's goldens.

use polykiln::internals::formats;
use polykiln::internals::scene::Rule;

use crate::builders;
use crate::support::{Scratch, finish, repository, write_file};

/// Set this variable to rewrite the generated files. The test then fails, so that no change is accepted unnoticed.
const REBUILD: &str = "POLYKILN_REBUILD";

#[track_caller]
fn assert_files_are_current(files: builders::Files) {
    // Encoders change between versions, so pictures are compared as pixels.
    let content = |bytes: &[u8]| {
        image::load_from_memory(bytes).map_or_else(|_| bytes.to_vec(), |picture| picture.into_rgba8().into_raw())
    };
    let differs = |(name, bytes): &(String, Vec<u8>)| {
        std::fs::read(repository().join(name)).map_or(true, |old| content(&old) != content(bytes))
    };
    let outdated: Vec<_> = files.into_iter().filter(differs).collect();
    if std::env::var_os(REBUILD).is_some() {
        for (name, bytes) in &outdated {
            write_file(&repository().join(name), bytes);
        }
    }
    let names: Vec<_> = outdated.iter().map(|(name, _)| name).collect();
    assert!(names.is_empty(), "out of date: {names:?}; `{REBUILD}=1 cargo test` writes them");
}

#[test]
fn binary_models_match_their_builders() {
    assert_files_are_current(builders::under("golden", builders::all()));
}

/// Checks the project's plan, with the results going to `scratch`. Returns the exit code and each picture's result.
fn check(scratch: &Scratch, options: &str) -> (i32, Vec<serde_json::Value>) {
    let run = finish(
        scratch.command(&format!("check -o out --report report.json {options}")).arg(repository().join("golden")),
    );
    assert!(run.code < 2, "{}", run.stderr);
    print!("{}", run.text());
    (run.code, scratch.json("report.json")["pictures"].as_array().unwrap().clone())
}

#[test]
fn every_golden_matches_and_no_model_warns_without_cause() {
    let (code, pictures) = check(&Scratch::new(), "--strict --allow missing-texture");
    assert!(code == 0 && pictures.len() > formats::rules().count());
}

/// Returns the name of a rule's golden and its picture with the rule off, or `None` if the picture does not change.
fn without(rule: &Rule) -> Option<(String, Vec<u8>)> {
    let scratch = Scratch::new();
    let (format, name) = rule.id.split_once('.').unwrap();
    let (_, pictures) = check(&scratch, &format!("--only {format}/**/{name} --disable-rule {}", rule.id));
    let changed =
        pictures.iter().find(|picture| picture["result"] == "changed" || picture["result"] == "size-changed")?["name"]
            .as_str()
            .unwrap()
            .to_owned();
    let picture = scratch.read(format!("out/{changed}"));
    Some((changed, picture))
}

#[test]
fn each_rule_has_a_golden_that_changes_when_it_is_off_and_the_page_of_rules_shows_it() {
    let mut page = String::from(
        "# Draw rules\n\n\
         A rule is one visible decision that a format makes. `--disable-rule ID` draws without it, as a general viewer\n\
         would, and `explain` and `check` name the rules behind a pixel. A test generates this page from `polykiln rules`\n\
         and the models under `golden/`.\n",
    );
    let mut files = Vec::new();
    for format in formats::ALL {
        page += &format!("\n## {}\n\n| Rule | On | Off |\n|---|---|---|\n", format.title);
        for rule in format.rules {
            let (on, picture) = without(rule).unwrap_or_else(|| panic!("no golden changes without {}", rule.id));
            let off = format!("rules/{}.off.png", rule.id);
            let id = rule.id;
            let summary = rule.summary;
            let naive = rule.naive;
            let known = rule.evidence.describe();
            page += &format!(
                "| **`{id}`** ({known})<br>{summary}<br>*Off:* {naive} | ![on](../golden/{on}) | ![off]({off}) |\n"
            );
            files.push((format!("docs/{off}"), picture));
        }
    }
    files.push(("docs/rules.md".to_owned(), page.into_bytes()));
    assert_files_are_current(files);
}
