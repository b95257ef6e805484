//! The lines of a scenario that set the scene: how each is read and written.

use lifeworld_core::{Claim, ClaimDraft, Name, Period, Predicate, Time, Zone};
use lifeworld_datalog::diagnostic::nearest;
use lifeworld_datalog::program::{Program, Relation, RelationId, RelationKind};

use super::counted;
use super::literal::{self, Literal, Token};

const CLAIM_OPTIONS: [&str; 8] =
    ["from", "to", "observed", "confidence", "source", "negated", "confirmed", "retracted"];
const PREDICATE_FIELDS: [&str; 7] = [
    "cardinality",
    "impact",
    "excludes",
    "sensitive",
    "life_area",
    "half_life_days",
    "description",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    At(Time),
    Predicate(Name, Predicate),
    /// A setting's value, for the world or for one predicate or measure.
    Set {
        name: Name,
        value: f64,
        target: Option<Name>,
    },
    Claim {
        claim: Claim,
        retracted: bool,
    },
    Given(RelationId, Vec<Literal>),
    /// Copies each relation `x` into `before_x`, where the rules declare one.
    Then,
    /// Drops what was given for a relation.
    Forget(RelationId),
}

impl Step {
    /// `None` if `keyword` starts no step.
    pub fn read(
        keyword: &str,
        rest: &str,
        program: &Program,
        zone: &Zone,
    ) -> Option<Result<Self, String>> {
        Some(match keyword {
            "at" => literal::read_time(rest, zone).map(Self::At),
            "predicate" => read_predicate(rest),
            "set" => read_setting(rest, program),
            "claim" => read_claim(rest, zone),
            "given" => read_given(rest, program, zone),
            "then" if rest.is_empty() => Ok(Self::Then),
            "then" => Err("`then` stands alone on its line".to_owned()),
            "forget" => relation(program, rest).map(Self::Forget),
            _ => return None,
        })
    }

    /// Spells the names as claims' predicates are spelt.
    pub fn predicate(name: &str, mut predicate: Predicate) -> Result<Self, String> {
        let spelt = |name: &str| Name::predicate(name).map_err(|error| error.to_string());
        for other in predicate.excludes.iter_mut().flatten() {
            *other = spelt(other)?;
        }
        Ok(Self::Predicate(spelt(name)?, predicate))
    }

    pub fn write(&self, program: &Program, zone: &Zone) -> String {
        match self {
            Self::At(time) => format!("at {}", literal::write_time(*time, zone)),
            Self::Predicate(name, predicate) => {
                let mut fields = serde_json::to_value(predicate).unwrap_or_default();
                fields
                    .as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                format!("predicate {name} {fields}")
            }
            Self::Set { name, value, target: None } => format!("set {name} {value}"),
            Self::Set { name, value, target: Some(target) } => {
                format!("set {name} {value} for {}", literal::word(target))
            }
            Self::Claim { claim, retracted } => write_claim(claim, *retracted, zone),
            Self::Given(id, values) => format!("given {}", write_atom(program, *id, values, zone)),
            Self::Then => "then".to_owned(),
            Self::Forget(id) => format!("forget {}", program.relations[*id].name),
        }
    }
}

pub fn relation(program: &Program, name: &str) -> Result<RelationId, String> {
    program.relation_named(name).ok_or_else(|| {
        let known = program.relations.iter().map(|relation| relation.name.as_str());
        format!("there is no relation `{name}`{}", suggestion(name, known))
    })
}

/// A relation that rows can be added to.
pub fn open_relation(program: &Program, name: &str) -> Result<RelationId, String> {
    let id = relation(program, name)?;
    match &program.relations[id].kind {
        RelationKind::Computed(operator) => {
            Err(format!("`{name}` is computed by `{}`: give its inputs", operator.name()))
        }
        _ => Ok(id),
    }
}

pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// `name(a, b)` as its name and what is in its brackets, and a bare `name` as having none.
pub fn split_atom(text: &str) -> Result<(&str, Option<&str>), String> {
    let Some((name, rest)) = text.split_once('(') else { return Ok((text, None)) };
    let arguments = rest
        .strip_suffix('.')
        .unwrap_or(rest)
        .strip_suffix(')')
        .ok_or("the line should end with `)`")?;
    Ok((name.trim(), Some(arguments)))
}

/// Each argument with its column, in the order written. As in rules, those by position come first,
/// and `name:` is short for `name: name`.
pub fn arguments(relation: &Relation, text: &str) -> Result<Vec<(usize, Token)>, String> {
    let names = Vec::from_iter(relation.columns.iter().map(|column| column.name.as_str()));
    let signature = format!("`{}({})`", relation.name, names.join(", "));
    let (items, mut arguments, mut is_named) = (literal::items(text), Vec::new(), false);
    for (position, &item) in items.iter().enumerate() {
        // Text without quotes may have a colon, as an address does.
        let labelled = item.split_once(':').filter(|&(label, value)| {
            let is_set_off = value.is_empty() || value.starts_with([' ', '"']);
            names.contains(&label) || is_set_off && literal::is_name(label)
        });
        let (column, value) = match labelled {
            Some((label, value)) => {
                let column = names.iter().position(|it| *it == label).ok_or_else(|| {
                    let hint = suggestion(label, names.iter().copied());
                    format!("{signature} has no column `{label}`{hint}")
                })?;
                if arguments.iter().any(|(given, _)| *given == column) {
                    return Err(format!("column `{label}` is given twice"));
                }
                is_named = true;
                (column, if value.is_empty() { label } else { value.trim() })
            }
            None if is_named => {
                return Err(format!("`{item}` follows a named column, so name its own"));
            }
            None => (position, item),
        };
        arguments.push((column, literal::item(value)?));
    }
    if items.len() > names.len() || items.len() < names.len() && !is_named {
        let columns = counted(names.len(), "column");
        return Err(format!("{signature} has {columns}, not {}", items.len()));
    }
    Ok(arguments)
}

pub fn write_atom(program: &Program, id: RelationId, values: &[Literal], zone: &Zone) -> String {
    let relation = &program.relations[id];
    let values: Vec<_> = values
        .iter()
        .zip(&relation.columns)
        .map(|(it, column)| literal::write(it, column, zone))
        .collect();
    format!("{}({})", relation.name, values.join(", "))
}

fn read_given(text: &str, program: &Program, zone: &Zone) -> Result<Step, String> {
    let (name, text) = split_atom(text)?;
    let text = text.ok_or("write a row as `given relation(value, ...)`")?;
    let id = open_relation(program, name)?;
    let arguments = arguments(&program.relations[id], text)?;
    let values = program.relations[id].columns.iter().enumerate().map(|(index, column)| {
        let given = arguments.iter().find(|it| it.0 == index);
        let missing =
            || format!("a given row needs every column, and this lacks `{}`", column.name);
        literal::read(&given.ok_or_else(missing)?.1, column, zone)
    });
    Ok(Step::Given(id, values.collect::<Result<_, _>>()?))
}

fn read_predicate(text: &str) -> Result<Step, String> {
    let usage = "write a declaration as `predicate NAME {cardinality: one, impact: high}`";
    let (name, fields) = text.split_once(char::is_whitespace).ok_or(usage)?;
    let fields: serde_json::Map<_, _> = serde_saphyr::from_str(fields.trim()).map_err(|_| usage)?;
    if let Some(field) = fields.keys().find(|field| !PREDICATE_FIELDS.contains(&field.as_str())) {
        return Err(format!(
            "a predicate has no field `{field}`{}",
            suggestion(field, PREDICATE_FIELDS)
        ));
    }
    let predicate = serde_json::from_value(fields.into()).map_err(|error| error.to_string())?;
    Step::predicate(name, predicate)
}

