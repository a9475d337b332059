//! Submits a plan's shards to a job scheduler, which takes care of scheduling, retries and the network.

pub mod openjd;
pub mod slurm;
