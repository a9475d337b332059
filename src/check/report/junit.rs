//! Writes JUnit XML, as GitLab, Jenkins and others read it.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Results, StrictFailure, printable};
use crate::check::{Case, Verdict};
use crate::scene::{Error, Result};

const MAX_CAUSES: usize = 10;

pub fn xml(results: &Results<'_>) -> Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_document(&mut writer, results).map_err(|error| Error::internal(format!("cannot write XML: {error}")))?;
    let mut bytes = writer.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

fn write_document(writer: &mut Writer<Vec<u8>>, results: &Results<'_>) -> std::io::Result<()> {
    let errors = results.count(Verdict::Error);
    let seconds = results.cases.iter().map(|case| case.seconds).sum::<f64>();
    // A model that fails only under `--strict` is a failed test too.
    let strict_cases: Vec<_> = results.strict_failures.iter().map(StrictFailure::to_case).collect();
    let totals = [
        ("name", printable(results.title)),
        ("tests", (results.cases.len() + strict_cases.len()).to_string()),
        ("failures", (results.failures().count() - errors).to_string()),
        ("errors", (errors + strict_cases.len()).to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    let attributes = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").with_attributes(attributes()).write_inner_content(|writer| {
        let suite = writer.create_element("testsuite").with_attributes(attributes()).with_attribute(("skipped", "0"));
        suite.write_inner_content(|writer| {
            results.cases.iter().chain(&strict_cases).try_for_each(|case| write_case(writer, results, case))
        })?;
        Ok(())
    })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, results: &Results<'_>, case: &Case) -> std::io::Result<()> {
    let (suite, name) = case.name.rsplit_once('/').unwrap_or((results.title, &case.name));
    let suite = printable(suite);
    let name = printable(name);
    let file = printable(case.input.as_deref().unwrap_or(&case.name));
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
        case.reasons(MAX_CAUSES).into_iter().chain(warnings).chain(accept).map(|line| printable(&line)).collect();
    let tag = if case.result == Verdict::Error { "error" } else { "failure" };
    let message = printable(&case.detail);
    let write_failure = |writer: &mut Writer<Vec<u8>>| {
        let failure =
            writer.create_element(tag).with_attributes([("type", case.result.label()), ("message", &*message)]);
        failure.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
    };
    element.write_inner_content(write_failure).map(drop)
}
