//! Asking policy about something that is about to be done.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::policy::{
    Autonomy, Effect, PolicyRule, PolicyScope, RuleType, ValueProfile, hours_of_day, period_length,
};
use lifeworld_core::{Cell, EntryKind, Envelope, Identity, Name, Order as _, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_rules::{RuleFile, Run};
use lifeworld_storage::EntryFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PolicyView;
use super::consent::topic_of;
use super::{current_values, text};
use crate::{Error, ErrorKind, Result, World};

/// Something that is about to be done, described in the terms that policy rules test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Proposal {
    pub scope: PolicyScope,
    /// Which goal, action, skill or topic of message.
    pub target: String,
    /// Who would do it: the asking role by default. Only the owner may ask for another.
    pub role: Option<String>,
    pub life_areas: Vec<String>,
    /// The predicates that it reads or writes. Their life areas count too.
    pub predicates: Vec<String>,
    pub entities: Vec<String>,
    pub tags: Vec<String>,
    /// Whom it is addressed to.
    pub contact: Option<String>,
    pub context: Option<String>,
    /// Such as `risk` or `cost`.
    pub scores: BTreeMap<String, f64>,
    /// The level of autonomy that it needs.
    pub autonomy: Autonomy,
    /// A subject to which it needs consent, even if no rule says so.
    pub consent: Option<String>,
}

setters!(Proposal {
    life_areas: Vec<String>, predicates: Vec<String>, entities: Vec<String>, tags: Vec<String>,
    scores: BTreeMap<String, f64>, autonomy: Autonomy;
    some role: String, contact: String, context: String, consent: String
});

impl Proposal {
    pub fn new(scope: PolicyScope, target: impl Into<String>) -> Self {
        Self { scope, target: target.into(), ..Self::default() }
    }

    /// Its rows of `proposal_detail`, spelt as conditions are.
    fn details(&self, view: &View) -> Result<Vec<(&'static str, Name)>> {
        let asking = view.mask.role().map_or(view.session.role(), Name::as_str);
        let role = view::name("role", self.role.as_deref().unwrap_or(asking))?;
        if role != asking {
            view.session.require_owner("ask policy about another role")?;
        }
        let mut details = vec![("role", role), ("autonomy", Name::trusted(self.autonomy.as_str()))];
        let topics = [
            ("life_area", &self.life_areas[..]),
            ("predicate", &self.predicates),
            ("tag", &self.tags),
            ("context", self.context.as_slice()),
            ("consent", self.consent.as_slice()),
        ];
        for (key, texts) in topics {
            texts
                .iter()
                .try_for_each(|text| topic_of(key, text).map(|name| details.push((key, name))))?;
        }
        // A guard on a predicate or on its area must hold under the predicate's other names too.
        let ontology = &view.setup.ontology;
        for text in &self.predicates {
            let written = topic_of("predicate", text)?;
            details.push(("predicate", ontology.meant(&written).clone()));
            let area = ontology.predicate(&written).life_area.as_deref();
            details.extend(area.map(|it| ("life_area", Name::trusted(it.to_lowercase()))));
        }
        for (key, texts) in [("entity", &self.entities[..]), ("contact", self.contact.as_slice())] {
            texts
                .iter()
                .try_for_each(|text| view::name(key, text).map(|name| details.push((key, name))))?;
        }
        Ok(details)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    /// The strictest of the reasons' effects.
    pub effect: Effect,
    /// The strictest first.
    pub reasons: Vec<Reason>,
    /// What draft rules would say if they were active. Only the owner is told.
    pub drafts: Vec<Reason>,
    /// The earliest time at which the rate limits that it has reached can let it through.
    pub retry_at: Option<Time>,
    /// The rate limits that it counts against if it goes ahead.
    #[serde(skip)]
    limits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reason {
    /// A rule's id, `consent`, `autonomy_level`, or `hidden` for a rule that rests on hidden facts.
    pub rule: String,
    pub effect: Effect,
    pub message: String,
}

impl Decision {
    /// Whether it may go ahead, with a warning or without.
    pub fn is_allowed(&self) -> bool {
        self.effect <= Effect::AllowWithWarning
    }

    /// The messages of the reasons that decided it.
    pub fn summary(&self) -> String {
        let deciding = self.reasons.iter().filter(|reason| reason.effect == self.effect);
        deciding.map(|reason| reason.message.as_str()).collect::<Vec<_>>().join("; ")
    }
}

/// A rate limit let a proposal through. Nothing is kept of the proposal itself.
#[derive(Serialize, Deserialize)]
pub(super) struct Use {
    rule: String,
    /// Tells apart uses at one instant.
    write: i64,
}

impl EntryKind for Use {
    const KIND: &'static str = "policy_use";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.rule.clone(), ..Envelope::default() }
    }
}

impl World {
    /// What policy says about a proposal now. Nothing is written.
    pub fn decide(&self, proposal: &Proposal) -> Result<Decision> {
        self.view()?.decide(proposal)
    }

