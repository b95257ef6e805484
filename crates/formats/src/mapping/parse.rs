//! A map's file.

use super::{Conversion, Map, Template, Text, Value};
use crate::rows::{RETRACTED, RowKind};
use crate::spelling::fold;
use crate::yaml::{self, Key, Node};
use crate::{Kind, Problem, did_you_mean, kinds, quoted};

const KINDS: [(&str, &str, Kind); 5] = [
    ("observations", "observation", Kind::Observations),
    ("activities", "activity", Kind::Activities),
    ("claims", "claim", Kind::Claims),
    ("entities", "entity", Kind::Entities),
    ("events", "event", Kind::Events),
];

struct Parser<'a> {
    file: &'a str,
}

impl Map {
    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let (root, parser) = (yaml::parse(file, text)?, Parser { file });
        let mut map = Self { file: file.to_owned(), ..Self::default() };
        let known = ["rows", "name", "header", "subject", "date_order", "sections"];
        for (key, node) in parser.entries(&root, "a map has `rows`, a list of templates")? {
            match key.name.as_str() {
                "name" => map.name = Some(parser.scalar(node)?),
                "subject" => map.subject = Some(parser.scalar(node)?),
                "date_order" => map.date_order = Some(node.read(file)?),
                "sections" => map.has_sections = node.read(file)?,
                "header" => {
                    let names = |it: &String| it.split('|').map(str::to_owned).collect();
                    map.header = parser.scalars(node)?.iter().map(names).collect();
                }
                "rows" => {
                    let rows = node
                        .items()
                        .ok_or_else(|| node.problem(file, "expected a list of templates"))?;
                    map.rows =
                        rows.iter().map(|row| parser.template(row)).collect::<Result<_, _>>()?;
                }
                _ => return Err(parser.unknown(key, "a map has no key", known)),
            }
        }
        match map.rows.is_empty() {
            true => Err(root.problem(file, "a map needs `rows`, a list of templates")),
            false => Ok(map),
        }
    }
}

