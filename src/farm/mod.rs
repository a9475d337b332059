//! Many models at once: finds them, names their outputs, and runs the jobs on all cores.

mod batch;
mod inputs;
mod job;
mod kind;
mod naming;
pub mod pages;
pub mod paths;
pub mod plan;
mod probe;
mod report;
pub mod sheet;

pub use batch::{in_parallel, use_threads};
pub use inputs::{Input, Search};
pub use job::{Destination, Job, Member, Product, Progress};
pub use kind::Kind;
pub use naming::output_names;
pub use report::{JobReport, Report, Status};
