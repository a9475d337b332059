//! Renders many models: finds them, names their outputs, and runs the jobs on all cores or on a cluster.

mod batch;
pub mod cache;
pub mod collect;
pub mod engines;
pub mod guard;
mod inputs;
mod job;
mod leftovers;
pub mod naming;
pub mod pages;
pub mod paths;
mod places;
pub mod plan;
mod probe;
mod report;
pub mod shard;
pub mod write;

pub use batch::{in_parallel, largest_first, use_threads};
pub use inputs::{Input, Search};
pub use job::{Job, Member};
pub use leftovers::leftovers;
pub use naming::output_names;
pub use places::Places;
pub use report::{JobReport, Report, Status};

/// This version, and a hash of its source.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("POLYKILN_BUILD"));