    /// Decides and, if the proposal is allowed, counts it against its rate limits. Two callers
    /// cannot both take a limit's last use.
    pub fn permit(&self, proposal: &Proposal) -> Result<Decision> {
        Ok(self.permit_all(std::slice::from_ref(proposal))?.swap_remove(0))
    }

    /// The same for several proposals that describe one act, which counts only if all are allowed.
    pub(crate) fn permit_all(&self, proposals: &[Proposal]) -> Result<Vec<Decision>> {
        self.write(|writer| writer.permit(proposals, &[]))
    }
}

#[ext(DecideWriter)]
pub(crate) impl Writer<'_> {
    /// `says` are what other rules have said of the act. They are weighed with policy's own.
    fn permit(&mut self, proposals: &[Proposal], says: &[Reason]) -> Result<Vec<Decision>> {
        let decisions = self.view()?.decide_given(proposals, says)?;
        if decisions.iter().all(Decision::is_allowed) {
            for rule in BTreeSet::from_iter(decisions.iter().flat_map(|it| &it.limits)) {
                self.add(&Use { rule: rule.clone(), write: self.recorded.write })?;
            }
        }
        Ok(decisions)
    }
}

const HIDDEN: &str = "hidden";
const RESULTS: [&str; 5] =
    ["policy_decision", "policy_effect", "_policy_draft", "_policy_frees", "_policy_counts"];

#[ext(DecideView)]
pub(crate) impl View<'_> {
    fn decide(&self, proposal: &Proposal) -> Result<Decision> {
        Ok(self.decide_all(std::slice::from_ref(proposal))?.swap_remove(0))
    }

    /// One decision for each, from one evaluation. None of them counts against another's limits.
    fn decide_all(&self, proposals: &[Proposal]) -> Result<Vec<Decision>> {
        self.decide_given(proposals, &[])
    }
}

