//! The thumbnailer entry that `polykiln desktop` writes.

#[test]
fn the_programs_path_stays_one_word() {
    let entry = polykiln::cli::thumbnailer(r#"/a b/$x"100%\"#.as_ref()).unwrap();
    assert!(entry.contains(r#"Exec="/a b/\\$x\\"100%%\\\\" thumb %i"#), "{entry}");
}
