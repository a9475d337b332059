//! JUnit XML, as GitLab, Jenkins and others read it.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Results, printable};
use crate::check::{Case, Verdict};
use crate::scene::{Error, Result};

const CAUSES: usize = 10;

pub fn xml(results: &Results<'_>) -> Result<Vec<u8>> {
    let errors = results.count(Verdict::Error);
    let seconds = results.cases.iter().map(|case| case.seconds).sum::<f64>();
    // A model that fails only under `--strict` is a failed test too.
    let objection =
        |(input, warning): &(String, String)| Case::new(&format!("strict/{input}"), Verdict::Error, warning);
    let objections: Vec<_> = results.objections.iter().map(objection).collect();
    let counts = [
        ("name", printable(results.title)),
        ("tests", (results.cases.len() + objections.len()).to_string()),
        ("failures", (results.failures().count() - errors).to_string()),
        ("errors", (errors + objections.len()).to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    let counts = || counts.iter().map(|(name, value)| (*name, &**value));
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    let written = writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))).and_then(|()| {
        writer.create_element("testsuites").with_attributes(counts()).write_inner_content(|writer| {
            let suite = writer.create_element("testsuite").with_attributes(counts()).with_attribute(("skipped", "0"));
            suite
                .write_inner_content(|writer| {
                    results.cases.iter().chain(&objections).try_for_each(|case| write_case(writer, results, case))
                })
                .map(drop)
        })
    });
    written.map_err(|error| Error::invalid_option(format!("cannot write XML: {error}")))?;
    Ok([writer.into_inner(), vec![b'\n']].concat())
}

fn write_case(writer: &mut Writer<Vec<u8>>, results: &Results<'_>, case: &Case) -> std::io::Result<()> {
    let (suite, name) = case.name.rsplit_once('/').unwrap_or((results.title, &case.name));
    let [suite, name, file] = [suite, name, case.input.as_deref().unwrap_or(&case.name)].map(printable);
    let seconds = format!("{:.3}", case.seconds);
    let element = writer.create_element("testcase").with_attributes([
        ("classname", &*suite),
        ("name", &*name),
        ("file", &*file),
        ("time", &*seconds),
    ]);
    if case.result == Verdict::Pass {
        return element.write_empty().map(drop);
    }
    let accept = results.accept_command(Some(case)).map(|command| format!("To accept: {command}"));
    let warnings = case.warnings.iter().map(|warning| format!("warning: {}", warning.message));
    let lines: Vec<_> =
        case.reasons(CAUSES).into_iter().chain(warnings).chain(accept).map(|line| printable(&line)).collect();
    let tag = if case.result == Verdict::Error { "error" } else { "failure" };
    let message = printable(&case.detail);
    let inner = |writer: &mut Writer<Vec<u8>>| {
        let fault = writer.create_element(tag).with_attributes([("type", case.result.words()), ("message", &*message)]);
        fault.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
    };
    element.write_inner_content(inner).map(drop)
}
