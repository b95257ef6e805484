//! Ontology files.

use std::collections::BTreeMap;

use lifeworld_core::{
    Cardinality, Impact, Name, Ontology, Predicate, SAME_AS, SettingDeclaration, SettingValues,
    Source,
};

use crate::spelling::{fold, nearest};
use crate::yaml::{self, Key, Node, Value};
use crate::{Problem, did_you_mean, quoted};

const KEYS: [&str; 4] = ["predicates", "types", "sources", "settings"];
const PREDICATE_KEYS: [&str; 12] = [
    "cardinality",
    "impact",
    "excludes",
    "sensitive",
    "life_area",
    "half_life",
    "half_life_days",
    "description",
    "aliases",
    "symmetric",
    "inverse",
    "between_people",
];

/// The declarations in `text`, and warnings about what was ignored. `file` is for messages,
/// and `settings` are those that it may set.
pub fn read_ontology(
    file: &str,
    text: &str,
    settings: &[SettingDeclaration],
) -> Result<(Ontology, Vec<Problem>), Problem> {
    let root = yaml::parse(file, text)?;
    let mut reader = OntologyReader { file, warnings: Vec::new() };
    let mut ontology = Ontology::default();
    for (key, node) in
        reader.entries(&root, "a map with the keys predicates, types, sources or settings")?
    {
        match fold(&key.name).as_str() {
            "predicates" => reader.predicates(node, &mut ontology.predicates)?,
            "types" => reader.types(node, &mut ontology.types)?,
            "sources" => ontology.sources.extend(reader.sources(node)?),
            "settings" => ontology.settings.extend(reader.settings(node, settings)?),
            _ => reader.unknown(key, &KEYS)?,
        }
    }
    Ok((ontology, reader.warnings))
}

struct OntologyReader<'a> {
    file: &'a str,
    warnings: Vec<Problem>,
}