#[ext]
impl View<'_> {
    /// The owner's installed rules may guard on facts that are hidden from the role. They then have
    /// their effect, and the role is not told why.
    fn decide_given(&self, proposals: &[Proposal], says: &[Reason]) -> Result<Vec<Decision>> {
        let mut decisions = self.decide_as_seen(proposals, says)?;
        // A role learns of something hidden only where that alone decides.
        for Decision { reasons, .. } in &mut decisions {
            let seen = reasons.iter().filter(|it| it.rule != HIDDEN).map(|it| it.effect).max();
            reasons.retain(|it| it.rule != HIDDEN || Some(it.effect) > seen);
        }
        let has_a_say = |file: &RuleFile| file.text.contains("policy_effect");
        if self.mask.hides_nothing() || !self.setup.installed.iter().any(has_a_say) {
            return Ok(decisions);
        }
        // Rules that the role brings must never see what is hidden.
        let whole = self.session.view()?.unmasked().decide_as_seen(proposals, says)?;
        for (seen, Decision { effect, .. }) in decisions.iter_mut().zip(whole) {
            if effect > seen.effect {
                let (rule, message) =
                    (HIDDEN.to_owned(), "a rule of the owner's applies".to_owned());
                seen.reasons.insert(0, Reason { rule, effect, message });
                seen.effect = effect;
            }
        }
        Ok(decisions)
    }

    fn decide_as_seen(&self, proposals: &[Proposal], says: &[Reason]) -> Result<Vec<Decision>> {
        let rules = current_values::<PolicyRule>(self.unmasked_ledger())?;
        let results = self.evaluate_given(&RESULTS, |run| {
            load_rules(run, &rules)?;
            self.load_spellings(run, &rules, proposals)?;
            self.load_circumstances(run, &rules)?;
            let names_entities = rules.iter().any(|rule| !rule.condition.entity.is_empty());
            let is_named =
                |it: &Proposal| it.contact.is_some() || (names_entities && !it.entities.is_empty());
            if proposals.iter().any(is_named) {
                self.session.view_for(self.request.clone())?.unmasked().load_aliases(run)?;
            }
            proposals.iter().zip(0_i64..).try_for_each(|(proposal, id)| {
                let rows = says.iter().map(|Reason { rule, effect, message }| {
                    [id.into(), rule.into(), effect.as_str().into(), message.into()]
                });
                run.insert("policy_effect", rows)?;
                self.load_proposal(run, id, proposal)
            })
        })?;

        // Blocked until the rules say otherwise, in case replaced ones say nothing.
        let undecided = Decision {
            effect: Effect::Block,
            reasons: Vec::new(),
            drafts: Vec::new(),
            retry_at: None,
            limits: Vec::new(),
        };
        let mut decisions = vec![undecided; proposals.len()];
        for relation in RESULTS {
            for row in results.stock_table(relation)?.rows() {
                let [Cell::Integer(id), rest @ ..] = row else { continue };
                let Some(decision) = decisions.get_mut(*id as usize) else { continue };
                match (relation, rest) {
                    ("policy_decision", [word]) => decision.effect = effect(word)?,
                    ("policy_effect", [rule, word, why]) => {
                        decision.reasons.push(reason(&rules, text(rule), effect(word)?, text(why)))
                    }
                    ("_policy_draft", [rule, word, why]) if self.mask.hides_nothing() => {
                        decision.drafts.push(reason(&rules, text(rule), effect(word)?, text(why)));
                    }
                    ("_policy_frees", [_, Cell::Time(time)]) => {
                        decision.retry_at = decision.retry_at.max(Some(*time))
                    }
                    ("_policy_counts", [rule]) => decision.limits.push(text(rule).to_owned()),
                    _ => {}
                }
            }
        }
        decisions
            .iter_mut()
            .for_each(|it| it.reasons.order_by_key(|reason| std::cmp::Reverse(reason.effect)));
        Ok(decisions)
    }

    fn load_proposal(&self, run: &mut Run, id: i64, proposal: &Proposal) -> Result<()> {
        if let Some((name, score)) = proposal.scores.iter().find(|it| !it.1.is_finite()) {
            return Err(Error::field("score", name, format!("{score} is not a finite number")));
        }
        let target = Name::new(&proposal.target).unwrap_or_else(|_| Name::trusted(""));
        run.insert("proposal", [[id.into(), proposal.scope.as_str().into(), (&target).into()]])?;
        run.insert(
            "proposal_detail",
            proposal
                .details(self)?
                .iter()
                .map(|(key, value)| [id.into(), (*key).into(), value.into()]),
        )?;
        Ok(run.insert(
            "proposal_score",
            proposal.scores.iter().map(|(name, &score)| [id.into(), name.into(), score.into()]),
        )?)
    }

    /// So that `maxCost` meets `max_cost`, and a condition on `employer` meets `works_at`.
    fn load_spellings(
        &self,
        run: &mut Run,
        rules: &[PolicyRule],
        proposals: &[Proposal],
    ) -> Result<()> {
        let bars = rules.iter().flat_map(|it| it.condition.thresholds()).flat_map(|it| it.1.keys());
        let targets = rules.iter().filter_map(|it| it.target.as_deref());
        let asked = proposals.iter().flat_map(|it| it.scores.keys().chain([&it.target]));
        for name in bars.chain(asked).map(String::as_str).chain(targets) {
            let form = name.to_lowercase().replace(['_', '-', ' '], "");
            run.insert("_policy_form", [[name.into(), (&form).into()]])?;
        }
        for rule in rules {
            let meant =
                rule.condition.predicate.iter().filter_map(|it| self.setup.ontology.alias_of(it));
            run.insert(
                "_policy_condition",
                meant.map(|it| [(&rule.id).into(), "predicate".into(), it.into()]),
            )?;
        }
        Ok(())
    }

    fn load_aliases(&self, run: &mut Run) -> Result<()> {
        let merges = self.merges()?;
        run.insert("_policy_alias", merges.iter().map(|(name, into)| [name.into(), into.into()]))?;
        // One that several entities share merges nothing, and may mean any of them.
        let shared = read(&self.conclude(&["ambiguous_name"])?, "ambiguous_name", |row| {
            (row.name(0), row.name(1))
        })?;
        Ok(run.insert("_policy_alias", shared.iter().map(|(name, it)| [name.into(), it.into()]))?)
    }

    /// The time of day, the active profile, and the uses that rate limits have had.
    fn load_circumstances(&self, run: &mut Run, rules: &[PolicyRule]) -> Result<()> {
        let wall = self.setup.zone.wall(self.now);
        run.insert(
            "_policy_minute",
            [[(i64::from(wall.hour()) * 60 + i64::from(wall.minute())).into()]],
        )?;
        for profile in
            current_values::<ValueProfile>(self.unmasked_ledger())?.iter().filter(|it| it.is_active)
        {
            run.insert(
                "_policy_trait",
                profile.traits.iter().map(|(name, &weight)| [name.into(), weight.into()]),
            )?;
        }
        for rule in rules.iter().filter(|rule| rule.rule_type == RuleType::RateLimit) {
            let uses = EntryFilter::Key { kind: Use::KIND, key: &rule.id };
            let uses = view::collect(|keep| {
                self.unmasked_ledger()
                    .for_each_entry(uses, |it| keep((it.recorded.at, it.sequence)))
            })?;
            run.insert(
                "_policy_use",
                uses.iter().map(|&(at, serial)| [(&rule.id).into(), at.into(), serial.into()]),
            )?;
        }
        Ok(())
    }
}

