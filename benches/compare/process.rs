//! Times whole processes.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// A command line, with its input and output in files of the working directory.
pub struct Job {
    pub words: Vec<String>,
    pub stdin: Option<String>,
    pub exit_code: i32,
}

/// The median time and the largest peak memory of some runs.
#[derive(Clone, Copy)]
pub struct Measure {
    pub milliseconds: f64,
    pub megabytes: f64,
    pub output_megabytes: f64,
}

/// The file that holds the last job's output.
pub const OUTPUT: &str = "output.txt";

impl Job {
    /// Reads a command line; `< file` at its end is the input.
    pub fn new(line: &str) -> Job {
        let (line, stdin) = line
            .split_once(" < ")
            .map_or((line, None), |(line, file)| (line, Some(file.to_owned())));
        Job {
            words: line.split(' ').map(str::to_owned).collect(),
            stdin,
            exit_code: 0,
        }
    }

    /// Runs once. A failure stops the benchmark, since its time would mean nothing.
    pub fn run(&self) -> Measure {
        let stdin = self.stdin.as_ref().map_or(Stdio::null(), |file| {
            File::open(file).expect("opening the input").into()
        });
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .stdin(stdin)
            .stdout(File::create(OUTPUT).expect("creating the output"));
        command.stderr(File::create("errors.txt").expect("creating the log"));
        let start = Instant::now();
        let usage = command
            .spawn()
            .and_then(|mut child| child.wait4())
            .unwrap_or_else(|error| panic!("{}: {error}", self.words[0]));
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        assert_eq!(
            usage.status.code(),
            Some(self.exit_code),
            "{:?}: {}",
            self.words,
            std::fs::read_to_string("errors.txt").unwrap_or_default()
        );
        Measure {
            milliseconds,
            megabytes: usage.rusage.maxrss as f64 / 1e6,
            output_megabytes: megabytes_of(OUTPUT),
        }
    }
}

/// A file's size.
pub fn megabytes_of(file: impl AsRef<std::path::Path>) -> f64 {
    std::fs::metadata(file).expect("reading a size").len() as f64 / 1e6
}

/// Runs jobs in turns, so that a busy moment hits all alike: at least five times, and for at least a second.
pub fn measure<const N: usize>(jobs: [&Job; N]) -> [Measure; N] {
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while (rounds.len() < 5 && start.elapsed() < Duration::from_secs(20))
        || start.elapsed() < Duration::from_secs(1)
    {
        rounds.push(jobs.map(Job::run));
    }
    std::array::from_fn(|job| {
        let mut runs: Vec<Measure> = rounds.iter().map(|round| round[job]).collect();
        runs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        Measure {
            megabytes: runs.iter().map(|run| run.megabytes).fold(0.0, f64::max),
            ..runs[runs.len() / 2]
        }
    })
}