impl OntologyReader<'_> {
    fn expected(&self, node: &Node, what: &str) -> Problem {
        let found = node.scalar().map(|text| format!(", not {}", quoted(&text)));
        node.problem(self.file, format!("expected {what}{}", found.unwrap_or_default()))
    }

    fn entries<'n>(&self, node: &'n Node, what: &str) -> Result<&'n [(Key, Node)], Problem> {
        node.entries().ok_or_else(|| self.expected(node, what))
    }

    fn name(&self, node: &Node) -> Result<Name, Problem> {
        let name = node.scalar().and_then(|text| Name::new(&text).ok());
        name.ok_or_else(|| self.expected(node, "a name"))
    }

    /// A key of the user's own is passed over, but a slip of the finger would change a meaning.
    fn unknown(&mut self, key: &Key, known: &[&str]) -> Result<(), Problem> {
        if let Some(meant) = nearest(&key.name, known.iter().copied()) {
            let (written, meant) = (quoted(&key.name), quoted(meant));
            return Err(
                key.problem(self.file, format!("unknown key {written}; did you mean {meant}?"))
            );
        }
        self.warnings.push(key.unknown(self.file, known));
        Ok(())
    }

    fn number(&self, node: &Node, what: &str) -> Result<f64, Problem> {
        let number = node.scalar().and_then(|text| text.trim().parse().ok());
        number.ok_or_else(|| self.expected(node, what))
    }

    fn sources(&mut self, node: &Node) -> Result<BTreeMap<Name, Source>, Problem> {
        const TRUST: &str = "a trust between 0 and 1";
        let mut all = BTreeMap::new();
        for (key, node) in self.entries(node, "a map such as {scraper: {trust: 0.2}}")? {
            let name = Name::new(&key.name)
                .map_err(|error| key.problem(self.file, format!("not a source: {error}")))?;
            let mut source = Source::default();
            for (key, node) in self.entries(node, "a map such as {trust: 0.2}")? {
                match fold(&key.name).as_str() {
                    "trust" => match self.number(node, TRUST)? {
                        trust @ 0.0..=1.0 => source.trust = Some(trust),
                        _ => return Err(self.expected(node, TRUST)),
                    },
                    _ => self.unknown(key, &["trust"])?,
                }
            }
            all.insert(name, source);
        }
        Ok(all)
    }

    fn settings(
        &self,
        node: &Node,
        declared: &[SettingDeclaration],
    ) -> Result<BTreeMap<Name, SettingValues>, Problem> {
        let mut all = BTreeMap::new();
        for (key, node) in self.entries(node, "a map such as {doubt_margin: 0.1}")? {
            let setting =
                declared.iter().find(|it| it.name == key.name.as_str()).ok_or_else(|| {
                    let hint = did_you_mean(&key.name, declared.iter().map(|it| it.name.as_str()));
                    let name = quoted(&key.name);
                    key.problem(
                        self.file,
                        format!("no stock or installed rule declares a setting {name}{hint}"),
                    )
                })?;
            let value = |node: &Node| {
                let number = self.number(node, "a number")?;
                setting.check(number).map_err(|error| node.problem(self.file, error))
            };
            let mut values = SettingValues::default();
            match node.entries() {
                None => values.value = Some(value(node)?),
                Some(entries) => {
                    for (key, node) in entries {
                        if key.name == "default" {
                            values.value = Some(value(node)?);
                        } else {
                            let target = setting
                                .target(&key.name)
                                .map_err(|error| key.problem(self.file, error))?;
                            values.overrides.insert(target, value(node)?);
                        }
                    }
                }
            }
            all.insert(setting.name.clone(), values);
        }
        Ok(all)
    }

    fn predicates(
        &mut self,
        node: &Node,
        all: &mut BTreeMap<Name, Predicate>,
    ) -> Result<(), Problem> {
        for (key, node) in self.entries(node, "a map such as {lives_in: {cardinality: one}}")? {
            let name = Name::predicate(&key.name)
                .map_err(|error| key.problem(self.file, format!("not a predicate: {error}")))?;
            let new = self.predicate(&name, node)?;
            if let Some(cause) = contradiction(&name, &new, all) {
                return Err(key.problem(self.file, cause));
            }
            if all.insert(name.clone(), new).is_some() {
                return Err(key.problem(self.file, format!("{} is declared twice", quoted(&name))));
            }
        }
        Ok(())
    }

    fn predicate(&mut self, name: &Name, node: &Node) -> Result<Predicate, Problem> {
        use Cardinality::{Fixed, Many, One};
        let mut it = Predicate::default();
        for (key, node) in self.entries(node, "a map such as {cardinality: one}")? {
            match fold(&key.name).as_str() {
                _ if node.value == Value::Null => {}
                "cardinality" => {
                    let choices = [("one", One), ("many", Many), ("fixed", Fixed)];
                    it.cardinality = Some(self.choice(node, "one, many or fixed", &choices)?);
                }
                "impact" => {
                    let choices = [("low", Impact::Low), ("high", Impact::High)];
                    it.impact = Some(self.choice(node, "low or high", &choices)?);
                }
                "sensitive" => it.sensitive = Some(self.flag(node)?),
                "symmetric" => it.symmetric = Some(self.flag(node)?),
                "betweenpeople" => it.between_people = Some(self.flag(node)?),
                "aliases" | "alias" => {
                    it.aliases = Some(self.others(name, node, "be an alias of")?)
                }
                "inverse" => it.inverse = Some(self.predicate_name(node)?),
                "excludes" => it.excludes = Some(self.others(name, node, "exclude")?),
                "lifearea" => it.life_area = Some(self.name(node)?),
                "halflife" | "halflifedays" => it.half_life_days = Some(self.days(node)?),
                "description" => {
                    it.description =
                        Some(node.scalar().ok_or_else(|| self.expected(node, "text"))?);
                }
                _ => self.unknown(key, &PREDICATE_KEYS)?,
            }
        }
        Ok(it)
    }

    fn choice<T: Copy>(
        &self,
        node: &Node,
        what: &str,
        choices: &[(&str, T)],
    ) -> Result<T, Problem> {
        let word = node.scalar().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            let mut problem = self.expected(node, what);
            problem.message += &did_you_mean(&word, choices.iter().map(|(name, _)| *name));
            problem
        })
    }

    fn flag(&self, node: &Node) -> Result<bool, Problem> {
        self.choice(
            node,
            "true or false",
            &[("true", true), ("false", false), ("yes", true), ("no", false)],
        )
    }

    fn predicate_name(&self, node: &Node) -> Result<Name, Problem> {
        Name::predicate(&self.name(node)?).map_err(|error| node.problem(self.file, error))
    }

    /// One predicate or a list of them, none of which is `own`.
    fn others(&self, own: &Name, node: &Node, verb: &str) -> Result<Vec<Name>, Problem> {
        let read = |item| match self.predicate_name(item)? {
            name if name == *own => {
                Err(item.problem(self.file, format!("a predicate cannot {verb} itself")))
            }
            name => Ok(name),
        };
        node.items().unwrap_or(std::slice::from_ref(node)).iter().map(read).collect()
    }

    fn days(&self, node: &Node) -> Result<f64, Problem> {
        let text = node.scalar().unwrap_or_default();
        let count = text.trim_end_matches(char::is_alphabetic);
        let unit = match text[count.len()..].trim_end_matches('s') {
            "h" | "hour" => Some(1.0 / 24.0),
            "d" | "day" => Some(1.0),
            "" if count == text => Some(1.0),
            "w" | "week" => Some(7.0),
            "mo" | "month" => Some(30.0),
            "y" | "year" => Some(365.0),
            _ => None,
        };
        let days = unit.zip(count.trim().parse::<f64>().ok()).map(|(unit, count)| unit * count);
        days.filter(|days| days.is_finite() && *days > 0.0).ok_or_else(|| {
            self.expected(
                node,
                "a positive number of days, or a length such as 12h, 90d, 2w, 6mo or 1y",
            )
        })
    }

    fn types(
        &mut self,
        node: &Node,
        all: &mut BTreeMap<Name, Option<Name>>,
    ) -> Result<(), Problem> {
        for (key, parent) in
            self.entries(node, "a map from each type to its parent, such as {Pet: Agent}")?
        {
            let name = Name::new(&key.name)
                .map_err(|error| key.problem(self.file, format!("not a type: {error}")))?;
            let is_root = parent.entries().is_some_and(<[_]>::is_empty);
            let parent = if is_root { None } else { Some(self.name(parent)?) };
            // Those declared so far have no cycle, so this walk ends.
            let mut ancestors = std::iter::successors(parent.as_ref(), |it| all.get(*it)?.as_ref());
            if ancestors.any(|ancestor| *ancestor == name) {
                return Err(
                    key.problem(self.file, format!("{} would be a kind of itself", quoted(&name)))
                );
            }
            all.insert(name, parent);
        }
        Ok(())
    }
}

