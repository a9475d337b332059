//! Ribbons: strips through the earlier positions of a node.

use glam::{Vec2, Vec3, Vec4};

use super::{Budget, Emitter, Quads, Timeline, UvRect};

/// The animated values of a ribbon emitter.
pub trait RibbonEmitter: Emitter {
    fn heights(&self, time: f64) -> RibbonHeights;

    /// Returns the colour and alpha of the edge that was laid at `birth`.
    fn colour(&self, birth: f64) -> Vec4;
}

/// How far a ribbon extends from its emitter, along the emitter's +y and -y.
#[derive(Clone, Copy, Debug)]
pub struct RibbonHeights {
    pub above: f32,
    pub below: f32,
}

/// The properties that are the same along a whole ribbon.
#[derive(Clone, Copy, Debug)]
pub struct Ribbon {
    /// The life span of an edge, in seconds.
    pub life_span: f32,
    /// The number of edges per second.
    pub rate: f32,
    pub gravity: f32,
    /// The part of the texture that is stretched over the ribbon, from the newest edge to the oldest.
    pub uvs: UvRect,
}

/// A line across the ribbon, between two of its quads.
#[derive(Clone, Copy)]
struct Edge {
    top: Vec3,
    bottom: Vec3,
    colour: Vec4,
}

impl Ribbon {
    /// Builds the quads of the ribbon at `time`.
    pub fn quads(&self, emitter: &impl RibbonEmitter, timeline: Timeline, budget: Budget, time: f64) -> Quads {
        let mut quads = Quads::default();
        let life_span_ms = f64::from(self.life_span) * 1000.0;
        if self.rate <= 0.0 || life_span_ms <= 0.0 {
            return quads;
        }
        let UvRect { min, max } = self.uvs;
        let u_at = |age: f64| min.x + (max.x - min.x) * (age / life_span_ms) as f32;
        let interval = (1000.0 / f64::from(self.rate)).max(life_span_ms / budget.max_alive as f64);
        let ages = (0..=budget.max_alive).map(|i| time.rem_euclid(interval) + i as f64 * interval);

        // The ribbon starts with an edge at the node's present position, so that it never lags behind.
        let mut newer_age = 0.0;
        let mut newer_edge = self.edge(emitter, timeline, time, newer_age);
        for age in ages.filter(|&age| age > 0.0).take_while(|&age| age < life_span_ms) {
            let edge = self.edge(emitter, timeline, time, age);
            if let Some(newer) = newer_edge
                && let Some(older) = edge
                && (newer.top != older.top || newer.bottom != older.bottom)
            {
                let uvs = UvRect { min: Vec2::new(u_at(newer_age), min.y), max: Vec2::new(u_at(age), max.y) };
                let colours = [newer, older, older, newer].map(|edge| edge.colour);
                quads.add([newer.top, older.top, older.bottom, newer.bottom], uvs, colours);
            }
            newer_age = age;
            newer_edge = edge;
        }
        quads
    }

    /// Returns the edge that is `age` old at `time`, or `None` if the emitter was off when it would have been born.
    fn edge(&self, emitter: &impl RibbonEmitter, timeline: Timeline, time: f64, age: f64) -> Option<Edge> {
        let birth = time - age;
        let was_playing = timeline.looping || (0.0..=timeline.length).contains(&birth);
        if !was_playing || !emitter.is_emitting(birth) {
            return None;
        }
        let transform = emitter.transform(birth);
        let heights = emitter.heights(birth);
        let seconds = (age / 1000.0) as f32;
        let fall = Vec3::NEG_Z * (self.gravity * seconds * seconds / 2.0);
        let point =
            |height: f32| transform.world_from_node.transform_point3(transform.origin + Vec3::Y * height) + fall;
        Some(Edge { top: point(heights.above), bottom: point(-heights.below), colour: emitter.colour(birth) })
    }
}
