//! Hands a plan's shards to a farm engine. Scheduling, retries and the network are the engine's business.

pub mod openjd;
pub mod slurm;
