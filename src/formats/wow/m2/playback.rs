//! A clip that is playing: its clocks, and what all its poses share. Times are milliseconds from its start.

use std::sync::{Arc, OnceLock};

use super::loaded::LoadedM2;
use super::rules::{ANIMATE_BONES, BILLBOARDS, BONE_INHERITANCE};
use super::skeleton::{Bone, BoneFlags};
use super::track::Clock;
use crate::common::effects::{Births, Timeline};
use crate::scene::Clip;

#[derive(Clone)]
pub struct Playback<'m> {
    pub m2: &'m LoadedM2,
    pub timeline: Timeline,
    /// The clock of the model's own tracks, at the start.
    start: Clock<'m>,
    /// The clock of the bones' tracks, which may be in another file, at the start.
    bone_start: Clock<'m>,
    /// The bones that have the clip's tracks. It is empty if the bones are at rest.
    pub animated_bones: &'m [Bone],
    /// Some bones turn with the camera, so the vertices must be skinned for each view.
    pub has_billboards: bool,
    /// Some bones inherit only a part of their parent's transform.
    pub has_partial_inheritance: bool,
    /// The births of each particle emitter, computed on first use.
    pub births: Arc<[OnceLock<Births>]>,
}

impl<'m> Playback<'m> {
    /// Starts a clip. With `None`, the bones are at rest, and other tracks stay at the start of the idle clip.
    pub fn new(m2: &'m LoadedM2, clip: Option<usize>) -> Self {
        let LoadedM2 { document, rig, files, .. } = m2;
        let keys = clip.or_else(|| m2.idle_clip()).and_then(|clip| rig.keys(files, clip));
        let sequence = keys.map(|keys| keys.skeleton.sequences[keys.sequence]);
        let skeleton = keys.map_or(rig.own_skeleton(), |keys| keys.skeleton);
        let bone_start = Clock {
            model_bytes: &skeleton.bone_bytes,
            sequence_bytes: keys.and_then(|keys| keys.external_bone_keys).unwrap_or(&skeleton.bone_bytes),
            version: document.version,
            global_loops: &skeleton.global_loops,
            sequence: keys.map(|keys| keys.sequence),
            local_time: sequence.map_or(0.0, |sequence| sequence.start.into()),
            global_time: 0.0,
        };
        let own_keys = keys.filter(|keys| !keys.is_inherited);
        let own_loops = &document.skeleton.global_loops;
        let start = Clock {
            model_bytes: &document.bytes,
            sequence_bytes: own_keys.and_then(|keys| keys.external_model_keys).unwrap_or(&document.bytes),
            global_loops: if own_loops.is_empty() { &rig.own_skeleton().global_loops } else { own_loops },
            sequence: own_keys.map(|keys| keys.sequence),
            ..bone_start
        };

        let has_flag = |flags| rig.bones().iter().any(|bone| bone.flags.intersects(flags));
        let has_keys = skeleton.bones.iter().any(|bone| bone.transform.has_keys());
        let is_animated = has_keys && clip.is_some() && m2.switches().is_on(&ANIMATE_BONES);
        let playing = sequence.filter(|_| clip.is_some());
        Self {
            m2,
            timeline: playing.map_or(Timeline { length: 0.0, looping: true }, |sequence| Timeline {
                length: sequence.length.into(),
                looping: sequence.looping || sequence.length == 0,
            }),
            start,
            bone_start,
            animated_bones: if is_animated { &skeleton.bones } else { &[] },
            has_billboards: has_flag(BoneFlags::ANY_BILLBOARD) && m2.switches().is_on(&BILLBOARDS),
            has_partial_inheritance: has_flag(BoneFlags::ANY_IGNORE_PARENT) && m2.switches().is_on(&BONE_INHERITANCE),
            births: document.particle_emitters.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Returns whether any bone leaves its place in the stored mesh.
    pub fn moves_bones(&self) -> bool {
        !self.animated_bones.is_empty() || self.has_billboards
    }

    /// Returns the clock of the model's own tracks. In a looping clip, the time may be negative.
    pub fn clock(&self, time: f64) -> Clock<'m> {
        self.advance(self.start, time)
    }

    pub fn bone_clock(&self, time: f64) -> Clock<'m> {
        self.advance(self.bone_start, time)
    }

    fn advance(&self, start: Clock<'m>, time: f64) -> Clock<'m> {
        let elapsed = Clip::time_within(self.timeline.length, self.timeline.looping, time);
        Clock { local_time: start.local_time + elapsed, global_time: time, ..start }
    }
}
