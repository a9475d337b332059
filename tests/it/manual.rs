//! Checks the manual against the program.

use std::path::{Path, PathBuf};

use crate::support::{Scratch, files_below, finish, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

/// Installing is skipped because `.ci/run` tests it, and `cargo test` because it is already running.
#[test]
fn the_commands_of_the_readme_work() {
    let scratch = Scratch::new();
    let readme = page("README.md");
    let mut folder = PathBuf::new();
    let mut count = 0;
    for line in readme.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()) {
        let words = shlex::split(line).unwrap();
        let arguments = match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            [] | ["cargo", "test"] | ["cargo", "install", "--locked", "--path", "."] | ["pip", "install", "."] => {
                continue;
            }
            ["cd", inner] => {
                folder.push(inner);
                continue;
            }
            ["polykiln", rest @ ..] | ["cargo", "run", "--release", "--", rest @ ..] => rest.to_vec(),
            _ => panic!("`{line}` is not understood"),
        };
        let run = finish(scratch.command("").args(arguments).current_dir(scratch.path(&folder))).exits(0);
        assert!(!run.stderr.contains("warning:"), "{line}: {}", run.stderr);
        count += 1;
    }
    assert!(count >= 8);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let docs = files_below(&repository().join("docs")).into_iter().filter(|name| name.ends_with(".md"));
    for name in docs.map(|name| format!("docs/{name}")).chain(["README.md".to_owned()]) {
        let text = page(&name);
        let links = ["](", "src=\""].map(|start| Vec::from_iter(text.split(start).skip(1))).concat();
        for link in links.iter().map(|rest| rest.split([')', '"']).next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { name.clone().into() } else { Path::new(&name).with_file_name(file) };
            assert!(repository().join(&file).exists(), "{name}: {link}");
            let is_the_heading = |line: &str| {
                line.starts_with('#')
                    && line.replace(['#', '`', '.', ',', '\''], "").trim().to_lowercase().replace(' ', "-") == anchor
            };
            assert!(anchor.is_empty() || page(file.to_str().unwrap()).lines().any(is_the_heading), "{name}: {link}");
        }
    }
}

#[test]
fn the_page_of_limits_has_each_with_its_number() {
    let text = page("docs/limits.md").replace(',', "");
    let source = page("src/scene/limits.rs");
    let limits = Vec::from_iter(source.split("unit: \"").skip(1).map(|rest| rest.split_once("\", max: ").unwrap()));
    assert_eq!(limits.len(), source.matches(": Limit =").count());
    for (unit, rest) in limits {
        let numbers = rest
            .split(" }")
            .next()
            .unwrap()
            .split(" << ")
            .map(|number| number.replace('_', "").parse::<u64>().unwrap());
        let row = format!("| {unit} | {} |", numbers.reduce(|number, shift| number << shift).unwrap());
        assert!(text.contains(&row), "{row}");
    }
}