fn read_setting(text: &str, program: &Program) -> Result<Step, String> {
    let usage = "write a setting as `set NAME NUMBER` or `set NAME NUMBER for PREDICATE`";
    let words = literal::words(text)?;
    let (name, value, target) = match Vec::from_iter(words.iter().map(|it| it.text.as_str()))[..] {
        [name, value] => (name, value, None),
        [name, value, "for", target] => (name, value, Some(target)),
        _ => return Err(usage.to_owned()),
    };
    let declared = crate::declared_settings(program).map_err(|error| error.to_string())?;
    let setting = crate::settings::find(&declared, name)?;
    Ok(Step::Set {
        name: setting.name.clone(),
        value: setting.check(value.parse().map_err(|_| usage)?)?,
        target: target.map(|target| setting.target(target)).transpose()?,
    })
}

fn read_claim(text: &str, zone: &Zone) -> Result<Step, String> {
    let words = literal::words(text)?;
    let [subject, predicate, object, options @ ..] = &words[..] else {
        return Err("write a claim as `claim SUBJECT PREDICATE OBJECT`, with any options after it"
            .to_owned());
    };
    let name = |text: &str| Name::new(text).map_err(|error| error.to_string());
    let period = |text: &str| {
        Period::parse(text, zone).map_err(|error| format!("`{text}` is not a time: {error}"))
    };
    let predicate = Name::predicate(&predicate.text).map_err(|error| error.to_string())?;
    let mut draft = ClaimDraft::new(name(&subject.text)?, predicate, name(&object.text)?);
    let mut retracted = false;
    let mut options = options.iter().map(|token| token.text.as_str());
    while let Some(option) = options.next() {
        let mut value =
            || options.next().ok_or_else(|| format!("`{option}` needs a value after it"));
        match option {
            "from" => {
                let text = value()?;
                draft.valid_from = Some(if text == "always" {
                    Period::instant(Time::BEGINNING)
                } else {
                    period(text)?
                });
            }
            "to" => {
                draft.valid_to =
                    Some(value()?).filter(|text| *text != "forever").map(period).transpose()?
            }
            "observed" => draft.observed_at = Some(literal::read_time(value()?, zone)?),
            "confidence" => {
                draft.confidence =
                    Some(value()?.parse().map_err(|_| "a confidence is between 0 and 1")?)
            }
            "source" => draft.source = Some(name(value()?)?),
            "negated" => draft.negated = true,
            "confirmed" => draft.confirmed = true,
            "retracted" => retracted = true,
            _ => {
                let known = CLAIM_OPTIONS.join(", ");
                return Err(format!(
                    "a claim has no option `{option}`; it has {known}, and a name with spaces needs quotes"
                ));
            }
        }
    }
    Ok(Step::Claim {
        claim: draft.resolve().map_err(|error| format!("this claim is invalid: {error}"))?,
        retracted,
    })
}

/// Leaves out each option that reading would fill in.
fn write_claim(claim: &Claim, retracted: bool, zone: &Zone) -> String {
    let time = |time| literal::write_time(time, zone);
    let is_observed_at_start = claim.observed_at == claim.valid_from;
    let parts = [
        Some(format!(
            "claim {}",
            [&claim.subject, &claim.predicate, &claim.object].map(|it| literal::word(it)).join(" ")
        )),
        (!claim.start_assumed && (claim.valid_from != Time::BEGINNING || !is_observed_at_start))
            .then(|| format!("from {}", time(claim.valid_from))),
        (claim.valid_to != Time::FOREVER).then(|| format!("to {}", time(claim.valid_to))),
        (claim.start_assumed || !is_observed_at_start)
            .then(|| format!("observed {}", time(claim.observed_at))),
        (claim.confidence < 1.0).then(|| format!("confidence {}", claim.confidence)),
        (claim.source != "import").then(|| format!("source {}", literal::word(&claim.source))),
        claim.negated.then(|| "negated".to_owned()),
        claim.confirmed.then(|| "confirmed".to_owned()),
        retracted.then(|| "retracted".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
