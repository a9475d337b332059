//! The timings and counts that a report gives for a job.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Renderer, Still, game_view};
use crate::scene::GroupStats;

/// The time spent in each stage, summed over all threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    pub load: Duration,
    pub pose: Duration,
    pub raster: Duration,
    pub encode: Duration,
}

impl std::ops::AddAssign for Timings {
    fn add_assign(&mut self, other: Self) {
        self.load += other.load;
        self.pose += other.pose;
        self.raster += other.raster;
        self.encode += other.encode;
    }
}

/// Runs `work`, and adds the time that it took to `total`.
pub fn timed<R>(total: &mut Duration, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

/// Statistics over all the frames of a job.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// The largest number of triangles in any frame's draw list.
    pub triangles: usize,
    /// The pixel position of a sheet's pivot or, in the game's view, of the model's origin in the first frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f32; 2]>,
    /// The groups of a building that any frame showed or loaded.
    #[serde(flatten)]
    pub groups: Option<GroupStats>,
}

impl Stats {
    /// Returns the statistics of one frame.
    pub fn of_frame(renderer: &Renderer, still: &Still) -> Self {
        let origin = if game_view::is_active(renderer) { still.origin() } else { None };
        Self { triangles: still.list.triangle_count(), origin, groups: still.list.groups.clone() }
    }

    /// Adds the statistics of a later frame.
    pub fn merge(&mut self, later: Self) {
        self.triangles = self.triangles.max(later.triangles);
        self.origin = self.origin.or(later.origin);
        if let Some(later) = later.groups {
            let groups = self.groups.get_or_insert_default();
            groups.visible.extend(later.visible);
            groups.loaded = groups.loaded.max(later.loaded);
        }
    }
}
