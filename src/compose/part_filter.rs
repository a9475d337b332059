//! Finds the triangles of the parts that some globs match.

use std::collections::BTreeMap;
use std::ops::Range;

use globset::GlobMatcher;

use super::name_glob;
use crate::common::spelling;
use crate::scene::{Draw, Error, Mesh, Part};

/// Some parts of a model, with their children.
#[derive(Default)]
pub struct PartFilter {
    /// How much is selected of the draws with each label.
    by_label: BTreeMap<String, Selected>,
    /// The patterns that name single draws of a part, such as one batch of a group.
    details: Vec<Pattern>,
}

enum Selected {
    Whole,
    /// Whether each vertex follows a selected bone.
    Vertices(Vec<bool>),
}

/// A glob, which also matches its own text, since names may have brackets. It ignores letter case.
struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    fn new(text: &str) -> Self {
        Self { text: text.to_lowercase(), glob: name_glob(text) }
    }

    fn matches(&self, name: &str) -> bool {
        let name = name.trim();
        !name.is_empty()
            && (name.to_lowercase() == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name)))
    }
}

/// Returns a draw's name, and then what remains of it without each detail, longest first.
fn labels_in(name: &str) -> impl Iterator<Item = &str> {
    let starts_detail = |&index: &usize| [", ", " at "].iter().any(|start| name[index..].starts_with(start));
    let ends = name.char_indices().rev().map(|(index, _)| index).filter(starts_detail);
    std::iter::once(name).chain(ends.map(|end| &name[..end]))
}

impl PartFilter {
    /// Selects parts by their names or their labels. It also returns an error for each glob that matches none.
    pub fn new(parts: &[Part], globs: &[String]) -> (Self, Vec<Error>) {
        let mut filter = Self::default();
        let mut misses = Vec::new();
        let mut is_named = vec![false; parts.len()];
        for text in globs.iter().map(|text| text.trim()) {
            let pattern = Pattern::new(text);
            let mut is_match = false;
            for (part, is_named) in parts.iter().zip(&mut is_named) {
                if pattern.matches(&part.name) || pattern.matches(&part.label) {
                    *is_named = true;
                    is_match = true;
                }
            }
            let has_label = |pattern: Pattern| parts.iter().any(|part| pattern.matches(&part.label));
            if is_match {
                continue;
            } else if labels_in(text).skip(1).map(Pattern::new).any(has_label) {
                filter.details.push(pattern);
            } else {
                let names = parts.iter().map(|part| part.name.trim()).filter(|name| !name.is_empty());
                misses.push(spelling::no_match("part", text, names));
            }
        }
        filter.select(parts, &with_descendants(parts, is_named));
        (filter, misses)
    }

    fn select(&mut self, parts: &[Part], is_selected: &[bool]) {
        for (part, &is_whole) in parts.iter().zip(is_selected).filter(|(part, _)| !part.label.is_empty()) {
            let follows_selected = |bone: &Option<usize>| bone.is_some_and(|bone| is_selected[bone]);
            if is_whole {
                self.by_label.insert(part.label.trim().to_owned(), Selected::Whole);
            } else if part.vertex_bones.iter().any(follows_selected) {
                let vertices = part.vertex_bones.iter().map(follows_selected).collect();
                self.by_label.entry(part.label.trim().to_owned()).or_insert(Selected::Vertices(vertices));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_label.is_empty() && self.details.is_empty()
    }

    /// Returns the runs of a draw's triangles that are selected or, if `selected` is false, that are not.
    ///
    /// A skinned triangle goes with most of its vertices.
    pub fn runs(&self, draw: &Draw, mesh: &Mesh, selected: bool) -> Vec<Range<usize>> {
        let name = draw.provenance.part.trim();
        let all_if = |is_selected: bool| Vec::from_iter((is_selected == selected).then(|| draw.triangles.clone()));
        let vertices = match labels_in(name).find_map(|label| self.by_label.get(label)) {
            _ if self.details.iter().any(|pattern| pattern.matches(name)) => return all_if(true),
            None => return all_if(false),
            Some(Selected::Whole) => return all_if(true),
            Some(Selected::Vertices(vertices)) => vertices,
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in draw.triangles.clone() {
            let count =
                mesh.triangles[index].iter().filter(|&&vertex| vertices.get(vertex as usize) == Some(&true)).count();
            match runs.last_mut() {
                _ if (count >= 2) != selected => {}
                Some(run) if run.end == index => run.end += 1,
                _ => runs.push(index..index + 1),
            }
        }
        runs
    }
}

/// Marks the descendants of the marked parts. A parent may come after its child.
fn with_descendants(parts: &[Part], mut is_marked: Vec<bool>) -> Vec<bool> {
    let mut children = vec![Vec::new(); parts.len()];
    for (index, part) in parts.iter().enumerate() {
        if let Some(siblings) = part.parent.and_then(|parent| children.get_mut(parent)) {
            siblings.push(index);
        }
    }
    let mut pending = Vec::from_iter((0..parts.len()).filter(|&index| is_marked[index]));
    while let Some(parent) = pending.pop() {
        for &child in &children[parent] {
            if !std::mem::replace(&mut is_marked[child], true) {
                pending.push(child);
            }
        }
    }
    is_marked
}
