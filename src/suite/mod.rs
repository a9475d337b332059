//! The conformance suite for other engines: a scene for each draw rule, and a judge of their screenshots.

mod export;
mod judge;
mod measure;
mod scene;

pub use export::export;
pub use judge::{Judgement, RuleResult, judge};

/// The file in a suite's folder that describes its scenes.
const INDEX_FILE: &str = "suite.json";
