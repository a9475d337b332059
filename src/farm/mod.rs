//! Many models at once: finds them, names their outputs, and runs the jobs on all cores.

mod batch;
pub mod cache;
pub mod collect;
pub mod engines;
mod inputs;
mod job;
mod kind;
mod naming;
pub mod pages;
pub mod paths;
mod places;
pub mod plan;
mod probe;
mod report;
pub mod shard;
pub mod sheet;

pub use batch::{in_parallel, largest_first, use_threads};
pub use inputs::{Input, Search};
pub use job::{Destination, Job, Member, Product, Progress};
pub use kind::Kind;
pub use naming::output_names;
pub use places::Places;
pub use report::{JobReport, Report, Status};

/// This version, and a hash of its source.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("POLYKILN_BUILD"));
