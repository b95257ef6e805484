//! Reading the fields of one YAML map, noting every mistake and carrying on.

use std::fmt::Display;
use std::time::Duration;

use lifeworld_formats::yaml::{self, Node, Value};
use lifeworld_formats::{Problem, did_you_mean, nearest, quoted};

use super::{Place, Snippet};
use crate::Path;

#[derive(Default)]
pub struct Report {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// What looks like a space and is none, on the last line that was read or the one before it.
fn unseen_cause<'a>(lines: impl Iterator<Item = &'a str>) -> &'static str {
    let cause = |line: &&str| {
        if line.trim_start_matches(' ').starts_with('\t') {
            Some("; indent with spaces, not tabs")
        } else {
            line.contains('\u{a0}')
                .then_some("; type a plain space for the no-break space near here")
        }
    };
    Vec::from_iter(lines).iter().rev().take(2).find_map(cause).unwrap_or_default()
}

impl Report {
    pub fn parse(&mut self, file: &str, text: &str, secret: bool) -> Option<Node> {
        // The parser's own words can quote an anchor, a tag or a key.
        let hush = |mut problem: Problem| {
            if secret {
                let lines = text.lines().take(problem.line.unwrap_or(0) as usize);
                problem.message = format!("not valid YAML{}", unseen_cause(lines));
            }
            problem
        };
        yaml::parse(file, text).map_err(|problem| self.errors.push(hush(problem))).ok()
    }

    /// The items of a file: the list under `key`, or the file itself if it is a list.
    pub fn list(
        &mut self,
        file: &str,
        text: &str,
        key: &'static str,
        secret: bool,
    ) -> Option<Vec<Node>> {
        let root = self.parse(file, text, secret)?;
        if let Some(items) = root.items() {
            return Some(items.to_vec());
        }
        let mut fields = Fields::of(file, &root, "the file", self)?;
        fields.secret = secret;
        let items = fields.list(key).to_vec();
        fields.get("version");
        fields.finish().map(|()| items)
    }
}

pub struct Fields<'a> {
    file: &'a str,
    node: &'a Node,
    report: &'a mut Report,
    known: Vec<&'static str>,
    errors_before: usize,
    /// When set, no message quotes anything from the file.
    pub secret: bool,
}

impl<'a> Fields<'a> {
    pub fn of(file: &'a str, node: &'a Node, what: &str, report: &'a mut Report) -> Option<Self> {
        if node.entries().is_none() {
            report
                .errors
                .push(node.problem(file, format!("{what} must be a map of keys and values")));
            return None;
        }
        let errors_before = report.errors.len();
        Some(Self { file, node, report, known: Vec::new(), errors_before, secret: false })
    }

