//! Tests of output names and the plan syntax.

mod naming {
    use std::path::PathBuf;

    use polykiln::internals::farm::Input;
    use polykiln::internals::farm::naming::{DefaultNames, portable};

    #[test]
    fn names_keep_the_extension_and_never_collide() {
        let inputs = ["u/A.3DO", "u/a.3do", "u/a.3do~2", "u/a.x"].map(|name| Input {
            path: name.into(),
            relative: name.into(),
            error: None,
        });
        let expected = ["u/A.3DO.png", "u/a.3do~2.png", "u/a.3do~2~2.png", "u/a.x.png"].map(PathBuf::from);
        let mut names = DefaultNames::default();
        assert_eq!(inputs.map(|input| names.add(&input, "png")), expected);
    }

    #[test]
    fn what_windows_reserves_is_escaped() {
        let names =
            [("aux.x", "%61ux.x"), ("Com1 .b.x", "%43om1 .b.x"), ("a?<\n.x", "a%3F%3C%0A.x"), ("old.", "old%2E")];
        for (name, expected) in names.into_iter().chain(["console.x", "com10.x", "100% é.x"].map(|fine| (fine, fine)))
        {
            assert_eq!(portable(name.as_ref()), expected);
        }
    }
}

mod plan_syntax {
    use polykiln::internals::farm::plan::node::with_document;

    #[test]
    fn backslashes_in_paths_are_kept_and_real_escapes_still_work() {
        let text = r#"a = ["units\new\*.3do", 'b\t', "c\\d", "e\", "\u00e9 \"q\" \units"] # "x\"#;
        let values = with_document(text, |top| top.entries()?[0].parse_each(|text| Ok(text.to_owned()))).unwrap();
        assert_eq!(values, [r"units\new\*.3do", r"b\t", r"c\d", r"e\", r#"é "q" \units"#]);
    }
}
