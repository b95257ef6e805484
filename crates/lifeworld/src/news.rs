//! The tables of hypotheses and life areas, and the news of what changed since the last one.

use std::collections::BTreeSet;

use lifeworld_core::{EntryKind, Event, Table};
use lifeworld_kernel::Topic;
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::conclude::rows;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::entities::CatalogueView;
use crate::events::EventsView;
use crate::events::implied_claims;
use crate::{AreaSignal, Change, HypothesisChange, entities, hypotheses};

/// Records the events and rules whose implied claims are all in the ledger.
const IMPLIED_FROM: &str = "claims_implied_from";
/// Changes are listed one by one only while few claims are new, and they changed little.
const MOST_NEW_CLAIMS: usize = 200;
const MOST_CHANGES: usize = 2000;

/// Each stored table, with the relation that it holds.
const RELATIONS: [(&str, &str); 7] = [
    ("hypotheses", "hypothesis"),
    ("life_areas", "life_areas"),
    ("life_area_signals", "life_area_signal"),
    ("life_area_links", "life_area_links"),
    ("confidence_buckets", "confidence_buckets"),
    ("wm_projects_by_life_area", "wm_projects_by_life_area"),
    ("wm_social_egonets", "wm_social_egonets"),
];

pub(crate) const TOPIC: Topic = Topic { steps: &[Step::Record(imply), TABLES], ..Topic::EMPTY };

const TABLES: Step = Step::Tables {
    names: &[
        RELATIONS[0].0,
        RELATIONS[1].0,
        RELATIONS[2].0,
        RELATIONS[3].0,
        RELATIONS[4].0,
        RELATIONS[5].0,
        RELATIONS[6].0,
        "wm_entities",
    ],
    derive: tables,
};

/// What changed since the last consolidation. It is empty under any role but the owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct News {
    pub claims_added: usize,
    pub claims_retracted: usize,
    /// What those did to beliefs, unless they are many or this is the first consolidation.
    pub changes: Vec<Change>,
    /// How many more facts are stale.
    pub gone_stale: usize,
    pub hypotheses: Vec<HypothesisChange>,
    pub signals_raised: Vec<AreaSignal>,
    pub signals_cleared: Vec<AreaSignal>,
}

/// The tables as a consolidation left them.
pub(crate) struct Standing {
    hypotheses: hypotheses::States,
    signals: BTreeSet<AreaSignal>,
    stale: usize,
}

impl Standing {
    pub fn stored(writer: &Writer) -> Result<Self> {
        let table = |name| {
            Result::<_>::Ok(writer.ledger.table(name)?.unwrap_or_else(|| Table::new(name, &[])))
        };
        Ok(Self {
            hypotheses: hypotheses::states(&table("hypotheses")?),
            signals: rows(&table("life_area_signals")?).map(AreaSignal::read).collect(),
            stale: rows(&table("life_areas")?).map(|row| row.count(2)).sum(),
        })
    }
}

/// The rules that map events to life areas may have changed since the events came.
fn imply(writer: &mut Writer) -> Result<()> {
    let view = writer.view()?;
    let inputs = view.digest_of_entries(&[Event::KIND])?.hex();
    if writer.ledger.meta(IMPLIED_FROM)?.as_ref() != Some(&inputs) {
        writer.add_claims(&implied_claims(&view.setup, &view.events()?)?)?;
        writer.ledger.set_meta(IMPLIED_FROM, &inputs)?;
    }
    Ok(())
}

impl News {
    /// At the end of a consolidation, which found the tables as they were in `old`.
    pub(crate) fn since(old: &Standing, writer: &mut Writer) -> Result<Self> {
        let new = Standing::stored(writer)?;
        let mut news = Self {
            hypotheses: hypotheses::compare(&old.hypotheses, &new.hypotheses),
            signals_raised: new.signals.difference(&old.signals).cloned().collect(),
            signals_cleared: old.signals.difference(&new.signals).cloned().collect(),
            gone_stale: new.stale.saturating_sub(old.stale),
            ..Self::default()
        };
        let latest = writer.recorded.write - i64::from(!writer.changed_ledger);
        match writer.ledger.reported_write()? {
            None => news.claims_added = writer.ledger.claim_count()?,
            Some(reported) if reported < latest => report_claims(writer, reported, &mut news)?,
            Some(_) => {}
        }
        writer.ledger.mark_reported(latest)?;
        Ok(news)
    }
}

fn report_claims(writer: &mut Writer, reported: i64, news: &mut News) -> Result<()> {
    writer.ledger.for_each_unreported_claim(|_, _, added, retracted| {
        news.claims_added += usize::from(added);
        news.claims_retracted += usize::from(retracted);
    })?;
    if news.claims_added + news.claims_retracted > MOST_NEW_CLAIMS {
        return Ok(());
    }
    let (view, scope) =
        (writer.view()?, ChangeScope { first_write: reported + 1, ..ChangeScope::default() });
    let changes = Keys::new(&view)?.changes(scope, MOST_CHANGES + 1, &|_| true)?;
    if changes.len() <= MOST_CHANGES {
        news.changes = changes.iter().map(Change::of).collect();
    }
    Ok(())
}

fn tables(view: &View) -> Result<Vec<Table>> {
    let results = view.conclude(&RELATIONS.map(|(_, relation)| relation))?;
    let mut tables = vec![entities::table(&view.catalogue()?, &view.setup.ontology)];
    for (name, relation) in RELATIONS {
        let mut table = results.stock_table(relation)?;
        table.name = name.to_owned();
        tables.push(table);
    }
    Ok(tables)
}
