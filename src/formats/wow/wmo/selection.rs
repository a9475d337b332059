//! The groups that `wow.groups` shows.

use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// All, if this is empty.
    shown: Vec<RangeInclusive<usize>>,
    hidden: Vec<RangeInclusive<usize>>,
}

impl Selection {
    /// Such as `0,2-5,!3`. A minus hides too, since shells take `!` for their own.
    pub fn parse(text: &str) -> Option<Self> {
        let mut selection = Self::default();
        for item in text.split(',').map(str::trim) {
            let (list, range) = item
                .strip_prefix(['!', '-'])
                .map_or((&mut selection.shown, item), |rest| (&mut selection.hidden, rest));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            list.push(Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())?);
        }
        Some(selection)
    }

    pub fn shows(&self, group: usize) -> bool {
        let has = |ranges: &[RangeInclusive<usize>]| ranges.iter().any(|range| range.contains(&group));
        (self.shown.is_empty() || has(&self.shown)) && !has(&self.hidden)
    }

    /// The start of the highest range.
    pub fn highest(&self) -> Option<usize> {
        self.shown.iter().chain(&self.hidden).map(|range| *range.start()).max()
    }
}
