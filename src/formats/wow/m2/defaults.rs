//! Chooses the default clip and time. A spell is often invisible at the start of Stand, or in all of it.

use super::loaded::LoadedM2;
use super::playback::Playback;
use super::pose::M2Pose;
use super::rules::VISIBLE_MOMENT;

/// The id of the sequence in which a spell lasts.
const HOLD: u16 = 158;
/// The most clips to search for one that shows something.
const MAX_CLIPS_TRIED: usize = 8;
/// The fraction of a clip's greatest visible area that its default time must show.
const MIN_AREA_FRACTION: f32 = 0.7;

/// A time at which a clip shows something.
#[derive(Clone, Copy)]
pub struct Moment {
    pub seconds: f64,
    /// Whether any of the mesh is visible, and not only particles and ribbons.
    shows_mesh: bool,
}

/// Returns the idle clip, unless the model is an effect that shows better in Hold, or only in another clip.
pub fn default_clip(m2: &LoadedM2) -> Option<usize> {
    let idle = m2.idle_clip()?;
    if !m2.switches().is_on(&VISIBLE_MOMENT) {
        return Some(idle);
    }
    let in_idle = best_moment(m2, idle);
    if let Some(hold) = m2.rig.find_clip(HOLD)
        && m2.emitters().next().is_some()
        && !M2Pose::new(Playback::new(m2, Some(idle)), 0.0).has_body()
        && best_moment(m2, hold).is_some_and(|moment| moment.shows_mesh || in_idle.is_none_or(|idle| !idle.shows_mesh))
    {
        return Some(hold);
    }
    // Without its skin file a model shows nothing, and its `.anim` files need not be read to learn that.
    let may_show = !m2.profile.batches.is_empty() || m2.emitters().next().is_some();
    if in_idle.is_some() || !may_show {
        return Some(idle);
    }
    let others = m2.rig.find_clip(HOLD).into_iter().chain(0..m2.rig.sequences().count());
    Some(others.take(MAX_CLIPS_TRIED).find(|&clip| best_moment(m2, clip).is_some()).unwrap_or(idle))
}

/// Returns the time that shows a clip best, or `None` if nothing is ever visible in it.
///
/// For an effect, that is the first time at which nearly the greatest area is visible. For any other model, it is the
/// first time at which it is visible at all.
pub fn best_moment(m2: &LoadedM2, clip: usize) -> Option<Moment> {
    const CLEARLY_VISIBLE: f32 = 0.1;
    let playback = Playback::new(m2, Some(clip));
    let length = m2.rig.sequences().nth(clip).map_or(0.0, |sequence| f64::from(sequence.length) / 1000.0);
    let poses = |count: u8| {
        let times = (0..count).map(move |step| length * f64::from(step) / f64::from(count));
        times.map(|seconds| (seconds, M2Pose::new(playback.clone(), seconds)))
    };
    let shows_mesh = |pose: &M2Pose<'_>| {
        m2.profile.batches.iter().any(|batch| pose.tint(batch).is_ok_and(|tint| tint.alpha > CLEARLY_VISIBLE))
    };

    let has_emitters = m2.emitters().next().is_some() && m2.switches().is_on(&VISIBLE_MOMENT);
    if !has_emitters || M2Pose::new(playback.clone(), 0.0).has_body() {
        return poses(8).find(|(_, pose)| shows_mesh(pose)).map(|(seconds, _)| Moment { seconds, shows_mesh: true });
    }
    let measure = |(seconds, pose): (f64, M2Pose<'_>)| {
        (Moment { seconds, shows_mesh: shows_mesh(&pose) }, pose.mesh_area() + pose.effect_area())
    };
    let mut samples = Vec::from_iter(poses(16).map(measure));
    if samples.iter().any(|(moment, _)| moment.shows_mesh) {
        samples.retain(|(moment, _)| moment.shows_mesh);
    }
    let max_area = samples.iter().map(|&(_, area)| area).fold(0.0, f32::max);
    samples.into_iter().find(|&(_, area)| area > 0.0 && area >= MIN_AREA_FRACTION * max_area).map(|(moment, _)| moment)
}
