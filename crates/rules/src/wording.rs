//! How explanations write times, flags, claims and beliefs.

use lifeworld_core::{Time, Zone};
use lifeworld_datalog::explain::{Wording, quoted};
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::Relation;

/// What nearly every proof rests on, and nobody is asking about.
const BACKGROUND: [&str; 5] = ["now", "cardinality", "excludes", "high_impact", "half_life"];

pub struct WorldWording(pub Zone);

/// A tuple whose values are found by their columns' names.
struct Named<'a> {
    relation: &'a Relation,
    values: &'a [Value<'a>],
    zone: &'a Zone,
}

impl Wording for WorldWording {
    fn value(&self, value: &Value<'_>, type_name: &str) -> Option<String> {
        match (value, type_name) {
            (&Value::Number(micros), "Time") => {
                let time = Time::from_micros(micros);
                Some(if time.is_open() { time.to_string() } else { quoted(&self.0.describe(time)) })
            }
            _ => None,
        }
    }

    fn tuple(&self, relation: &Relation, values: &[Value<'_>]) -> Option<String> {
        let tuple = Named { relation, values, zone: &self.0 };
        let (lead, tail) = match relation.name.as_str() {
            "claim" => {
                let observed = tuple.time("on", "observed_at").unwrap_or_default();
                (format!("said by {}{observed}", tuple.text("source")?), tuple.flag("confirmed"))
            }
            "belief" => (tuple.text("standing")?.replace('"', ""), tuple.flag("contested")),
            _ => return None,
        };
        let statement = [tuple.text("subject")?, tuple.text("predicate")?, tuple.text("object")?];
        let interval: String = [tuple.time("from", "valid_from"), tuple.time("until", "valid_to")]
            .into_iter()
            .flatten()
            .collect();
        let Value::Float(confidence) = tuple.get("confidence")? else { return None };
        let (name, denial) =
            (&relation.name, if tuple.flag("negated").is_empty() { "" } else { "not " });
        Some(format!(
            "{name} {denial}({}){interval}: {lead}, confidence {confidence}{tail}",
            statement.join(", ")
        ))
    }

    fn is_background(&self, relation: &Relation) -> bool {
        BACKGROUND.contains(&relation.name.as_str())
    }
}

impl Named<'_> {
    fn get(&self, name: &str) -> Option<&Value<'_>> {
        self.values.get(self.relation.columns.iter().position(|column| column.name == name)?)
    }

    fn text(&self, name: &str) -> Option<String> {
        if let Value::Symbol(text) = self.get(name)? { Some(quoted(text)) } else { None }
    }

    /// " from 2024-03-01", or nothing for an open end.
    fn time(&self, preposition: &str, name: &str) -> Option<String> {
        let Value::Number(micros) = *self.get(name)? else { return None };
        Some(format!(" {preposition} {}", self.zone.describe(Time::from_micros(micros).bounded()?)))
    }

    /// ", confirmed", or nothing.
    fn flag(&self, name: &str) -> String {
        if self.get(name) == Some(&Value::Number(1)) { format!(", {name}") } else { String::new() }
    }
}