/// What a `new` declaration says against itself, or against the earlier ones of its file.
fn contradiction(
    name: &Name,
    new: &Predicate,
    earlier: &BTreeMap<Name, Predicate>,
) -> Option<String> {
    let partner = |name: &Name, it: &Predicate| {
        it.inverse.clone().or_else(|| (it.symmetric == Some(true)).then(|| name.clone()))
    };
    let mut named = new.aliases().iter().chain(&new.inverse).chain([name]);
    if named.any(|it| *it == SAME_AS) && (partner(name, new).is_some() || new.aliases.is_some()) {
        return Some("same_as merges names, and can have no alias or inverse".to_owned());
    }
    if new.symmetric == Some(true) && new.inverse.as_ref().is_some_and(|it| it != name) {
        return Some(format!("{} is symmetric, so it is its own inverse", quoted(name)));
    }
    earlier.iter().find_map(|(other, old)| {
        let is_declared = new.aliases().contains(other).then_some((other, name));
        if let Some((alias, of)) =
            is_declared.or(old.aliases().contains(name).then_some((name, other)))
        {
            return Some(format!(
                "{} is declared, so it cannot be an alias of {}",
                quoted(alias),
                quoted(of)
            ));
        }
        if let Some(alias) = new.aliases().iter().find(|it| old.aliases().contains(it)) {
            return Some(format!("{} is already an alias of {}", quoted(alias), quoted(other)));
        }
        let (ours, theirs) = (partner(name, new)?, partner(other, old)?);
        let overlaps = ours == *other || ours == theirs || theirs == *name;
        (overlaps && (&ours, &theirs) != (other, name))
            .then(|| format!("the inverse of {} is already {}", quoted(other), quoted(&theirs)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Ontology, Vec<Problem>), Problem> {
        let declare = |name, per: Option<&str>| SettingDeclaration {
            name: Name::trusted(name),
            default: 0.5,
            least: 0.0,
            most: 1.0,
            per: per.map(Name::trusted),
            description: String::new(),
        };
        read_ontology("f", text, &[declare("margin", Some("predicate")), declare("floor", None)])
    }

    #[test]
    fn sources_and_settings_are_read() {
        let text = "sources: {web: {trust: 0.2}}\nsettings: {floor: 1, margin: {default: 0.1, livesIn: 0}}";
        let Ontology { sources, settings, .. } = read(text).unwrap().0;
        assert_eq!(sources["web"].trust, Some(0.2));
        assert_eq!((settings["floor"].value, settings["margin"].value), (Some(1.0), Some(0.1)));
        assert_eq!(settings["margin"].overrides, [(Name::trusted("lives_in"), 0.0)].into());
    }

    #[test]
    fn names_are_normalised_and_strange_keys_are_pointed_out() {
        let text = "predicates:\n  Rents From: {cardinality: One, half_life: 2w, excludes: ownsHome}\n  \
                    takes: {ticket: 7}\n  hums:\ntypes: {Pet: Agent, Vehicle: }\n";
        let (ontology, warnings) = read(text).unwrap();
        let rents = ontology.predicate("rents_from");
        assert_eq!((rents.cardinality(), rents.half_life_days()), (Cardinality::One, 14.0));
        assert_eq!(rents.excludes(), ["owns_home"]);
        assert_eq!(ontology.predicates.len(), 3);
        assert_eq!(
            (&ontology.types["Pet"], &ontology.types["Vehicle"]),
            (&Name::new("Agent").ok(), &None)
        );
        assert_eq!(
            Vec::from_iter(warnings.iter().map(Problem::to_string)),
            [r#"f:3:11: unknown key "ticket" is ignored"#]
        );
    }

    #[test]
    fn each_error_has_its_place() {
        for (text, expected) in [
            (
                "predicates:\n  a: {impact: hihg}",
                r#"2:15: expected low or high, not "hihg"; did you mean "high"?"#,
            ),
            ("predicates:\n  a: {half_life: 30s}", "2:18: expected a positive number of days"),
            ("predicates:\n  a: {half_life_days: 0}", "2:23: expected a positive number of days"),
            ("predicates:\n  a: {excludes: [A]}", "2:18: a predicate cannot exclude itself"),
            ("predicates:\n  aB: {}\n  a_b: {}", r#"3:3: "a_b" is declared twice"#),
            (
                "predicates:\n  a: {aliases: [b]}\n  b: {}",
                r#"3:3: "b" is declared, so it cannot be"#,
            ),
            (
                "predicates:\n  a: {inverse: b}\n  c: {inverse: b}",
                r#"3:3: the inverse of "a" is already"#,
            ),
            ("predicates:\n  a: one", "2:6: expected a map such as {cardinality: one}"),
            ("types:\n  A: B\n  B: A", r#"3:3: "B" would be a kind of itself"#),
            (
                "predicates:\n  a: {sensitve: true}",
                r#"2:7: unknown key "sensitve"; did you mean "sensitive"?"#,
            ),
            ("predicate: {}", r#"1:1: unknown key "predicate"; did you mean "predicates"?"#),
            ("sources: {a: {trust: 20}}", "1:22: expected a trust between 0 and 1"),
            (
                "settings: {margn: 0}",
                r#"1:12: no stock or installed rule declares a setting "margn"; did"#,
            ),
            ("settings: {margin: 2}", "1:20: margin must be between 0 and 1, not 2"),
            ("settings: {floor: {a: 1}}", "1:20: floor has one value for the whole world"),
        ] {
            let problem = read(text).unwrap_err().to_string();
            assert!(problem.starts_with(&format!("f:{expected}")), "{problem}");
        }
    }
}
