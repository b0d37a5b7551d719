//! Each rule has a folder in `fixtures` that shows it at work. `fixtures/README.md` describes the files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{ROOT, command, finish, run};

/// The other rules that a rule's bad input cannot help drawing.
fn unavoidable_with(id: &str) -> &'static [&'static str] {
    match id {
        // Every mode that exists is a valid label.
        "workload/cluster-label" => &["runtime/submission-mode"],
        // The hidden object is not checked either.
        "policy/unchecked" => &["input/unchecked"],
        _ => &[],
    }
}

#[derive(Clone, Copy)]
enum Twin {
    Bad,
    Good,
}

struct Fixture {
    /// The rule's id, and the path below `fixtures`.
    id: String,
    folder: PathBuf,
}

/// What a run on one twin came to.
struct Outcome {
    command_line: String,
    exit_code: i32,
    findings: String,
}

impl Fixture {
    fn of(id: &str) -> Fixture {
        Fixture {
            id: id.to_owned(),
            folder: Path::new(ROOT).join("fixtures").join(id),
        }
    }

    fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file))
            .unwrap_or_else(|error| panic!("fixtures/{}/{file}: {error}", self.id))
    }

    fn has_plain_twins(&self) -> bool {
        self.has("bad.yaml") && self.has("good.yaml")
    }

    /// These need kustomize, so `tests/conformance/test_rule_fixtures.py` runs them.
    fn has_kustomized_twins(&self) -> bool {
        self.has("bad/kustomization.yaml") && self.has("good/kustomization.yaml")
    }

    fn run(&self, twin: Twin) -> Outcome {
        let input = match twin {
            Twin::Bad => "bad.yaml",
            Twin::Good => "good.yaml",
        };
        let is_for_function = self.read("good.yaml").contains("\nkind: ResourceList\n");
        if is_for_function {
            return self.run_function(input);
        }

        let mut arguments = vec!["check"];
        if matches!(twin, Twin::Good) && self.has("good-config.yaml") {
            arguments.extend(["--config", "good-config.yaml"]);
        } else if self.has("config.yaml") {
            arguments.extend(["--config", "config.yaml"]);
        }
        arguments.push(input);

        let run = finish(&mut command(&self.folder, &arguments), b"");
        Outcome {
            command_line: format!("rayform {}", arguments.join(" ")),
            exit_code: run.code,
            // Standard error has only the closing line, which says nothing of the rule.
            findings: run.stdout,
        }
    }

    fn run_function(&self, input: &str) -> Outcome {
        let run = finish(&mut command(&self.folder, &[]), self.read(input).as_bytes());
        Outcome {
            command_line: format!("rayform < {input}"),
            exit_code: run.code,
            findings: run.stderr,
        }
    }

    /// Says what is wrong if these findings are not those of the fixture's rule alone.
    fn compare_rules(&self, findings: &str) -> Option<String> {
        let mut expected = BTreeSet::from([self.id.as_str()]);
        expected.extend(unavoidable_with(&self.id));

        let drawn: BTreeSet<&str> = findings.lines().filter_map(rule_in_title).collect();
        if drawn == expected {
            return None;
        }
        Some(format!(
            "fixtures/{}: the bad input must draw {expected:?}, but draws {drawn:?}\n{findings}",
            self.id
        ))
    }
}

/// The id in a line such as `error[input/syntax]: ...`.
fn rule_in_title(line: &str) -> Option<&str> {
    let rest = line
        .strip_prefix("error[")
        .or_else(|| line.strip_prefix("warning["))?;
    rest.split(']').next()
}

fn rule_ids() -> Vec<String> {
    let table = run(&["rules"], "").stdout;
    let rows = table.lines().skip(1);
    let ids: Vec<String> = rows
        .filter_map(|row| row.split(' ').next())
        .map(str::to_owned)
        .collect();

    assert!(!ids.is_empty(), "`rayform rules` lists no rule");
    ids
}

fn all_fixtures() -> impl Iterator<Item = Fixture> {
    rule_ids().into_iter().map(|id| Fixture::of(&id))
}

#[track_caller]
fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n"));
}

#[test]
fn every_rule_has_a_fixture() {
    let mut problems = Vec::new();
    for fixture in all_fixtures() {
        if !fixture.has_plain_twins() && !fixture.has_kustomized_twins() {
            let id = &fixture.id;
            problems.push(format!(
                "`{id}` has no fixture. Create fixtures/{id}/bad.yaml, which draws the rule, and \
                 fixtures/{id}/good.yaml, which mends it. Then `UPDATE_EXPECTED=1 cargo test --test rules` \
                 writes fixtures/{id}/finding.txt. See fixtures/README.md."
            ));
        }
    }
    assert_none(&problems);
}

#[test]
fn every_fixture_has_a_rule() {
    let fixtures: Vec<Fixture> = all_fixtures().collect();

    let mut problems = Vec::new();
    for entry in WalkDir::new(Path::new(ROOT).join("fixtures"))
        .min_depth(2)
        .max_depth(2)
    {
        let path = entry.unwrap().into_path();
        if path.is_dir() && !fixtures.iter().any(|fixture| fixture.folder == path) {
            problems.push(format!(
                "{} is named after no rule. Rename or delete it, or add its rule to the catalogue.",
                path.display()
            ));
        }
    }
    assert_none(&problems);
}

#[test]
fn each_bad_input_draws_its_rule_as_the_snapshot_shows() {
    let is_updating = std::env::var_os("UPDATE_EXPECTED").is_some();

    let mut problems = Vec::new();
    for fixture in all_fixtures().filter(Fixture::has_plain_twins) {
        let outcome = fixture.run(Twin::Bad);
        // An update must not turn a dead rule's silence into its snapshot.
        if let Some(problem) = fixture.compare_rules(&outcome.findings) {
            problems.push(problem);
            continue;
        }

        let actual = format!(
            "$ {}\n{}\n",
            outcome.command_line,
            outcome.findings.trim_end()
        );
        let snapshot = fixture.folder.join("finding.txt");
        if fs::read_to_string(&snapshot).is_ok_and(|expected| expected == actual) {
            continue;
        }
        if is_updating {
            fs::write(&snapshot, actual).unwrap();
        } else {
            problems.push(format!(
                "fixtures/{}/finding.txt is not what rayform prints. Run \
                 `UPDATE_EXPECTED=1 cargo test --test rules` and read `git diff`.\n{actual}",
                fixture.id
            ));
        }
    }
    assert_none(&problems);
}

#[test]
fn each_good_input_draws_nothing() {
    let mut problems = Vec::new();
    for fixture in all_fixtures().filter(Fixture::has_plain_twins) {
        let outcome = fixture.run(Twin::Good);
        if outcome.exit_code != 0 || !outcome.findings.is_empty() {
            problems.push(format!(
                "fixtures/{}: `{}` must pass in silence, but exits with {}\n{}",
                fixture.id, outcome.command_line, outcome.exit_code, outcome.findings
            ));
        }
    }
    assert_none(&problems);
}

#[test]
fn each_kustomization_has_a_snapshot_of_its_rule() {
    let mut problems = Vec::new();
    for fixture in all_fixtures().filter(Fixture::has_kustomized_twins) {
        if fixture.has("finding.txt") {
            problems.extend(fixture.compare_rules(&fixture.read("finding.txt")));
        } else {
            problems.push(format!(
                "fixtures/{}/finding.txt is missing. fixtures/README.md says how to write it.",
                fixture.id
            ));
        }
    }
    assert_none(&problems);
}
