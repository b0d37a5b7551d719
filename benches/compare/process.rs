//! Times whole processes.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use wait4::Wait4;

/// The files that hold what the last job wrote.
const OUTPUT: &str = "output.txt";
const ERRORS: &str = "errors.txt";

/// A command line, with its input and output in files of the working directory.
pub struct Job {
    words: Vec<String>,
    /// The file that is its standard input.
    pub stdin: Option<String>,
    pub expected_exit_code: i32,
}

/// The figures of one run, or the median time and the largest peak memory of several.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub milliseconds: f64,
    pub peak_megabytes: f64,
    pub output_megabytes: f64,
}

impl Job {
    /// Reads a command line; `< file` at its end is the input.
    pub fn new(line: &str) -> Job {
        let (command, stdin) = match line.split_once(" < ") {
            Some((command, file)) => (command, Some(file.to_owned())),
            None => (line, None),
        };

        Job {
            words: command.split(' ').map(str::to_owned).collect(),
            stdin,
            expected_exit_code: 0,
        }
    }

    /// Runs once. A failure stops the benchmark, since its time would mean nothing.
    pub fn run(&self) -> Measurement {
        let mut command = self.command();

        let start = Instant::now();
        let finished = command
            .spawn()
            .and_then(|mut child| child.wait4())
            .unwrap_or_else(|error| panic!("{}: {error}", self.words[0]));
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;

        assert_eq!(
            finished.status.code(),
            Some(self.expected_exit_code),
            "{:?}: {}",
            self.words,
            fs::read_to_string(ERRORS).unwrap_or_default()
        );
        Measurement {
            milliseconds,
            peak_megabytes: finished.rusage.maxrss as f64 / 1e6,
            output_megabytes: megabytes_of(OUTPUT),
        }
    }

    /// Runs once, and keeps the output in a file.
    pub fn save_output(&self, file: &str) {
        self.run();
        fs::rename(OUTPUT, file).expect("keeping an output");
    }

    fn command(&self) -> Command {
        let input = self.stdin.as_deref().unwrap_or("/dev/null");

        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .stdin(File::open(input).expect("opening the input"))
            .stdout(File::create(OUTPUT).expect("creating the output"))
            .stderr(File::create(ERRORS).expect("creating the log"));
        command
    }
}

pub fn megabytes_of(file: impl AsRef<Path>) -> f64 {
    fs::metadata(file).expect("reading a size").len() as f64 / 1e6
}

/// Runs jobs in turns, so that a busy moment hits all alike.
pub fn measure<const N: usize>(jobs: [&Job; N]) -> [Measurement; N] {
    let start = Instant::now();
    let mut rounds = Vec::new();
    while needs_another_round(rounds.len(), start.elapsed()) {
        rounds.push(jobs.map(Job::run));
    }

    std::array::from_fn(|job| summarize(rounds.iter().map(|round| round[job]).collect()))
}

fn needs_another_round(rounds: usize, elapsed: Duration) -> bool {
    const WANTED_ROUNDS: usize = 5;
    const SHORTEST: Duration = Duration::from_secs(1);
    const LONGEST: Duration = Duration::from_secs(20);

    elapsed < SHORTEST || (rounds < WANTED_ROUNDS && elapsed < LONGEST)
}

fn summarize(mut runs: Vec<Measurement>) -> Measurement {
    runs.sort_by(|one, other| one.milliseconds.total_cmp(&other.milliseconds));
    let median = runs[runs.len() / 2];

    let peaks = runs.iter().map(|run| run.peak_megabytes);
    Measurement {
        peak_megabytes: peaks.fold(0.0, f64::max),
        ..median
    }
}
