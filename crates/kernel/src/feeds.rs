//! Filling the stock input relations from a view, and only those that a question needs.

use lifeworld_core::Time;
use lifeworld_datalog::dependency::Dependency;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_rules::{Results, Run, STOCK_FILES};

use crate::Result;
use crate::focus::Focus;
use crate::topic::Topics;
use crate::view::View;

/// Supplies some stock relations.
pub struct Feed {
    pub relations: &'static [&'static str],
    pub fill: fn(&Demand, &mut Run) -> Result<()>,
}

pub(crate) const FEEDS: &[Feed] = &[
    Feed { relations: &["now"], fill: |demand, run| Ok(run.load_now(demand.at)?) },
    Feed {
        relations: lifeworld_rules::ONTOLOGY_RELATIONS,
        fill: |demand, run| Ok(run.load_ontology(&demand.view.setup.ontology)?),
    },
    Feed {
        relations: &["vetoed"],
        fill: |demand, run| Ok(run.load_vetoes(&demand.view.setup.vetoed)?),
    },
    Feed {
        relations: &[
            "claim",
            "retracted",
            "written_by",
            "start_assumed",
            "predicate_alias",
            "_turned_round",
        ],
        fill: claims,
    },
    crate::names::FEED,
    crate::statistics::FEED,
    Feed { relations: &["merged"], fill: merges },
    Feed { relations: &["belief", "conflict_member", "weight"], fill: beliefs },
];

/// Those of which only the part in focus is loaded.
const FOCUSED: [&str; 7] =
    ["claim", "retracted", "written_by", "start_assumed", "belief", "conflict_member", "weight"];

/// The relations of `program` that some feed fills.
pub fn fed(topics: Topics, program: &Program) -> Vec<RelationId> {
    let derived = program.derived();
    let fills = |name: &&str| {
        let is_stored = matches!(*name, "merged" | "belief" | "conflict_member");
        program.library_relation(name).filter(|&id| !(is_stored && derived[id]))
    };
    topics.feeds().flat_map(|feed| feed.relations).filter_map(fills).collect()
}

/// What one evaluation asks of the feeds.
pub struct Demand<'a> {
    pub view: &'a View<'a>,
    /// The moment that the rules see as `now`.
    pub at: Time,
    program: &'a Program,
    needed: Vec<bool>,
    focus: &'a Focus,
    wanted: &'a [RelationId],
    /// What the caller will read of the results, where it has said so.
    conclusions: Option<&'a [RelationId]>,
}

impl Demand<'_> {
    pub fn needs(&self, relation: &str) -> bool {
        self.program.library_relation(relation).is_some_and(|id| self.needed[id])
    }

    /// Whether all that reads `relations` are the stock rules for `readers`. A feed that knows those
    /// rules may then leave out the rows that they cannot use.
    pub fn is_read_only_by(&self, relations: &[&str], readers: &[&str]) -> bool {
        self.conclusions
            .is_some_and(|wanted| self.has_only_readers(wanted, relations, Some(readers)))
    }

    /// Whether only stock rules read `relations`, whatever premises the caller may look at in a proof.
    pub(crate) fn is_read_only_by_stock(&self, relations: &[&str]) -> bool {
        self.has_only_readers(self.conclusions.unwrap_or(self.wanted), relations, None)
    }

    fn has_only_readers(
        &self,
        wanted: &[RelationId],
        relations: &[&str],
        readers: Option<&[&str]>,
    ) -> bool {
        let program = self.program;
        let ids = |names: &[&str]| {
            Vec::from_iter(names.iter().filter_map(|it| program.library_relation(it)))
        };
        let (relations, readers, needed) =
            (ids(relations), readers.map(ids), program.needs(wanted));
        let is_stock = |file: usize| STOCK_FILES.iter().any(|it| it.1 == program.files[file].text);
        let is_allowed = |(reader, uses): (RelationId, &Vec<Dependency>)| {
            let mut reads = uses.iter().filter(|it| needed[reader] && relations.contains(&it.on));
            reads.all(|it| {
                readers.as_ref().is_none_or(|all| all.contains(&reader)) && is_stock(it.span.file)
            })
        };
        !self.view.ignores_stored()
            && !wanted.iter().any(|id| relations.contains(id))
            && program.dependencies().iter().enumerate().all(is_allowed)
    }

    /// False where the program derives the relation itself, as it does to explain a belief.
    fn is_given(&self, relation: &str) -> bool {
        let id = self.program.library_relation(relation);
        self.needs(relation)
            && !self.program.rules.iter().any(|rule| Some(rule.head.relation) == id)
    }
}

