//! A scenario file: its rules, and its tests and properties.

use std::path::{Path, PathBuf};

use lifeworld_core::Zone;

use super::expectation::Expectation;
use super::spelling::Predicates;
use super::step::{self, Step};
use super::{TestingError, files, literal};
use crate::{Pack, RuleFile};

const KEYWORDS: [&str; 12] = [
    "rules",
    "zone",
    "test",
    "property",
    "at",
    "predicate",
    "claim",
    "given",
    "set",
    "then",
    "forget",
    "expect",
];
/// The lines that say what a property checks.
const SETTINGS: [&str; 7] = ["never", "assume", "generate", "grow", "vary", "cases", "size"];
const MOST_MISTAKES: usize = 20;

pub struct Scenario {
    pub path: PathBuf,
    pub text: String,
    pub pack: Pack,
    /// The rule files that it tests.
    pub rules: Vec<PathBuf>,
    /// The steps above the first test, with which every test and property starts.
    pub setup: Vec<Step>,
    pub tests: Vec<Section>,
    pub properties: Vec<Section>,
    /// Each with its place.
    pub warnings: Vec<String>,
}

pub struct Section {
    pub name: String,
    /// Counted from 1.
    pub line: usize,
    pub actions: Vec<Action>,
}

pub enum Action {
    Step(Step),
    Expect(Expectation),
    /// A line of a property, counted from 1: its keyword and the rest.
    Setting(usize, String, String),
}

/// A line that starts with a keyword.
pub struct Line<'a> {
    /// Counted from 0.
    pub index: usize,
    pub keyword: &'a str,
    pub rest: &'a str,
    /// The lines indented under `expect` or `rules`, with their indices.
    pub body: Vec<(usize, &'a str)>,
}

/// Each with its line, counted from 0.
type Mistakes = Vec<(usize, String)>;

impl Scenario {
    pub fn load(path: &Path) -> Result<Self, TestingError> {
        let text = files::read(path)?;
        let lines = lines(&text);
        let start = lines
            .iter()
            .position(|line| matches!(line.keyword, "test" | "property"))
            .unwrap_or(lines.len());
        let mut mistakes = Mistakes::new();
        let header = Header::read(path, &lines[..start], &mut mistakes);
        refuse(path, &text, &mut mistakes)?;
        let pack = files::compile(path, &header.rules, header.inline, &header.zone)?;

        let (program, zone) = (pack.program(), pack.zone());
        let (mut setup, mut sections) = (Vec::new(), Vec::<(bool, Section)>::new());
        let mut predicates = Predicates::default();
        for line in &lines {
            let Line { index, keyword, rest, .. } = *line;
            let is_test = sections.last().map(|section| section.0);
            let misplaced = |place: &str| Err((index, format!("`{keyword}` belongs {place}")));
            let action = match keyword {
                "test" | "property" if rest.is_empty() => {
                    Err((index, format!("give this {keyword} a name")))
                }
                "test" | "property" => {
                    sections.push((
                        keyword == "test",
                        Section { name: rest.to_owned(), line: index + 1, actions: Vec::new() },
                    ));
                    continue;
                }
                "rules" | "zone" if is_test.is_none() => continue,
                "rules" | "zone" => misplaced("above the first test"),
                "expect" | "then" | "forget" if is_test != Some(true) => {
                    misplaced("in a test, under a line `test NAME`")
                }
                "expect" => Expectation::read(line, program, zone).map(Action::Expect),
                _ if SETTINGS.contains(&keyword) && is_test != Some(false) => {
                    misplaced("under a line `property NAME`")
                }
                _ if SETTINGS.contains(&keyword) => {
                    Ok(Action::Setting(index + 1, keyword.to_owned(), rest.to_owned()))
                }
                _ => match Step::read(keyword, rest, program, zone) {
                    Some(step) => step.map(Action::Step).map_err(|message| (index, message)),
                    None => Err((index, unknown_keyword(keyword))),
                },
            };
            action.iter().for_each(|action| predicates.note(index, action, program));
            match (action, sections.last_mut()) {
                (Err(mistake), _) => mistakes.push(mistake),
                (Ok(action), Some((_, section))) => section.actions.push(action),
                (Ok(Action::Step(step)), None) => setup.push(step),
                (Ok(_), None) => {}
            }
        }
        refuse(path, &text, &mut mistakes)?;

        let (mut tests, mut properties) = (Vec::new(), Vec::new());
        for (is_test, section) in sections {
            if is_test && !section.actions.iter().any(|action| matches!(action, Action::Expect(_)))
            {
                mistakes.push((
                    section.line - 1,
                    "this test has no `expect`, so it could never fail".to_owned(),
                ));
            }
            if is_test { &mut tests } else { &mut properties }.push(section);
        }
        refuse(path, &text, &mut mistakes)?;
        Ok(Self {
            warnings: predicates.warnings(path, pack.program()),
            path: path.to_owned(),
            text,
            pack,
            rules: header.rules,
            setup,
            tests,
            properties,
        })
    }
}

