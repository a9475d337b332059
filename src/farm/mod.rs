//! Renders many models: finds them, names their outputs, and runs the jobs on all cores or on a cluster.

pub mod cache;
pub mod collect;
pub mod engines;
pub mod gate;
mod inputs;
mod job;
mod leftovers;
mod models;
pub mod naming;
pub mod pages;
mod parallel;
mod path_mapper;
pub mod paths;
pub mod plan;
mod probe;
mod record;
mod report;
pub mod shard;
mod variants;
pub mod vary;

pub use inputs::{Input, Search};
pub use job::{Job, JobModel, Rendered, SurplusFrames};
pub use leftovers::leftovers;
use models::Models;
pub use naming::{NameTemplate, Namer, OutputPaths};
pub use parallel::{Workload, alone, in_parallel, largest_first, use_threads};
pub use path_mapper::PathMapper;
pub use probe::is_unrecognised_model;
pub use report::{JobReport, Report, Status};
use variants::Variant;

/// The version of polykiln, followed by a hash of its source.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("POLYKILN_BUILD"));