fn load_rules(run: &mut Run, rules: &[PolicyRule]) -> Result<()> {
    for rule in rules {
        let (id, condition, action) = ((&rule.id).into(), &rule.condition, &rule.action);
        let words = [
            rule.rule_type.as_str(),
            rule.scope.as_str(),
            rule.target.as_deref().unwrap_or(""),
            rule.status.as_str(),
        ];
        let ([rule_type, scope, target, status], expires) =
            (words.map(Into::into), rule.expires_at.unwrap_or(Time::FOREVER));
        run.insert("_policy_rule", [[id, rule_type, scope, target, status, expires.into()]])?;
        for (key, values) in condition.lists() {
            run.insert(
                "_policy_condition",
                values.iter().map(|value| [id, key.into(), value.into()]),
            )?;
        }
        for (key, bars) in condition.thresholds() {
            run.insert(
                "_policy_threshold",
                bars.iter().map(|(name, &bar)| [id, key.into(), name.into(), bar.into()]),
            )?;
        }
        for hours in &condition.hours {
            let (from, to) = hours_of_day(hours).map_err(Error::input)?;
            run.insert("_policy_hours", [[id, from.into(), to.into()]])?;
        }
        run.insert("_policy_action", action.effect.map(|effect| [id, effect.as_str().into()]))?;
        run.insert("_policy_tag", action.tags.iter().map(|tag| [id, tag.into()]))?;
        run.insert("_policy_gate", action.consent.iter().map(|subject| [id, subject.into()]))?;
        if let (Some(most), Some(per)) = (action.max, &action.per) {
            let period = period_length(per).map_err(Error::input)?;
            run.insert("_policy_limit", [[id, i64::from(most).into(), period.into(), per.into()]])?;
        }
    }
    Ok(())
}

/// An installed rule may have misspelt it, and must not then go unheeded.
fn effect(word: &Cell) -> Result<Effect> {
    let unknown = |cause| {
        Error::new(
            ErrorKind::Rules,
            format!("a rule gives `policy_effect` the effect {:?}; {cause}", text(word)),
        )
    };
    text(word).parse().map_err(unknown)
}

fn reason(rules: &[PolicyRule], rule: &str, effect: Effect, derived: &str) -> Reason {
    let own = rules
        .iter()
        .find(|it| it.id == rule && effect != Effect::Allow)
        .and_then(|it| it.action.message.as_deref());
    Reason { rule: rule.to_owned(), effect, message: own.unwrap_or(derived).to_owned() }
}
