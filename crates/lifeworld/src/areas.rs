//! An overview of each life area.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{Name, Time};
use lifeworld_formats::did_you_mean;
use lifeworld_kernel::conclude::{Row, read};
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::FactsView;
use crate::{Error, Fact, Result, World};

const RECENT_FACTS: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AreasQuery {
    /// Only this one, even if nothing is known of it.
    pub life_area: Option<String>,
    /// How many recent facts to list for each; 5 by default.
    pub recent: Option<usize>,
}

setters!(AreasQuery { ; some life_area: String, recent: usize });

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LifeArea {
    pub life_area: String,
    /// How many facts of its predicates are believed now.
    pub facts: usize,
    /// Those of them that have faded to less than half their confidence.
    pub stale_facts: usize,
    /// How many claims and entries are hidden, where limited consent allows the count.
    pub withheld: usize,
    pub last_activity_at: Option<Time>,
    pub projects: Vec<AreaMember>,
    pub habits: Vec<AreaMember>,
    pub goals: Vec<AreaMember>,
    /// What is observed there. Each has its entity as `id` and its measure, if named, as `title`.
    #[serde(default)]
    pub measures: Vec<AreaMember>,
    /// The last observed of those that its predicates or members have now.
    pub recent_facts: Vec<Fact>,
    pub signals: Vec<AreaSignal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AreaMember {
    pub id: String,
    pub title: Option<String>,
    pub status: Option<String>,
    /// A habit's schedule, in words.
    pub schedule: Option<String>,
    /// A project's tasks that are not done.
    pub active_tasks: usize,
    pub last_activity_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AreaSignal {
    pub life_area: String,
    /// Such as `neglected`, `contested` or `overdue`.
    pub kind: String,
    /// `risk` or `opportunity`.
    pub outlook: String,
    pub subject: String,
    pub detail: String,
}

impl AreaSignal {
    pub(crate) fn read(row: Row) -> Self {
        Self {
            life_area: row.text(0),
            kind: row.text(1),
            outlook: row.text(2),
            subject: row.text(3),
            detail: row.text(4),
        }
    }
}

impl World {
    /// By name. Areas of which nothing is known are left out.
    pub fn areas(&self, query: &AreasQuery) -> Result<Vec<LifeArea>> {
        let mut areas = self.view()?.areas(query.recent.unwrap_or(RECENT_FACTS))?;
        let Some(written) = &query.life_area else {
            let is_empty = |it: &LifeArea| {
                *it == LifeArea { life_area: it.life_area.clone(), ..LifeArea::default() }
            };
            return Ok(areas.into_values().filter(|area| !is_empty(area)).collect());
        };
        let found = areas.remove(written.trim().to_lowercase().as_str());
        let hint = || did_you_mean(written, areas.keys().map(Name::as_str));
        found.map(|area| vec![area]).ok_or_else(|| {
            Error::field("life_area", written, format!("there is no such life area{}", hint()))
        })
    }
}

#[ext]
impl View<'_> {
    fn areas(&self, recent: usize) -> Result<BTreeMap<Name, LifeArea>> {
        let results = self.conclude(&[
            "life_areas",
            "area_overview",
            "life_area_signal",
            "life_area_links",
            "area_measure",
        ])?;
        let mut areas = BTreeMap::from_iter(read(&results, "life_areas", |row| {
            let (facts, stale_facts, last_activity_at) = (row.count(1), row.count(2), row.time(8));
            (
                row.name(0),
                LifeArea {
                    life_area: row.text(0),
                    facts,
                    stale_facts,
                    last_activity_at,
                    ..LifeArea::default()
                },
            )
        })?);
        read(&results, "area_overview", |row| {
            let area = areas.get_mut(&row.name(0))?;
            let members = match row.name(1).as_str() {
                "project" => &mut area.projects,
                "habit" => &mut area.habits,
                _ => &mut area.goals,
            };
            members.push(member(row));
            Some(())
        })?;
        read(&results, "area_measure", |row| {
            let (id, title, last_activity_at) = (row.text(1), row.optional(2), row.time(3));
            let measure = AreaMember { id, title, last_activity_at, ..AreaMember::default() };
            areas.get_mut(&row.name(0)).map(|area| area.measures.push(measure))
        })?;
        read(&results, "life_area_signal", |row| {
            areas.get_mut(&row.name(0)).map(|area| area.signals.push(AreaSignal::read(row)))
        })?;
        for withheld in self.withheld()? {
            let name = Name::trusted(withheld.life_area.to_lowercase());
            let area = areas
                .entry(name.clone())
                .or_insert_with(|| LifeArea { life_area: name.to_string(), ..LifeArea::default() });
            area.withheld += withheld.claims + withheld.entries;
        }

        let mut links = BTreeMap::<_, Vec<Name>>::new();
        read(&results, "life_area_links", |row| {
            links.entry((row.name(0) == "subject", row.name(1))).or_default().push(row.name(2))
        })?;
        let mut latest = BTreeMap::<&Name, Vec<lifeworld_core::Fact>>::new();
        let keys = lifeworld_kernel::keys::Keys::new(self)?;
        let mut mirrors = lifeworld_kernel::names::Mirrors::new(&keys);
        self.for_each_fact(None, None, |fact| {
            if mirrors.is_image(&fact.subject, &fact.predicate, &fact.object)? {
                return Ok(());
            }
            let linked = [(true, fact.subject.clone()), (false, fact.predicate.clone())]
                .map(|link| links.get(&link));
            for area in BTreeSet::from_iter(linked.into_iter().flatten().flatten())
                .into_iter()
                .filter(|_| fact.is_current(self.now))
            {
                let facts = latest.entry(area).or_default();
                facts.insert(
                    facts.partition_point(|it| it.last_observed >= fact.last_observed),
                    fact.clone(),
                );
                facts.truncate(recent);
            }
            Ok(())
        })?;
        for (name, area) in &mut areas {
            area.recent_facts =
                self.with_evidence(&latest.remove(name).unwrap_or_default(), self.now)?;
        }
        Ok(areas)
    }
}

fn member(row: Row) -> AreaMember {
    AreaMember {
        id: row.text(2),
        title: row.optional(3),
        status: row.optional(4),
        schedule: row.optional(5),
        active_tasks: row.count(6),
        last_activity_at: row.time(7),
    }
}
