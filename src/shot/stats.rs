//! What a report tells of a job's frames.

use serde::{Deserialize, Serialize};

use super::renderer::Renderer;
use super::still::Still;
use crate::scene::GroupStats;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// The most that any frame handed to the rasterizer.
    pub triangles: usize,
    /// In the game's view, [where the model's origin is](Still::origin) in the first frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f32; 2]>,
    /// Over all frames.
    #[serde(flatten)]
    pub groups: Option<GroupStats>,
}

impl Stats {
    /// The order of the frames does not matter.
    pub fn count(&mut self, subject: &Renderer, frame: usize, still: &Still) {
        self.triangles = self.triangles.max(still.list.triangle_count());
        if let Some(own) = &still.list.groups {
            let all = self.groups.get_or_insert_default();
            all.visible.extend(&own.visible);
            all.loaded = all.loaded.max(own.loaded);
        }
        if frame == 0 {
            self.origin = subject.model.game_projection().and_then(|_| still.origin());
        }
    }
}