    /// The fields of a map inside this one.
    pub fn nested(&mut self, node: &'a Node, what: &str) -> Option<Fields<'_>> {
        let secret = self.secret;
        Fields::of(self.file, node, what, self.report).map(|fields| Fields { secret, ..fields })
    }

    /// Warns of the keys that nothing asked for, and refuses one that misspells a key which is
    /// missing: an action would lose its preconditions. `None` if there was a mistake.
    pub fn finish(&mut self) -> Option<()> {
        for (key, _) in
            self.node.entries()?.iter().filter(|(key, _)| !self.known.contains(&key.name.as_str()))
        {
            let meant = nearest(&key.name, self.known.iter().copied());
            let is_slip = meant.is_some_and(|meant| self.node.get(meant).is_none());
            let problems =
                if is_slip { &mut self.report.errors } else { &mut self.report.warnings };
            problems.push(match !self.secret || meant.is_some() {
                true => key.unknown(self.file, &self.known),
                false => key.problem(self.file, "an unknown key is ignored"),
            });
        }
        (self.report.errors.len() == self.errors_before).then_some(())
    }

    /// Where the value of `key` is, or else where the map starts.
    pub fn place(&self, key: &str) -> Place {
        let node = self.node.get(key).unwrap_or(self.node);
        Place { file: self.file.to_owned(), line: node.line, column: node.column }
    }

    pub fn fail<T>(&mut self, key: &str, message: impl Display) -> Option<T> {
        self.report.errors.push(self.place(key).problem(message));
        None
    }

    pub fn warn(&mut self, key: &str, message: impl Display) {
        self.report.warnings.push(self.place(key).problem(message));
    }

    /// The value of `key` even if it is null.
    pub fn json(&mut self, key: &'static str) -> Option<serde_json::Value> {
        self.known.push(key);
        self.node.get(key).map(Node::to_json)
    }

    /// A key with no value counts as absent.
    pub fn get(&mut self, key: &'static str) -> Option<&'a Node> {
        self.known.push(key);
        self.node.get(key).filter(|node| node.value != Value::Null)
    }

    pub fn require(&mut self, key: &'static str) -> &mut Self {
        if self.get(key).is_none() {
            self.fail::<()>(key, format!("`{key}` is missing"));
        }
        self
    }

    /// `None` if `key` is absent, or if `convert` refuses it, which is noted.
    pub fn read<T>(
        &mut self,
        key: &'static str,
        wanted: &str,
        convert: impl FnOnce(&'a Node) -> Option<T>,
    ) -> Option<T> {
        let node = self.get(key)?;
        convert(node).or_else(|| {
            let found = match &node.value {
                _ if self.secret => String::new(),
                Value::Text(text) => format!(", not the text {}", quoted(text)),
                Value::List(_) | Value::Map(_) => String::new(),
                _ => format!(", not {}", node.to_json()),
            };
            self.fail(key, format!("`{key}` must be {wanted}{found}"))
        })
    }

    pub fn text(&mut self, key: &'static str) -> Option<String> {
        self.read(key, "text", Node::scalar)
    }

    pub fn name(&mut self, key: &'static str) -> Option<String> {
        let is_name = |name: &String| !name.trim().is_empty() && !name.contains(char::is_control);
        self.require(key).read(key, "a name on one line", |node| node.scalar().filter(is_name))
    }

    pub fn number(&mut self, key: &'static str) -> Option<f64> {
        self.read(key, "a number", number)
    }

    pub fn count(&mut self, key: &'static str, most: usize) -> Option<usize> {
        let is_count = |it: &f64| it.fract() == 0.0 && (1.0..=most as f64).contains(it);
        self.read(key, &format!("a whole number from 1 to {most}"), |node| {
            number(node).filter(is_count).map(|count| count as usize)
        })
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.read(key, "true or false", |node| match node.scalar()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    pub fn milliseconds(&mut self, key: &'static str, least: u64) -> Option<Duration> {
        let range = least as f64..=1e12;
        self.read(key, &format!("a number of milliseconds from {least} to 1e12"), |node| {
            number(node)
                .filter(|ms| range.contains(ms))
                .map(|ms| Duration::from_millis(ms.round() as u64))
        })
    }

    pub fn list(&mut self, key: &'static str) -> &'a [Node] {
        self.read(key, "a list", Node::items).unwrap_or_default()
    }

    pub fn path(&mut self, key: &'static str) -> Option<Path> {
        let text = self.require(key).text(key)?;
        Path::parse(&text)
            .map_or_else(|cause| self.fail(key, format!("`{key}` is not a path: {cause}")), Some)
    }

    /// One of `choices`, in any letter case.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(key)?;
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, choice)| *choice).or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            let hint = did_you_mean(&text, names.iter().copied());
            self.fail(
                key,
                format!(
                    "unknown {key} {}: it must be one of {}{hint}",
                    quoted(&text),
                    names.join(", ")
                ),
            )
        })
    }

    /// A list of pieces of Datalog, or a single one.
    pub fn snippets(&mut self, key: &'static str) -> Vec<Snippet> {
        let file = self.file;
        let all = self.read(key, "text, or a list of texts", |node| {
            node.items()
                .unwrap_or(std::slice::from_ref(node))
                .iter()
                .map(|item| snippet(file, item))
                .collect()
        });
        all.unwrap_or_default()
    }

    pub fn snippet(&mut self, key: &'static str) -> Option<Snippet> {
        let file = self.file;
        self.read(key, "a rule body in quotes", |node| snippet(file, node))
    }
}

pub fn number(node: &Node) -> Option<f64> {
    if let Value::Number(number) = &node.value { number.as_f64() } else { None }
}

fn snippet(file: &str, node: &Node) -> Option<Snippet> {
    let Value::Text(text) = &node.value else { return None };
    // In the form that names are stored in, so that an accent matches however it was typed.
    let text = lifeworld_core::Name::new(text).ok()?.trim_end_matches('.').to_owned();
    Some(Snippet {
        text,
        place: Place { file: file.to_owned(), line: node.line, column: node.column },
    })
}