impl Parser<'_> {
    fn entries<'n>(&self, node: &'n Node, cause: &str) -> Result<&'n [(Key, Node)], Problem> {
        node.entries().ok_or_else(|| node.problem(self.file, cause))
    }

    fn unknown<'k>(
        &self,
        key: &Key,
        cause: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Problem {
        let known = Vec::from_iter(known);
        let hint = match did_you_mean(&key.name, known.iter().copied()) {
            hint if hint.is_empty() => format!("; there are {}", known.join(", ")),
            hint => hint,
        };
        key.problem(self.file, format!("{cause} {}{hint}", quoted(&key.name)))
    }

    fn scalar(&self, node: &Node) -> Result<String, Problem> {
        match (&node.value, node.scalar()) {
            (yaml::Value::Null, _) => Ok(String::new()),
            (_, text) => text.ok_or_else(|| node.problem(self.file, "expected text or a number")),
        }
    }

    fn scalars(&self, node: &Node) -> Result<Vec<String>, Problem> {
        node.items()
            .unwrap_or(std::slice::from_ref(node))
            .iter()
            .map(|it| self.scalar(it))
            .collect()
    }

    fn kind(&self, template: &Node) -> Result<&'static RowKind, Problem> {
        let names = KINDS.map(|it| it.0);
        let node = template.get("kind");
        let written = node.map(|it| self.scalar(it)).transpose()?.unwrap_or_default();
        let kind = KINDS.iter().find(|it| [it.0, it.1].contains(&fold(&written).as_str()));
        let found = kind.and_then(|kind| kinds::ALL.iter().find(|it| it.kind == kind.2));
        found.copied().ok_or_else(|| {
            let (all, hint) = (names.join(", "), did_you_mean(&written, names));
            node.unwrap_or(template)
                .problem(self.file, format!("a template needs a `kind`, one of {all}{hint}"))
        })
    }

    fn template(&self, node: &Node) -> Result<Template, Problem> {
        let entries = self.entries(node, "a template is a map of a `kind` and its fields")?;
        let (kind, mut fields, mut slots) = (self.kind(node)?, Vec::new(), Vec::new());
        let schema = kind.schema;
        for (key, value) in entries.iter().filter(|(key, _)| key.name != "kind") {
            match schema.find(&fold(&key.name)) {
                Some((slot, _)) => slots.push(schema.columns[slot].stands_for.unwrap_or(slot)),
                None if fold(&key.name) == RETRACTED => {}
                None => {
                    let known = schema.columns.iter().map(|it| it.name()).chain([RETRACTED]);
                    return Err(self.unknown(key, &format!("{} has no field", schema.noun), known));
                }
            }
            fields.push((key.name.clone(), self.value(value)?));
        }
        let mut columns = schema.columns.iter().enumerate();
        match columns.find(|(slot, it)| it.required && !it.is_subject && !slots.contains(slot)) {
            Some((_, it)) => {
                Err(node.problem(self.file, format!("{} needs `{}`", schema.noun, it.name())))
            }
            None => Ok(Template { kind, fields }),
        }
    }

    fn text(&self, node: &Node) -> Result<Text, Problem> {
        let written = match node.entries() {
            // What YAML makes of `{Column}` without quotes.
            Some([(key, Node { value: yaml::Value::Null, .. })]) => format!("{{{}}}", key.name),
            _ => self.scalar(node)?,
        };
        Text::parse(&written, node.line).map_err(|cause| node.problem(self.file, cause))
    }

    fn value(&self, node: &Node) -> Result<Value, Problem> {
        let converts = ["from", "split", "words"].iter().any(|key| node.get(key).is_some());
        Ok(match &node.value {
            yaml::Value::List(items) => {
                Value::List(items.iter().map(|it| self.value(it)).collect::<Result<_, _>>()?)
            }
            yaml::Value::Map(_) if self.text(node).is_ok() => Value::Text(self.text(node)?),
            yaml::Value::Map(entries) if converts => {
                Value::Converted(self.conversion(node, entries)?.into())
            }
            yaml::Value::Map(entries) => {
                let entry = |(key, it): &(Key, Node)| Ok((key.name.clone(), self.value(it)?));
                Value::Map(entries.iter().map(entry).collect::<Result<_, Problem>>()?)
            }
            _ => Value::Text(self.text(node)?),
        })
    }

    fn conversion(&self, node: &Node, entries: &[(Key, Node)]) -> Result<Conversion, Problem> {
        let from = node.get("from");
        let from = from.ok_or_else(|| {
            node.problem(self.file, "say what to convert, as in `from: \"{Column}\"`")
        })?;
        let (words, missing) = (Vec::new(), Vec::new());
        let mut it = Conversion {
            from: self.text(from)?,
            split: None,
            words,
            otherwise: None,
            missing,
            default: None,
        };
        for (key, node) in entries {
            match key.name.as_str() {
                "from" => {}
                "split" => {
                    let mark = Some(self.scalar(node)?).filter(|mark| !mark.is_empty());
                    it.split = Some(mark.ok_or_else(|| {
                        node.problem(self.file, "say what to split at, in quotes")
                    })?);
                }
                "otherwise" => it.otherwise = Some(self.text(node)?),
                "default" => it.default = Some(self.scalar(node)?),
                "missing" => it.missing = self.scalars(node)?,
                "words" => {
                    for (word, value) in
                        self.entries(node, "expected a map from words to values")?
                    {
                        it.words.push((word.name.trim().to_lowercase(), self.scalar(value)?));
                    }
                }
                _ => {
                    let known = ["from", "split", "words", "otherwise", "missing", "default"];
                    return Err(self.unknown(key, "a conversion has no key", known));
                }
            }
        }
        Ok(it)
    }
}