/// What the lines above the first test say about the rules.
struct Header {
    rules: Vec<PathBuf>,
    inline: Option<RuleFile>,
    zone: Zone,
}

impl Header {
    fn read(path: &Path, lines: &[Line<'_>], mistakes: &mut Mistakes) -> Self {
        let beside = Some(path.with_extension("dl")).filter(|beside| beside.is_file());
        let mut header = Self { rules: Vec::from_iter(beside), inline: None, zone: Zone::UTC };
        // Rules written here keep their line numbers, for diagnostics and proofs.
        let mut inline: Vec<&str> = Vec::new();
        for line in lines {
            match line.keyword {
                "zone" => match Zone::named(line.rest) {
                    Ok(zone) => header.zone = zone,
                    Err(error) => mistakes.push((line.index, error.to_string())),
                },
                "rules" => {
                    for &(index, text) in &line.body {
                        inline.resize(index, "");
                        inline.push(text);
                    }
                    let names = literal::words(line.rest)
                        .map_err(|message| mistakes.push((line.index, message)));
                    for name in names.unwrap_or_default() {
                        let file = files::tidy(&path.with_file_name("").join(name.text));
                        if !file.is_file() {
                            mistakes
                                .push((line.index, format!("there is no file {}", file.display())));
                        } else if !header.rules.contains(&file) {
                            header.rules.push(file);
                        }
                    }
                }
                _ => {}
            }
        }
        header.inline = (!inline.is_empty())
            .then(|| RuleFile { name: path.display().to_string(), text: inline.join("\n") });
        header
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut head_indent = 0;
    for (index, whole) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let text = literal::without_comment(whole).trim_start();
        let indent = whole.len() - whole.trim_start().len();
        match lines.last_mut() {
            _ if text.is_empty() => {}
            Some(head) if indent > head_indent && matches!(head.keyword, "expect" | "rules") => {
                head.body.push((index, whole))
            }
            _ => {
                let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
                lines.push(Line { index, keyword, rest: rest.trim_start(), body: Vec::new() });
                head_indent = indent;
            }
        }
    }
    lines
}

fn unknown_keyword(word: &str) -> String {
    match step::suggestion(word, KEYWORDS.into_iter().chain(SETTINGS)) {
        near if near.is_empty() => {
            format!(
                "a line starts with one of {}; an expected row is indented under its `expect`",
                KEYWORDS.join(", ")
            )
        }
        near => format!("there is no keyword `{word}`{near}"),
    }
}

/// All the mistakes so far as one error, each with its line quoted.
fn refuse(path: &Path, text: &str, mistakes: &mut Mistakes) -> Result<(), TestingError> {
    if mistakes.is_empty() {
        return Ok(());
    }
    let short =
        |text: &str| text.trim().chars().filter(|c| !c.is_control()).take(240).collect::<String>();
    let mut shown: Vec<_> = (mistakes.iter().take(MOST_MISTAKES))
        .map(|(index, message)| {
            let line = short(text.lines().nth(*index).unwrap_or_default());
            format!("{}:{}: {}\n    {line}", path.display(), index + 1, short(message))
        })
        .collect();
    shown.extend(
        (mistakes.len() > MOST_MISTAKES)
            .then(|| format!("and {} more", mistakes.len() - MOST_MISTAKES)),
    );
    Err(TestingError::Invalid(shown.join("\n")))
}
