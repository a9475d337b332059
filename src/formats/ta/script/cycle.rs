//! Finds the loop in a recording of poses. A script stores no length.

use super::FULL_TURN;
use super::joint::Joint;

/// A stretch of a recording that repeats. A length of 1 means that nothing moves after `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub start: usize,
    pub ticks: usize,
}

/// One number of one piece, through the recording.
struct Channel {
    values: Vec<i32>,
    is_angle: bool,
    spins: bool,
}

impl Channel {
    /// How far it is from itself `lag` ticks later, summed over `ticks`, in units where a limb's end would move.
    fn mismatch(&self, ticks: std::ops::Range<usize>, lag: usize) -> u64 {
        const LIMB_CIRCLE: u64 = 64;
        let pairs = self.values[ticks.clone()].iter().zip(&self.values[ticks.start + lag..]);
        if self.is_angle {
            LIMB_CIRCLE * pairs.map(|(a, b)| u64::from(((a - b) as i16).unsigned_abs())).sum::<u64>()
        } else {
            pairs.map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
        }
    }
}

/// `recording` has the same joints for each tick. Spinning parts count only if nothing else moves,
/// since a radar dish keeps no time with the legs.
pub fn find(recording: &[Vec<Joint>]) -> Cycle {
    let half = recording.len() / 2;
    let mut channels = changing(recording);
    let goes_on = |channel: &Channel| channel.values[half..].iter().any(|value| *value != channel.values[half]);
    if channels.iter().any(|channel| !channel.spins && goes_on(channel)) {
        channels.retain(|channel| !channel.spins);
    }
    exact(&channels, recording.len()).unwrap_or_else(|| nearest(&channels, recording.len()))
}

fn changing(recording: &[Vec<Joint>]) -> Vec<Channel> {
    const HIDING: i32 = 4 * FULL_TURN;
    // No real unit has as many, and the search takes time for each.
    const MOST: usize = 512;
    let channel = |(piece, number): (usize, usize)| {
        let joints = || recording.iter().map(|joints| &joints[piece]);
        let value = |joint: &Joint| match number {
            0..3 => joint.hinges[number].angle,
            3..6 => joint.slides[number - 3].position,
            _ => HIDING * i32::from(joint.shown == Some(false)),
        };
        joints().any(|joint| value(joint) != value(&recording[0][piece])).then(|| Channel {
            values: joints().map(value).collect(),
            is_angle: number < 3,
            spins: number < 3 && joints().any(|joint| joint.hinges[number].is_spinning()),
        })
    };
    let pieces = 0..recording.first().map_or(0, Vec::len);
    pieces.flat_map(|piece| (0..7).map(move |number| (piece, number))).filter_map(channel).take(MOST).collect()
}

/// The shortest that holds through the recording's last two thirds, from as early as it does.
fn exact(channels: &[Channel], length: usize) -> Option<Cycle> {
    (1..=length / 3).find_map(|ticks| {
        let differs =
            |&tick: &usize| channels.iter().any(|channel| channel.values[tick] != channel.values[tick + ticks]);
        let start = (0..length - ticks).rfind(differs).map_or(0, |tick| tick + 1);
        (start <= length / 3).then_some(Cycle { start, ticks })
    })
}

/// The first lag at which the poses nearly return, or else the one at which they come nearest.
fn nearest(channels: &[Channel], length: usize) -> Cycle {
    let start = length / 10;
    let longest = length / 2;
    let mismatch = |lag| channels.iter().map(|channel| channel.mismatch(start..length - longest, lag)).sum::<u64>();
    let mismatches: Vec<u64> = (0..=longest).map(mismatch).collect();
    let mut peak = 0;
    let mut dips = Vec::new();
    for (lag, around) in (1..).zip(mismatches.windows(3)) {
        peak = around[1].max(peak);
        if around[1] <= around[0].min(around[2]) && 4 * around[1] < 3 * peak {
            dips.push((lag, around[1]));
        }
    }
    let least = dips.iter().map(|&(_, mismatch)| mismatch).min().unwrap_or(0);
    let good_enough = dips.iter().find(|&&(_, mismatch)| mismatch <= least + peak / 10);
    Cycle { start, ticks: good_enough.map_or(longest, |&(lag, _)| lag) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle(angle_at: impl Fn(i32) -> i32) -> Cycle {
        let pose = |tick| {
            let mut joint = Joint::default();
            joint.hinges[0].set(angle_at(tick));
            vec![joint]
        };
        find(&Vec::from_iter((0..300).map(pose)))
    }

    #[test]
    fn a_loop_is_found_after_its_lead_in_even_if_it_never_quite_closes() {
        assert_eq!(cycle(|tick| if tick < 5 { -1 } else { tick % 24 }), Cycle { start: 5, ticks: 24 });
        assert_eq!(cycle(|tick| tick.min(7)), Cycle { start: 7, ticks: 1 });
        assert_eq!(cycle(|tick| tick * 1000).ticks, 66);
    }
}
