//! A progress bar on standard error, for a run that keeps someone at a terminal waiting.

use std::io::IsTerminal;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::hosts::repository::Progress;

/// A shorter run shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

const SEARCHING: &str = "rayform: searched {human_pos} files";
const BUILDING: &str = "rayform: checking [{bar:30}] {pos} of {len} builds";

/// Does the work, and clears the bar before it returns.
pub fn shown_during<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(progress);
    }

    std::thread::scope(|scope| {
        // Dropping the sender tells the thread that the work is done.
        let (_working, done) = mpsc::channel();
        scope.spawn(move || draw(progress, &done));
        work(progress)
    })
}

fn draw(progress: &Progress, done: &Receiver<()>) {
    let is_working_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_working_after(PATIENCE) {
        return;
    }

    let bar = ProgressBar::no_length();
    loop {
        let planned = progress.builds_planned.get();
        if planned > 0 {
            bar.set_style(style(BUILDING));
            bar.set_length(planned);
            bar.set_position(progress.builds_done.get());
        } else if progress.files.get() > 0 {
            bar.set_style(style(SEARCHING));
            bar.set_position(progress.files.get());
        }

        if !is_working_after(REDRAW_INTERVAL) {
            bar.finish_and_clear();
            return;
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .expect("the templates are constants")
        .progress_chars("=> ")
}
