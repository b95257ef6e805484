//! The world's own types as rows of the stock relations that `ledger.dl` and the belief rules declare.

use lifeworld_core::{
    Beliefs, Cardinality, Name, Ontology, Predicate, RecordedClaim, Rivalry, Standing, Time,
};

use crate::{Merges, RulesError, Run};

pub(crate) const STANDINGS: [(Standing, &str); 4] = [
    (Standing::Believed, "believed"),
    (Standing::Superseded, "superseded"),
    (Standing::Hypothesis, "hypothesis"),
    (Standing::Retracted, "retracted"),
];

/// What [`Run::load_ontology`] fills.
pub const ONTOLOGY_RELATIONS: &[&str] = &[
    "cardinality",
    "high_impact",
    "excludes",
    "sensitive",
    "predicate_area",
    "half_life",
    "subtype",
    "inverse",
    "between_people",
    "stated_trust",
    "learnt_trust",
    "setting_chosen",
    "setting_for",
];

impl Run<'_> {
    pub fn load_now(&mut self, now: Time) -> Result<(), RulesError> {
        self.insert("now", [[now.into()]])
    }

    /// Fills `claim`, and the relations that say more about a claim by its id.
    pub fn load_claims<'a>(
        &mut self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
    ) -> Result<(), RulesError> {
        let (mut retracted, mut written_by, mut assumed) = (Vec::new(), Vec::new(), Vec::new());
        let rows = claims.into_iter().map(|RecordedClaim { id, claim, recorded, retraction }| {
            // A role only carries a confirmed claim, which is the user's word.
            let role = recorded.role.as_ref().filter(|_| !claim.confirmed);
            written_by.extend(role.map(|role| [id.0.into(), role.into()]));
            assumed.extend(claim.start_assumed.then(|| [id.0.into()]));
            retracted.extend(retraction.as_ref().map(|_| [id.0.into()]));
            let [subject, predicate, object] = claim.own_names();
            [
                id.0.into(),
                subject.into(),
                predicate.into(),
                object.into(),
                claim.negated.into(),
                claim.valid_from.into(),
                claim.valid_to.into(),
                claim.observed_at.into(),
                claim.confidence.into(),
                (&claim.source).into(),
                claim.confirmed.into(),
            ]
        });
        self.insert("claim", rows)?;
        self.insert("start_assumed", assumed)?;
        self.insert("written_by", written_by)?;
        self.insert("retracted", retracted)
    }

    pub fn load_ontology(&mut self, ontology: &Ontology) -> Result<(), RulesError> {
        self.load_declarations(ontology, &Vec::from_iter(&ontology.predicates))?;
        let parents = ontology
            .types
            .iter()
            .filter_map(|(name, parent)| Some([name.into(), parent.as_ref()?.into()]));
        self.insert("subtype", parents)
    }

    /// Enough of it for the stock rules to judge claims under `predicates`. A small write would
    /// otherwise spend most of its time on the others.
    pub(crate) fn load_ontology_for<'a>(
        &mut self,
        ontology: &'a Ontology,
        mut predicates: Vec<&'a str>,
    ) -> Result<(), RulesError> {
        predicates.extend(Vec::from_iter(
            predicates.iter().filter_map(|it| Some(ontology.inverse(it)?.as_str())),
        ));
        predicates.sort_unstable();
        predicates.dedup();
        let declared =
            predicates.into_iter().filter_map(|it| ontology.predicates.get_key_value(it));
        self.load_declarations(ontology, &Vec::from_iter(declared))
    }

    /// All but the types, and of the predicates only those in `declared`.
    fn load_declarations(
        &mut self,
        ontology: &Ontology,
        declared: &[(&Name, &Predicate)],
    ) -> Result<(), RulesError> {
        let all = || declared.iter().copied();
        let those = |test: fn(&Predicate) -> bool| {
            all().filter(move |(_, it)| test(it)).map(|(name, _)| [name.into()])
        };
        let kind = |predicate: &Predicate| match predicate.cardinality() {
            Cardinality::Many => "many",
            Cardinality::One => "one",
            Cardinality::Fixed => "fixed",
        };
        self.insert(
            "inverse",
            all().filter_map(|(it, _)| Some([it.into(), ontology.inverse(it)?.into()])),
        )?;
        let people = all().filter(|(it, _)| ontology.is_between_people(it));
        self.insert("between_people", people.map(|(it, _)| [it.into()]))?;
        self.insert("cardinality", all().map(|(name, it)| [name.into(), kind(it).into()]))?;
        self.insert("high_impact", those(Predicate::is_high_impact))?;
        self.insert("sensitive", those(Predicate::is_sensitive))?;
        let exclusions = all().flat_map(|(name, it)| {
            it.excludes().iter().map(move |other| [name.into(), other.into()])
        });
        self.insert("excludes", exclusions)?;
        self.insert(
            "predicate_area",
            all().filter_map(|(name, it)| Some([name.into(), it.life_area.as_ref()?.into()])),
        )?;
        self.insert(
            "half_life",
            all().filter_map(|(name, it)| Some([name.into(), it.half_life_days?.into()])),
        )?;
        let sources = ontology.sources.iter();
        self.insert(
            "stated_trust",
            sources.filter_map(|(name, it)| Some([name.into(), it.trust?.into()])),
        )?;
        let learnt = ontology.learnt_trust.iter();
        self.insert("learnt_trust", learnt.map(|(name, &trust)| [name.into(), trust.into()]))?;
        let settings = || ontology.settings.iter();
        self.insert(
            "setting_chosen",
            settings().filter_map(|(name, it)| Some([name.into(), it.value?.into()])),
        )?;
        let overrides = settings().flat_map(|(name, it)| {
            it.overrides
                .iter()
                .map(move |(target, &value)| [name.into(), target.into(), value.into()])
        });
        self.insert("setting_for", overrides)
    }

    pub fn load_vetoes(&mut self, predicates: &[Name]) -> Result<(), RulesError> {
        self.insert("vetoed", predicates.iter().map(|predicate| [predicate.into()]))
    }

    pub fn load_merges(&mut self, merges: &Merges) -> Result<(), RulesError> {
        self.load_first_persons(merges.keys())?;
        self.insert("merged", merges.iter().map(|(name, into)| [name.into(), into.into()]))
    }

    /// Fills `weight` for the affirmed statements that are believed at `at`.
    pub fn load_weights(
        &mut self,
        beliefs: &Beliefs,
        at: Time,
        ontology: &Ontology,
    ) -> Result<(), RulesError> {
        let current = beliefs.facts.iter().filter(|it| it.is_current(at));
        let rows = current.map(|it| {
            [
                (&it.subject).into(),
                (&it.predicate).into(),
                (&it.object).into(),
                it.weight(at, ontology).into(),
            ]
        });
        self.insert("weight", rows)
    }

    /// Fills `belief` and `conflict_member` with what an earlier run derived.
    pub fn load_beliefs(&mut self, beliefs: &Beliefs) -> Result<(), RulesError> {
        let facts = beliefs.facts.iter().map(|fact| {
            let standing = STANDINGS
                .iter()
                .find(|standing| standing.0 == fact.standing)
                .map_or("", |found| found.1);
            [
                (&fact.subject).into(),
                (&fact.predicate).into(),
                (&fact.object).into(),
                fact.negated.into(),
                fact.valid_from.into(),
                fact.valid_to.into(),
                standing.into(),
                fact.confidence.into(),
                fact.contested.into(),
                fact.last_observed.into(),
            ]
        });
        self.insert("belief", facts)?;
        let members = beliefs.conflicts.iter().map(|member| {
            let rival = match &member.rivalry {
                Rivalry::Values | Rivalry::Denial => &member.predicate,
                Rivalry::Exclusion(other) => other,
            };
            [
                (&member.subject).into(),
                (&member.predicate).into(),
                (&member.object).into(),
                member.negated.into(),
                member.valid_from.into(),
                member.valid_to.into(),
                member.rivalry.kind().into(),
                rival.into(),
                member.high_impact.into(),
            ]
        });
        self.insert("conflict_member", members)
    }
}
