//! Tests of the HTML, JUnit and GitHub reports.

use quick_xml::events::Event;

use crate::builders::ta::*;
use crate::check::{accepted_mod, two_tiles};
use crate::support::{Scratch, finish, repository};

const HOSTILE: &str = "<img src=x onerror=alert(1)>|`&\"\n::stop::\x01";

/// Makes a mod in which `a` has a small change and a hostile texture name, `b` a large change, `c` is stale and `d` is new.
fn changed_mod() -> Scratch {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured(HOSTILE)));
    scratch.write("objects3d/b.3do", Piece::new("moved", [3., 9., 0.]).tile(0., 0., Face::textured("Letter")).bytes());
    std::fs::rename(scratch.path("objects3d/c.3do"), scratch.path("objects3d/d's [1].3do")).unwrap();
    scratch
}

#[test]
fn junit_is_well_formed_and_counts_each_picture() {
    let scratch = changed_mod();
    scratch.write("objects3d/broken.3do", "");
    scratch.run("check --junit junit.xml").exits(2);
    let xml = String::from_utf8(scratch.read("junit.xml")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut tags = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tags.push(tag.name().0.to_owned()),
            Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| tags.iter().filter(|tag| *tag == name).count();
    assert_eq!(["testsuites", "testsuite", "testcase", "failure", "error", "img"].map(count), [1, 1, 5, 4, 1, 0]);
    assert!(
        xml.contains(r#"tests="5" failures="4" errors="1""#)
            && xml.contains("ta.missing-texture-fill")
            && !xml.contains('\x01')
    );
}

#[test]
fn github_gets_a_summary_and_annotations_in_which_names_stay_text() {
    let scratch = changed_mod();
    assert!(!scratch.run("check").text().contains("::error"));
    scratch.write("summary.md", "earlier\n");
    let run = finish(scratch.command("check").env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md"))
        .exits(1);
    let run = run.says("::error file=objects3d/a.3do,title=icons/a.3do.png%3A changed::256 pixels changed");
    let everything = run.text() + &run.stderr;
    assert!(everything.lines().all(|line| !line.trim_start().starts_with("::") || line.starts_with("::error ")));
    let summary = String::from_utf8(scratch.read("summary.md")).unwrap();
    assert!(summary.starts_with("earlier\n### polykiln") && !summary.contains("<img"));
    assert!(
        summary
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.matches('|').count() == 4 && !row.contains('`'))
    );
}

#[test]
fn the_page_holds_its_pictures_and_escapes_names() {
    let scratch = changed_mod();
    scratch.run("check --html report.html").exits(1).says("open report.html");
    let page = String::from_utf8(scratch.read("report.html")).unwrap();
    assert_eq!(page.matches("data:image/png").count(), 3 + 3 + 1 + 1);
    assert!(!page.contains("<img src=x") && !page.contains("://"));
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn the_page_works_in_a_browser_and_its_command_accepts_one_picture() {
    let scratch = changed_mod();
    scratch.run("check --html report.html").exits(1);
    let screenshots = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
    let mut driver = std::process::Command::new("python3");
    let driven = finish(
        driver.arg(repository().join("tests/readers/report.py")).arg(scratch.path("report.html")).arg(screenshots),
    )
    .exits(0);
    let words = shlex::split(&driven.text()).unwrap();
    finish(scratch.command("").args(&words[1..])).exits(0).says("added 1 golden: icons/d's [1].3do.png");
}