impl View<'_> {
    /// The inputs from which `program` can derive `wanted`. The caller may add its own.
    ///
    /// Beliefs and claims are loaded only for the subjects and predicates that the rules can read.
    pub fn inputs<'p>(
        &self,
        program: &'p Program,
        at: Time,
        wanted: &[RelationId],
    ) -> Result<Run<'p>> {
        self.inputs_except(program, at, wanted, &[])
    }

    pub fn inputs_within<'p>(
        &self,
        program: &'p Program,
        at: Time,
        wanted: &[RelationId],
        focus: &Focus,
    ) -> Result<Run<'p>> {
        self.fill(program, at, program.needs(wanted), focus, wanted, None)
    }

    /// Like [`Self::inputs`], without the relations that the caller has its `own` rows for.
    pub fn inputs_except<'p>(
        &self,
        program: &'p Program,
        at: Time,
        wanted: &[RelationId],
        own: &[&str],
    ) -> Result<Run<'p>> {
        self.inputs_for(program, at, wanted, own, None)
    }

    pub(crate) fn inputs_for<'p>(
        &self,
        program: &'p Program,
        at: Time,
        wanted: &[RelationId],
        own: &[&str],
        conclusions: Option<&[RelationId]>,
    ) -> Result<Run<'p>> {
        let mut needed = program.needs(wanted);
        own.iter()
            .filter_map(|name| program.library_relation(name))
            .for_each(|id| needed[id] = false);
        // Finding the focus costs more than many a small evaluation.
        let is_needed = |name: &&str| program.library_relation(name).is_some_and(|id| needed[id]);
        let focus =
            FOCUSED.iter().any(is_needed).then(|| Focus::of(self.setup.topics, program, wanted));
        self.fill(program, at, needed, &focus.unwrap_or_default(), wanted, conclusions)
    }

    fn fill<'p>(
        &self,
        program: &'p Program,
        at: Time,
        needed: Vec<bool>,
        focus: &Focus,
        wanted: &[RelationId],
        conclusions: Option<&[RelationId]>,
    ) -> Result<Run<'p>> {
        let demand = Demand { view: self, at, program, needed, focus, wanted, conclusions };
        let mut run = Run::new(program).until(self.deadline);
        for feed in self
            .setup
            .topics
            .feeds()
            .filter(|feed| feed.relations.iter().any(|name| demand.needs(name)))
        {
            (feed.fill)(&demand, &mut run)?;
        }
        Ok(run)
    }

    /// Derives stock relations, to which the world's installed rules may have added.
    pub fn evaluate(&self, at: Time, relations: &[&str]) -> Result<Results<'_>> {
        self.conclude_with(at, relations, |_| Ok(()))
    }
}

fn claims(demand: &Demand, run: &mut Run) -> Result<()> {
    let derived = ["belief", "conflict_member"].into_iter().filter(|name| !demand.is_given(name));
    let read: Vec<_> =
        derived.chain(["claim", "retracted", "written_by", "start_assumed"]).collect();
    // Whoever asks for the aliases wants those of the whole ledger, unless beliefs are being explained.
    let parts = if demand.needs("claim") { demand.focus.parts(&read) } else { vec![(None, None)] };
    let claims = demand.view.claims_behind(&parts)?;
    run.load_readings(&claims, &demand.view.setup.ontology)?;
    Ok(run.load_claims(&claims)?)
}

fn merges(demand: &Demand, run: &mut Run) -> Result<()> {
    if demand.is_given("merged") { Ok(run.load_merges(&demand.view.merges()?)?) } else { Ok(()) }
}

fn beliefs(demand: &Demand, run: &mut Run) -> Result<()> {
    let mut read = vec!["belief", "conflict_member"];
    read.retain(|name| demand.is_given(name));
    let (is_given, is_weighed) = (!read.is_empty(), demand.needs("weight"));
    read.extend(is_weighed.then_some("weight"));
    demand.view.beliefs_in(&demand.focus.parts(&read), |beliefs| {
        if is_given {
            run.load_beliefs(&beliefs)?;
        }
        if is_weighed {
            run.load_weights(&beliefs, demand.at, &demand.view.setup.ontology)?;
        }
        Ok(())
    })
}
