//! Tells routes from other CSV files. Each function takes the file's text in lower case.

use super::rw::section_name;
use crate::formats::openbve::source::before_comment;

/// Returns whether the text is a route, or a fragment for a route to include.
pub fn is_route_or_fragment(text: &str) -> bool {
    let builds_mesh = |line: &str| before_comment(line).contains("meshbuilder");
    (uses_namespace(text, "track") || text.contains("$include")) && !text.lines().any(builds_mesh)
}

/// Returns whether the text is a route, and not just a fragment.
pub fn is_complete_route(text: &str) -> bool {
    if uses_namespace(text, "structure") && uses_namespace(text, "track") {
        return true;
    }
    let has_only_directives =
        || text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with([';', '$']));
    text.contains("$include") && (uses_namespace(text, "route") || has_only_directives())
}

/// Returns whether an expression opens the namespace's section, or starts with `With NAMESPACE` or `NAMESPACE.`.
fn uses_namespace(text: &str, namespace: &str) -> bool {
    let has_section = |line: &str| section_name(before_comment(line)).is_some_and(|name| name == namespace);
    text.lines().any(has_section)
        || text.split(['\n', ',']).map(str::trim_start).any(|expression| match expression.strip_prefix("with") {
            Some(rest) => rest.trim_start().trim_start_matches('(').starts_with(namespace),
            None => expression.strip_prefix(namespace).is_some_and(|rest| rest.starts_with('.')),
        })
}
