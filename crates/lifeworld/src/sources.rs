//! How far each source of claims is trusted, and why.

use lifeworld_core::{Cell, ColumnType, Name, Table};
use lifeworld_kernel::Topic;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::View;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Result, World};

/// A source of claims, or a role that wrote some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Source {
    pub source: String,
    /// From 0 to 1.
    pub trust: f64,
    /// `stated` in the ontology, `learnt` by a consolidation, or `default`.
    pub origin: String,
    /// How many of its claims the last consolidation could check against other sources.
    pub claims: usize,
    /// How many of those agreed with the winner.
    pub agreed: usize,
}

pub(crate) const TOPIC: Topic = Topic { steps: &[LEARN, TABLE], ..Topic::EMPTY };

const LEARN: Step = Step::Record(|writer| writer.learn_trust());
const TABLE: Step =
    Step::Tables { names: &["sources"], derive: |view| Ok(vec![table(&sources(view)?)]) };

impl World {
    /// Those that have claims or a stated trust, by name.
    pub fn sources(&self) -> Result<Vec<Source>> {
        sources(&self.view()?)
    }
}

fn sources(view: &View) -> Result<Vec<Source>> {
    let names = view.witnesses()?;
    let learnt = view.learnt_trust()?;
    let results = view.conclude_with(view.now, &["_listed_source"], |run| {
        Ok(run.insert("_heard_from", names.iter().map(|name| [name.into()]))?)
    })?;
    read(&results, "_listed_source", |row| {
        let record = learnt.sources.get::<Name>(&row.name(0));
        Source {
            source: row.text(0),
            trust: row.float(1),
            origin: row.text(2),
            claims: record.map_or(0, |it| it.claims),
            agreed: record.map_or(0, |it| it.agreed),
        }
    })
}

fn table(sources: &[Source]) -> Table {
    use ColumnType::{Float, Integer, Text};
    let columns = [
        ("source", Text),
        ("trust", Float),
        ("origin", Text),
        ("claims", Integer),
        ("agreed", Integer),
    ];
    let mut table = Table::new("sources", &columns);
    for it in sources {
        let [claims, agreed] = [it.claims, it.agreed].map(|count| Cell::Integer(count as i64));
        table.push([
            it.source.as_str().into(),
            Cell::Float(it.trust),
            it.origin.as_str().into(),
            claims,
            agreed,
        ]);
    }
    table
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::testing::{ingest, set_now, world};
    use crate::{Consolidate, Erase, FactsQuery, WhyFact, World};

    fn says(source: &str, subject: &str, object: &str) -> Value {
        json!({"subject": subject, "predicate": "born_in", "object": object, "source": source})
    }

    /// `gossip` differs from two others ten times, and then from one.
    fn record() -> Vec<Value> {
        let poll = |n| {
            [("census", "Bath"), ("diary", "Bath"), ("gossip", "Hull")]
                .map(|(source, town)| says(source, &format!("p{n}"), town))
        };
        (0..10)
            .flat_map(poll)
            .chain([says("census", "ada", "Leeds"), says("gossip", "ada", "York")])
            .collect()
    }

    fn birthplaces(world: &World, query: FactsQuery) -> Vec<String> {
        world.facts(&query.subject("ada")).unwrap().into_iter().map(|it| it.object).collect()
    }

    fn consolidate(world: &mut World, year: &str) {
        set_now(world, year);
        world.consolidate(&Consolidate::default()).unwrap();
    }

    #[test]
    fn a_consolidation_learns_whom_to_trust_and_leaves_the_past_alone() {
        let mut world = world();
        set_now(&mut world, "2030");
        ingest(&world, &record());
        assert_eq!(birthplaces(&world, FactsQuery::default()), ["Leeds", "York"]);
        consolidate(&mut world, "2031");

        let listed =
            world.sources().unwrap().into_iter().map(|it| (it.source, it.trust, it.claims));
        let expected = [("census", 0.93, 10), ("diary", 0.93, 10), ("gossip", 0.27, 10)];
        assert_eq!(Vec::from_iter(listed), expected.map(|it| (it.0.to_owned(), it.1, it.2)));
        assert_eq!(birthplaces(&world, FactsQuery::default()), ["Leeds"]);
        assert_eq!(
            birthplaces(&world, FactsQuery::default().known_at("2030-06")),
            ["Leeds", "York"]
        );
        let tally = world.why_fact(&WhyFact::statement("ada", "born_in", "Leeds")).unwrap().tally;
        assert_eq!(
            Vec::from_iter(tally.iter().map(|it| (&*it.source, it.trust))),
            [("census", 0.93), ("gossip", 0.27)]
        );

        let last_write = |world: &World| world.session.store.read().unwrap().last_write().unwrap();
        let before = last_write(&world);
        consolidate(&mut world, "2032");
        assert_eq!(last_write(&world), before);
    }

    #[test]
    fn polls_are_found_however_their_answers_arrive() {
        let [mut at_once, mut in_turn] = [world(), world()];
        set_now(&mut at_once, "2030");
        ingest(&at_once, &record());
        for claim in record() {
            consolidate(&mut in_turn, "2030");
            ingest(&in_turn, &[claim]);
        }
        consolidate(&mut at_once, "2031");
        consolidate(&mut in_turn, "2031");
        assert_eq!(in_turn.sources().unwrap(), at_once.sources().unwrap());
        assert!(in_turn.sources().unwrap().iter().all(|it| it.claims == 10));
    }

    #[test]
    fn hidden_claims_teach_nothing() {
        let mut world = world();
        let mut claims = record();
        claims.iter_mut().for_each(|it| it["flags"] = json!(["is_sensitive_domain"]));
        ingest(&world, &claims);
        consolidate(&mut world, "2031");
        assert!(world.sources().unwrap().iter().all(|it| it.origin == "default"));
        world.set_role("agent").unwrap();
        assert_eq!(world.sources().unwrap(), []);
    }

    #[test]
    fn an_erased_source_taught_nothing() {
        let [mut erased, mut never] = [world(), world()];
        let others = Vec::from_iter(record().into_iter().filter(|it| it["source"] != "diary"));
        for (world, claims) in [(&mut erased, record()), (&mut never, others)] {
            set_now(world, "2030");
            ingest(world, &claims);
            consolidate(world, "2031");
        }
        erased.erase(&Erase::source("diary")).unwrap();
        assert_eq!(erased.sources().unwrap(), never.sources().unwrap());
        assert_eq!(birthplaces(&erased, FactsQuery::default()), ["Leeds", "York"]);
    }
}
