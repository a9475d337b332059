//! Finds the loop in a recording of poses.

use std::ops::Range;

use super::FULL_TURN;
use super::piece::PieceState;

/// A part of a recording that repeats. A length of 1 tick means that nothing moves after `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub start: usize,
    pub ticks: usize,
}

/// A number that describes a piece.
#[derive(Clone, Copy)]
enum Property {
    Angle { axis: usize },
    Position { axis: usize },
    Hidden,
}

impl Property {
    const ALL: [Self; 7] = [
        Self::Angle { axis: 0 },
        Self::Angle { axis: 1 },
        Self::Angle { axis: 2 },
        Self::Position { axis: 0 },
        Self::Position { axis: 1 },
        Self::Position { axis: 2 },
        Self::Hidden,
    ];

    fn value(self, state: &PieceState) -> i32 {
        // Hiding a piece counts as much as moving it by four units.
        const HIDDEN_VALUE: i32 = 4 * FULL_TURN;
        match self {
            Self::Angle { axis } => state.rotations[axis].angle,
            Self::Position { axis } => state.translations[axis].position,
            Self::Hidden => HIDDEN_VALUE * i32::from(state.is_hidden()),
        }
    }

    fn is_spinning(self, state: &PieceState) -> bool {
        matches!(self, Self::Angle { axis } if state.rotations[axis].is_spinning())
    }
}

/// One property of one piece, at every tick of the recording.
struct Channel {
    property: Property,
    values: Vec<i32>,
    /// Whether this is an angle that spins at any time.
    spins: bool,
}

impl Channel {
    /// Returns the sum over `ticks` of the difference from the value `lag` ticks later, in 16.16 units of distance.
    fn mismatch(&self, ticks: Range<usize>, lag: usize) -> u64 {
        // An angle counts as the arc that the end of a typical limb sweeps. This is the length of its full circle.
        const LIMB_CIRCUMFERENCE: u64 = 64;
        let pairs = self.values[ticks.clone()].iter().zip(&self.values[ticks.start + lag..]);
        match self.property {
            Property::Angle { .. } => {
                LIMB_CIRCUMFERENCE * pairs.map(|(a, b)| u64::from(((a - b) as i16).unsigned_abs())).sum::<u64>()
            }
            _ => pairs.map(|(a, b)| u64::from(a.abs_diff(*b))).sum(),
        }
    }

    fn changes_in_second_half(&self) -> bool {
        self.values[self.values.len() / 2..].windows(2).any(|pair| pair[0] != pair[1])
    }
}

/// Finds the cycle of a recording, which has the states of the same pieces for each tick.
///
/// Spinning pieces count only if nothing else keeps moving, because a radar dish does not keep time with the legs.
pub fn find(recording: &[Vec<PieceState>]) -> Cycle {
    let mut channels = changing_channels(recording);
    if channels.iter().any(|channel| !channel.spins && channel.changes_in_second_half()) {
        channels.retain(|channel| !channel.spins);
    }
    exact_cycle(&channels, recording.len()).unwrap_or_else(|| approximate_cycle(&channels, recording.len()))
}

fn changing_channels(recording: &[Vec<PieceState>]) -> Vec<Channel> {
    // The search takes time for each channel. No real unit has as many as this.
    const MAX_CHANNELS: usize = 512;
    let Some(first_states) = recording.first() else { return Vec::new() };
    let mut channels = Vec::new();
    for (piece, first_state) in first_states.iter().enumerate() {
        let states = || recording.iter().map(|states| &states[piece]);
        for property in Property::ALL {
            if channels.len() < MAX_CHANNELS
                && states().any(|state| property.value(state) != property.value(first_state))
            {
                let values = states().map(|state| property.value(state)).collect();
                channels.push(Channel { property, values, spins: states().any(|state| property.is_spinning(state)) });
            }
        }
    }
    channels
}

/// Returns the shortest cycle that repeats exactly through the last two thirds of the recording, with its earliest
/// start.
fn exact_cycle(channels: &[Channel], length: usize) -> Option<Cycle> {
    (1..=length / 3).find_map(|ticks| {
        let differs =
            |&tick: &usize| channels.iter().any(|channel| channel.values[tick] != channel.values[tick + ticks]);
        let start = (0..length - ticks).rfind(differs).map_or(0, |tick| tick + 1);
        (start <= length / 3).then_some(Cycle { start, ticks })
    })
}

/// Returns the shortest lag at which the poses come back almost as closely as they do at any lag.
fn approximate_cycle(channels: &[Channel], length: usize) -> Cycle {
    let start = length / 10;
    let max_lag = length / 2;
    let total_mismatch = |lag| channels.iter().map(|channel| channel.mismatch(start..length - max_lag, lag)).sum();
    let mismatches: Vec<u64> = (0..=max_lag).map(total_mismatch).collect();

    // The candidates are the local minima that lie at least a quarter below the highest mismatch so far.
    let mut peak = 0;
    let mut candidates = Vec::new();
    for lag in 1..max_lag {
        let mismatch = mismatches[lag];
        peak = mismatch.max(peak);
        if mismatch <= mismatches[lag - 1].min(mismatches[lag + 1]) && 4 * mismatch < 3 * peak {
            candidates.push(lag);
        }
    }
    let best = candidates.iter().map(|&lag| mismatches[lag]).min().unwrap_or(0);
    let ticks = candidates.into_iter().find(|&lag| mismatches[lag] <= best + peak / 10).unwrap_or(max_lag);
    Cycle { start, ticks }
}
