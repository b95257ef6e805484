//! From the `delta_*` relations of a valid action to typed deltas, one generator for each.

use lifeworld_core::scene::ScenePredicate::{Owner, Place};
use lifeworld_core::{Name, NameError};
use lifeworld_formats::quoted;

use crate::hearing::Hearing;
use crate::{Delta, Error, Stage};

type Generated = Result<Vec<Delta>, Error>;

/// Those that change the state. Time is apart, since the steps of one action share it; aliases
/// are too, since they describe the state that these leave.
pub const CHANGES: [fn(&Hearing, &Stage) -> Generated; 4] =
    [position, ownership, attribute, disclosure];

/// The minutes, and their explanation.
pub fn time(hearing: &Hearing) -> Result<(u32, String), Error> {
    let [minutes, explanation] =
        hearing.rows("delta_time")?.pop().unwrap_or(["1".to_owned(), String::new()]);
    Ok((minutes.parse().unwrap_or(u32::MAX).max(1), explanation))
}

fn position(hearing: &Hearing, stage: &Stage) -> Generated {
    let delta = |[entity_id, to]: [String; 2]| Delta::Position {
        from: stage.value(Place, &entity_id, "").map(Into::into),
        entity_id,
        to,
    };
    Ok(hearing.rows("delta_position")?.into_iter().map(delta).collect())
}

fn ownership(hearing: &Hearing, stage: &Stage) -> Generated {
    let delta = |[entity_id, to]: [String; 2]| Delta::Ownership {
        from: stage.value(Owner, &entity_id, "").map(Into::into),
        entity_id,
        to: filled(to),
    };
    Ok(hearing.rows("delta_ownership")?.into_iter().map(delta).collect())
}

fn attribute(hearing: &Hearing, _: &Stage) -> Generated {
    let delta = |[entity_id, name, value, public]: [String; 4]| Delta::Attribute {
        entity_id,
        name,
        value: filled(value),
        public: public == "true",
    };
    let rows: Vec<[String; 4]> = hearing.rows("delta_attribute")?;
    // The ledger would take it for another attribute, whose privacy the rules did not look at.
    for [_, name, _, _] in &rows {
        if Name::new(name).is_ok_and(|kept| kept.as_str() != name.as_str()) {
            let name = quoted(name);
            return Err(Error::Input(format!(
                "an effect's attribute {name} is not in Unicode NFC"
            )));
        }
    }
    Ok(rows.into_iter().map(delta).collect())
}

fn disclosure(hearing: &Hearing, _: &Stage) -> Generated {
    let delta = |[entity_id, name, viewer_id]: [String; 3]| Delta::Disclosure {
        entity_id,
        name,
        viewer_id,
    };
    Ok(hearing.rows("delta_disclosure")?.into_iter().map(delta).collect())
}

/// `name` is asked what to call each target.
pub fn alias(hearing: &Hearing, mut name: impl FnMut(&str) -> String) -> Generated {
    let delta = |[viewer_id, target_id]: [String; 2]| Delta::Alias {
        alias: name(&target_id),
        viewer_id,
        target_id,
    };
    Ok(hearing.rows("delta_alias")?.into_iter().map(delta).collect())
}

/// What anyone could call a thing from looking at it: `the stranger (oilskin coat, height 190)`.
pub fn description(stage: &Stage, thing: &str) -> String {
    const MOST_FEATURES: usize = 3;
    const LONGEST_FEATURE: usize = 60;
    // An object's attributes are mostly passing states, which would not stay true of an alias.
    if stage.kind(thing) != Some("agent") {
        return format!("the {}", thing.replace('_', " "));
    }
    let features = stage.public_attributes(thing).filter_map(|(name, value)| match value {
        _ if value.len() > LONGEST_FEATURE => None,
        "false" | "no" => None,
        "true" | "yes" => Some(name.to_owned()),
        _ if value.starts_with(|it: char| it.is_ascii_digit()) => Some(format!("{name} {value}")),
        _ => Some(value.to_owned()),
    });
    match Vec::from_iter(features.take(MOST_FEATURES)).join(", ") {
        features if features.is_empty() => "the stranger".to_owned(),
        features => format!("the stranger ({features})"),
    }
}

/// As the ledger will keep it, or another spelling of the old value would both claim and deny it.
fn filled(text: String) -> Option<String> {
    match Name::new(&text) {
        Ok(name) => Some(name.to_string()),
        Err(NameError::Empty) => None,
        // Reported when its claim is made.
        Err(_) => Some(text),
    }
}
