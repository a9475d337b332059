//! How far a run is: a bar on a terminal, and otherwise a plain line now and then.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::console;

const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    /// When the last plain line was written, if any are.
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    pub fn new(total: usize, is_quiet: bool) -> Self {
        let is_shown = !is_quiet && total > 1;
        let is_drawn = std::io::stderr().is_terminal();
        let bar = if is_shown && is_drawn { ProgressBar::new(0) } else { ProgressBar::hidden() };
        bar.set_length(total as u64);
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {msg}") {
            bar.set_style(style);
        }
        Self { last_line: (is_shown && bar.is_hidden()).then(|| Mutex::new(Instant::now())), bar }
    }

    fn words(&self) -> String {
        let done = self.bar.position();
        let total = self.bar.length().unwrap_or(0);
        let rate = done as f64 / self.bar.elapsed().as_secs_f64();
        let left = Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / rate).unwrap_or_default();
        format!("{done} of {total}, {rate:.1} a second, {} left", HumanDuration(left))
    }

    pub fn advance_to(&self, done: usize) {
        self.advance((done as u64).saturating_sub(self.bar.position()));
    }

    pub fn advance(&self, steps: u64) {
        if steps == 0 {
            return;
        }
        self.bar.inc(steps);
        if !self.bar.is_hidden() {
            self.bar.set_message(self.words());
        }
        let Some(mut last) = self.last_line.as_ref().map(|last| last.lock().unwrap_or_else(PoisonError::into_inner))
        else {
            return;
        };
        if last.elapsed() >= BETWEEN_LINES {
            *last = Instant::now();
            console::note(&self.words());
            if std::env::var_os("OPENJD_SESSION_WORKING_DIR").is_some() {
                let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1);
                _ = console::write_lines(&[format!("openjd_progress: {percent}")]);
            }
        }
    }

    pub fn note(&self, lines: &[String]) {
        if !lines.is_empty() {
            self.bar.suspend(|| lines.iter().for_each(|line| console::note(line)));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
