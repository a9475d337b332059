//! Values that change linearly along the track.

/// A value at a track position.
#[derive(Clone, Copy, Debug)]
pub struct Key<T> {
    pub position: f64,
    pub value: T,
}

/// Returns the value at a position, or `None` if there are no keys. They are in order, and the end ones hold beyond.
pub fn interpolate<T: Copy>(keys: &[Key<T>], position: f64, mix: impl Fn(T, T, f64) -> T) -> Option<T> {
    let next = keys.partition_point(|key| key.position <= position);
    let from = keys.get(next.saturating_sub(1))?;
    Some(match keys.get(next).filter(|_| next > 0) {
        Some(to) => mix(from.value, to.value, (position - from.position) / (to.position - from.position)),
        None => from.value,
    })
}
