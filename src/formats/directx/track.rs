//! A value that is keyed over time.

/// A value at one time.
#[derive(Clone, Copy, Debug)]
pub struct Key<T> {
    pub tick: f64,
    pub value: T,
}

/// Keys in order of time. Keys with equal times keep their order, and so make a step.
#[derive(Clone, Debug)]
pub struct Track<T>(Vec<Key<T>>);

/// The values of the keys before and after a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment<T> {
    pub from: T,
    pub to: T,
    /// The position of the time between the two keys, from 0 to 1.
    pub t: f32,
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Track<T> {
    /// Adds keys. Call [`Track::sort`] after the last have been added.
    pub fn append(&mut self, keys: &[Key<T>]) {
        self.0.extend_from_slice(keys);
    }

    pub fn sort(&mut self) {
        self.0.sort_by(|a, b| a.tick.total_cmp(&b.tick));
    }

    pub fn keys(&self) -> &[Key<T>] {
        &self.0
    }

    /// Returns the time of each key.
    pub fn ticks(&self) -> Vec<f64> {
        self.0.iter().map(|key| key.tick).collect()
    }

    /// Returns the keys around a time, or `None` for an empty track. Beyond either end, the end key holds.
    pub fn segment_at(&self, tick: f64) -> Option<Segment<T>> {
        let next = self.0.partition_point(|key| key.tick <= tick);
        let from = self.0.get(next.saturating_sub(1))?;
        let to = self.0.get(next).or(self.0.last())?;
        let t = if to.tick > from.tick { ((tick - from.tick) / (to.tick - from.tick)) as f32 } else { 0.0 };
        Some(Segment { from: from.value, to: to.value, t })
    }
}
