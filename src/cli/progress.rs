//! Shows progress as a bar on a terminal, and otherwise as a line of text every few seconds.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::console;

const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// The progress of a run.
pub struct Progress {
    bar: ProgressBar,
    /// When the last line was printed. It is `None` if progress is not shown as lines.
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    pub fn new(total: usize, is_quiet: bool) -> Self {
        let is_shown = !is_quiet && total > 1;
        let is_terminal = std::io::stderr().is_terminal();
        let bar = if is_shown && is_terminal { ProgressBar::new(0) } else { ProgressBar::hidden() };
        bar.set_length(total as u64);
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {msg}") {
            bar.set_style(style);
        }
        Self { last_line: (is_shown && bar.is_hidden()).then(|| Mutex::new(Instant::now())), bar }
    }

    fn status_text(&self) -> String {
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
            self.bar.set_message(self.status_text());
        }
        let Some(last_line) = &self.last_line else { return };
        let mut last = last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if last.elapsed() >= LINE_INTERVAL {
            *last = Instant::now();
            console::note(&self.status_text());
            if std::env::var_os("OPENJD_SESSION_WORKING_DIR").is_some() {
                let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1);
                // An Open Job Description worker shows this. Failing to print it must not stop the run.
                console::write_lines(&[format!("openjd_progress: {percent}")]).ok();
            }
        }
    }

    /// Prints lines above the bar.
    pub fn note(&self, lines: &[String]) {
        if !lines.is_empty() {
            self.bar.suspend(|| {
                for line in lines {
                    console::note(line);
                }
            });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
