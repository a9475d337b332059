//! Connects ParticleEmitter2 and RibbonEmitter nodes to the shared code for particles and ribbons.

use glam::{Mat3, Vec2, Vec4};

use super::document::{self, Document, Node, NodeFlags, NodeKind, ParticleEmitter2};
use super::particles::{ParticleSystem, SpawnParams};
use super::pose::MdxPose;
use super::rules::{PARTICLES, RIBBONS};
use crate::common::effects::*;

/// The quads that one emitter node has at one time.
pub struct Effect {
    /// The index of the node.
    pub node: usize,
    pub quads: Quads,
}

/// Returns the number of particle and ribbon emitters.
pub fn emitter_count(document: &Document) -> usize {
    let is_emitter = |node: &&Node| matches!(node.kind, NodeKind::ParticleEmitter2(_) | NodeKind::RibbonEmitter(_));
    document.nodes.iter().filter(is_emitter).count()
}

/// Builds the visible effects of a pose for a camera with these axes: particles first, then ribbons.
pub fn build(pose: &MdxPose<'_>, camera: &Mat3) -> Vec<Effect> {
    let model = pose.model();
    let budget = Budget::shared_by(emitter_count(&model.document));
    let mut particles = Vec::new();
    let mut ribbons = Vec::new();
    for (node, Node { kind, .. }) in model.document.nodes.iter().enumerate() {
        match kind {
            NodeKind::ParticleEmitter2(emitter) if model.switches.is_on(&PARTICLES) => {
                let quads = EmitterNode { pose, camera, node, emitter: &**emitter }.particle_quads(budget);
                particles.push(Effect { node, quads });
            }
            NodeKind::RibbonEmitter(emitter) if model.switches.is_on(&RIBBONS) => {
                let quads = EmitterNode { pose, camera, node, emitter: &**emitter }.ribbon_quads(budget);
                ribbons.push(Effect { node, quads });
            }
            _ => {}
        }
    }
    particles.into_iter().chain(ribbons).filter(|effect| !effect.quads.triangles.is_empty()).collect()
}

/// An emitter node of the playing clip. `E` is the kind of emitter.
pub struct EmitterNode<'a, E> {
    pose: &'a MdxPose<'a>,
    camera: &'a Mat3,
    node: usize,
    emitter: &'a E,
}

impl<E> Emitter for EmitterNode<'_, E> {
    fn is_emitting(&self, time: f64) -> bool {
        self.pose.model().document.nodes[self.node].visibility.is_visible(&self.pose.playback.clock(time))
    }

    fn transform(&self, time: f64) -> EmitterTransform {
        let model = self.pose.model();
        let clock = self.pose.playback.clock(time);
        let transform = model.skeleton.pose_node(&model.document.nodes, self.node, &clock, self.camera);
        let origin = model.skeleton.pivots[self.node];
        EmitterTransform { world_from_node: transform.matrix, origin, scale: transform.scale }
    }
}

impl ParticleEmitter for EmitterNode<'_, ParticleEmitter2> {
    fn rate(&self, time: f64) -> f32 {
        self.emitter.emission_rate.scalar(&self.pose.playback.clock(time))
    }

    fn bursts(&self) -> Option<Bursts> {
        if !self.emitter.squirt {
            return None;
        }
        let rate = &self.emitter.emission_rate;
        if !rate.is_keyed() {
            return Some(Bursts { bursts: vec![Burst { time: 0.0, count: rate.static_value.x }], cycle: None });
        }
        let active = rate.active_keys(&self.pose.playback.clock(0.0));
        let bursts = active.keys.iter().map(|key| Burst { time: key.time - active.interval.start, count: key.value.x });
        let length = active.interval.length();
        Some(Bursts { bursts: bursts.collect(), cycle: (length > 0.0).then_some(length) })
    }
}

impl EmitterNode<'_, ParticleEmitter2> {
    /// Returns the values for a particle that is born at `time`.
    pub fn spawn_params(&self, time: f64) -> SpawnParams {
        let emitter = self.emitter;
        let clock = &self.pose.playback.clock(time);
        SpawnParams {
            area: Vec2::new(emitter.length.scalar(clock), emitter.width.scalar(clock)),
            spread: emitter.latitude.scalar(clock).to_radians(),
            speed: emitter.speed.scalar(clock),
            speed_variation: emitter.variation.scalar(clock),
            gravity: emitter.gravity.scalar(clock),
        }
    }

    fn particle_quads(&self, budget: Budget) -> Quads {
        let Self { pose, camera, node, emitter } = *self;
        let model = pose.model();
        let flags = model.document.nodes[node].flags;
        // The placeholder for a missing texture is one picture, not an atlas.
        let has_texture = model.textures.of_emitter(emitter).is_some_and(|slot| slot.texture.is_some());
        let system = ParticleSystem {
            seed: EmitterSeed::new(model.settings.seed, node),
            life_span: emitter.life_span,
            life_curve: &emitter.life_curve,
            atlas: if has_texture { emitter.atlas } else { Atlas::WHOLE },
            has_head: emitter.has_head,
            has_tail: emitter.has_tail,
            tail_length: emitter.tail_length,
            is_line_emitter: flags.contains(NodeFlags::LINE_EMITTER),
            follows_emitter: flags.contains(NodeFlags::MODEL_SPACE),
            has_flat_heads: flags.contains(NodeFlags::XY_QUAD),
            is_depth_sorted: flags.contains(NodeFlags::SORT_PRIMS_FAR_Z),
        };
        let emission = Emission { life_span: emitter.life_span, density: model.settings.density, min_period: 0.0 };
        let schedule = || Births::new(emission, self, pose.playback.timeline, budget, &model.warnings);
        let births = pose.playback.births[node].get_or_init(schedule);
        let particles = || system.particles(self, births, pose.time);
        if model.skeleton.is_billboarded(node) {
            system.quads(&particles(), camera)
        } else {
            system.quads(pose.particles[node].get_or_init(particles), camera)
        }
    }
}

impl RibbonEmitter for EmitterNode<'_, document::RibbonEmitter> {
    fn heights(&self, time: f64) -> RibbonHeights {
        let clock = &self.pose.playback.clock(time);
        RibbonHeights { above: self.emitter.height_above.scalar(clock), below: self.emitter.height_below.scalar(clock) }
    }

    /// The whole ribbon has the present colour.
    fn colour(&self, _birth: f64) -> Vec4 {
        self.emitter.colour.vector(&self.pose.clock).extend(self.emitter.alpha.scalar(&self.pose.clock))
    }
}

impl EmitterNode<'_, document::RibbonEmitter> {
    fn ribbon_quads(&self, budget: Budget) -> Quads {
        let Self { pose, emitter, .. } = *self;
        let cell = emitter.texture_slot.stepped(&pose.clock).unwrap_or(emitter.texture_slot.static_value.x);
        let ribbon = Ribbon {
            life_span: emitter.life_span,
            rate: emitter.emission_rate,
            gravity: emitter.gravity,
            uvs: emitter.atlas.cell(cell as u32),
        };
        ribbon.quads(self, pose.playback.timeline, budget, pose.time)
    }
}
