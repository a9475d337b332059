//! A value that is keyed over time.

/// Keys in order of time. Equal times keep their order, which makes a step.
#[derive(Clone, Debug)]
pub struct Track<T>(Vec<(f64, T)>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Track<T> {
    /// When all are there, they must be [sorted](Track::sort).
    pub fn extend(&mut self, keys: impl IntoIterator<Item = (f64, T)>) {
        self.0.extend(keys);
    }

    pub fn sort(&mut self) {
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    pub fn keys(&self) -> &[(f64, T)] {
        &self.0
    }

    /// The keys on either side of `time`, and how far it is from one to the other. The end keys hold.
    pub fn around(&self, time: f64) -> Option<(T, T, f32)> {
        let next = self.0.partition_point(|key| key.0 <= time);
        let from = *self.0.get(next.saturating_sub(1))?;
        let to = *self.0.get(next).or(self.0.last())?;
        Some((from.1, to.1, if to.0 > from.0 { ((time - from.0) / (to.0 - from.0)) as f32 } else { 0.0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_sorted_the_ends_hold_and_equal_times_step() {
        let mut track = Track::default();
        assert_eq!(track.around(0.0), None);
        track.extend([(30.0, 'd'), (10.0, 'a'), (20.0, 'b'), (20.0, 'c')]);
        track.sort();
        let expected = [('a', 'a', 0.0), ('a', 'b', 0.25), ('c', 'd', 0.0), ('d', 'd', 0.0)];
        assert_eq!([0.0, 12.5, 20.0, 99.0].map(|time| track.around(time).unwrap()), expected);
    }
}
