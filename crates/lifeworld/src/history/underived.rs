//! Erasing in tables that cannot be derived again, since snapshot format 1 did not keep the rules
//! and the workspace that it was given.
//!
//! A row stays only if it names something that the erasure did not touch, and nothing that it took.

use std::collections::HashSet;
use std::path::Path;

use lifeworld_core::{Cell, Table};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::view::View;
use lifeworld_storage::snapshot::{Manifest, Part, Worlds, read_table};
use lifeworld_storage::{ClaimFilter, EntryFilter};
use serde_json::Value;

use crate::Result;

/// Their rows name a goal or an action, and need name nothing of the ledger.
const OF_WORKSPACE: [&str; 2] = ["violated_goals", "applicable_actions"];

/// Those of a snapshot's tables that may have come from something that it did not keep.
pub(super) fn tables(manifest: &Manifest) -> impl Iterator<Item = &String> {
    let is_given = |name: &&String| name.starts_with("rule_") || OF_WORKSPACE.contains(&&***name);
    manifest.tables.keys().filter(is_given).filter(|_| manifest.format_version == 1)
}

/// How a ledger differs from what it was.
#[derive(Default)]
pub(super) struct Taken {
    /// The texts of the rows that are left, and of those that went.
    left: HashSet<String>,
    touched: HashSet<String>,
    /// The words that only the latter had.
    words: HashSet<String>,
    /// The subject and the object of each claim that went.
    pairs: HashSet<(String, String)>,
}

impl Taken {
    pub fn between(old: &View, new: &View) -> Result<Self> {
        let (mut taken, mut kept) = (Self::default(), HashSet::new());
        each_row(new, |id, texts, _| {
            kept.insert(id);
            taken.left.extend(texts);
        })?;
        each_row(old, |id, texts, pair| {
            if !kept.contains(&id) {
                taken.touched.extend(texts);
                taken.pairs.extend(pair);
            }
        })?;
        taken.words = taken.touched.iter().flat_map(|text| words(text)).collect();
        for word in taken.left.iter().flat_map(|text| words(text)) {
            taken.words.remove(&word);
        }
        Ok(taken)
    }

    /// The rows of one world that stay. `mentions` finds the erased entity in a text.
    pub fn spared(
        &self,
        (folder, snapshot): (&Path, u64),
        table: &str,
        world: &str,
        mentions: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Table>> {
        let mut spared = None;
        read_table(folder, table, snapshot, Worlds::Only(world), |part: Part| {
            // Without `world` and `snapshot_at`.
            let stamped = part.to_table();
            let columns = stamped.columns.iter().skip(2).map(|it| (it.name.as_str(), it.ty));
            let spared = spared.get_or_insert_with(|| Table::new(table, &Vec::from_iter(columns)));
            for row in stamped.rows().filter_map(|row| row.get(2..)) {
                let texts = Vec::from_iter(row.iter().filter_map(Cell::as_text).map(|it| &**it));
                if self.spares(&texts, table) && !texts.iter().any(|text| mentions(text)) {
                    spared.push(row.iter().cloned());
                }
            }
            Result::<()>::Ok(())
        })?;
        Ok(spared)
    }

    fn spares(&self, texts: &[&str], table: &str) -> bool {
        let [is_left, is_touched] =
            [&self.left, &self.touched].map(|set| move |text: &&str| set.contains(*text));
        let is_gone = |text: &&str| {
            is_touched(text) && !is_left(text) || words(text).any(|it| self.words.contains(&it))
        };
        let repeats_a_claim = |a: &&str| {
            is_touched(a)
                && texts.iter().any(|b| self.pairs.contains(&(a.to_string(), b.to_string())))
        };
        let is_about_others = texts.iter().any(|it| is_left(it) && !is_touched(it))
            || OF_WORKSPACE.contains(&table) && !texts.iter().any(is_touched);
        self.touched.is_empty()
            || is_about_others && !texts.iter().any(|it| is_gone(it) || repeats_a_claim(it))
    }
}

/// Visits each claim and entry with its id, its texts and, for a claim, its two ends as rules see them.
fn each_row(
    view: &View,
    mut visit: impl FnMut(i64, Vec<String>, Option<(String, String)>),
) -> Result<()> {
    let merges = view.merges()?;
    view.for_each_claim(ClaimFilter::All, |stored| {
        let claim = &stored.claim;
        let [subject, object] = [&claim.subject, &claim.object].map(|it| canonical(&merges, it));
        let names =
            [subject, object, &claim.subject, &claim.object, &claim.predicate, &claim.source];
        let texts = names.into_iter().chain(&claim.event).map(ToString::to_string).collect();
        visit(stored.id.0, texts, Some((subject.to_string(), object.to_string())));
        Ok(())
    })?;
    view.for_each_entry(EntryFilter::All, |stored| {
        let named = stored.entry.envelope.entities.iter();
        let mut texts = Vec::from_iter(named.map(|it| canonical(&merges, it).to_string()));
        add_texts(serde_json::from_str(&stored.entry.body).unwrap_or_default(), &mut texts);
        visit(stored.entry.hash(), texts, None);
        Ok(())
    })
}

fn add_texts(value: Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.into_iter().for_each(|it| add_texts(it, texts)),
        Value::Object(map) => map.into_iter().for_each(|(_, it)| add_texts(it, texts)),
        _ => {}
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase)
}
