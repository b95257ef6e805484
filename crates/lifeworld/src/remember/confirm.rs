//! Carrying the user's word, which settles a dispute. A role alone can never give it.

use lifeworld_core::policy::{ConsentScope, ConsentValue};
use lifeworld_core::{Claim, FOLLOWS_EVENT, Name, Order as _, Time};
use lifeworld_kernel::policy::consents_in_force;
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::Before;
use super::{AskUser, FactOutcome, claims_on, name_the_user, shell_word};
use crate::entities::NamesakesView;
use crate::recall::{Dates, THE_USER};
use crate::{Error, NewClaim, Result, Statement, World};

/// The subject of the consent that lets a role confirm without asking. `all` does not include it.
const CONSENT: &str = "confirm";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Confirm {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    /// When it became true. By default, as it was last remembered.
    pub valid_from: Option<String>,
    /// When it stopped being true.
    pub valid_to: Option<String>,
    /// The user says that it is not so.
    #[serde(default)]
    pub negated: bool,
    /// Who "I" and "me" mean.
    pub user_id: Option<String>,
}

setters!(Confirm { negated: bool; some valid_from: String, valid_to: String, user_id: String });

impl Confirm {
    pub fn new(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            ..Self::default()
        }
    }

    fn written(&self) -> NewClaim {
        let (valid_from, valid_to) = (self.valid_from.clone(), self.valid_to.clone());
        let stated = NewClaim::new(&self.subject, &self.predicate, &self.object);
        NewClaim {
            valid_from,
            valid_to,
            ..stated.negated(self.negated).source("user").confirmed(true)
        }
    }

    /// It keeps the dates of the statement's latest claim, and is as guarded as any of its claims.
    fn claim(&self, view: &View) -> Result<Claim> {
        let mut written = self.written();
        name_the_user(view, &mut written, self.user_id.as_deref().unwrap_or(THE_USER));
        let mut claim = written.resolve(view)?.swap_remove(0);
        view.refuse_ambiguous(&claim)?;
        let earlier = claims_on(view, &claim.subject, &claim.predicate, &claim.object)?;
        let flags = earlier.iter().flat_map(|it| &it.claim.flags);
        claim.flags = flags
            .filter(|it| **it != FOLLOWS_EVENT && !it.starts_with("written_by:"))
            .cloned()
            .collect();
        claim.flags.order();
        claim.flags.dedup();
        let standing = earlier.iter().filter(|it| it.retraction.is_none()).map(|it| &it.claim);
        let latest = standing
            .filter(|it| it.negated == self.negated)
            .max_by_key(|it| (it.observed_at, it.valid_from));
        let is_usable = |it: &&Claim| self.valid_from.is_none() && it.valid_from < claim.valid_to;
        if let Some(latest) = latest.filter(is_usable) {
            (claim.valid_from, claim.start_assumed) = (latest.valid_from, latest.start_assumed);
            claim.precision[0] = latest.precision[0];
            if self.valid_to.is_none() {
                (claim.valid_to, claim.precision[1]) = (latest.valid_to, latest.precision[1]);
            }
        }
        Ok(view.signed(claim))
    }

    fn command(&self, claim: &Claim) -> String {
        let mut words = Vec::from_iter(
            [&claim.subject, &claim.predicate, &claim.object].map(|it| shell_word(it)),
        );
        words.extend(self.valid_from.iter().map(|it| format!("--from {}", shell_word(it))));
        words.extend(self.valid_to.iter().map(|it| format!("--to {}", shell_word(it))));
        words.extend(self.negated.then(|| "--negated".to_owned()));
        format!("lifeworld confirm {}", words.join(" "))
    }
}

impl World {
    /// Records that the user says so, which overrules what was observed before.
    ///
    /// A role needs the owner's standing consent to `confirm`, or else the user's yes from `ask`.
    pub fn confirm(&mut self, request: &Confirm, ask: AskUser) -> Result<FactOutcome> {
        let (claim, before) = {
            let view = self.view()?;
            let claim = request.claim(&view)?;
            if let Some(role) = &self.session.role {
                get_agreement(&view, role, request, &claim, ask)?;
            }
            let before = Before::of(&view, &[&claim])?;
            (claim, before)
        };
        self.write(|writer| {
            writer.carry_confirmation(&claim)?;
            before.outcome(&writer.view()?, &claim)
        })
    }
}

/// What the owner has said on whether the view's role may confirm without asking.
pub(super) fn standing_consent(view: &View) -> Result<Option<ConsentValue>> {
    let mut consents = consents_in_force(view.unmasked_ledger(), view.now, |_| true)?.into_iter();
    let role = view.mask.role();
    Ok(consents
        .find(|it| {
            Some(&it.role) == role && it.subject == CONSENT && it.scope == ConsentScope::Global
        })
        .map(|it| it.value))
}

fn get_agreement(
    view: &View,
    role: &Name,
    request: &Confirm,
    claim: &Claim,
    ask: AskUser,
) -> Result<()> {
    let stated =
        Statement::new(&*claim.subject, &*claim.predicate, &*claim.object).negated(claim.negated);
    // A start that is only this moment would make each asking another question.
    let start = if claim.valid_from == view.now { Time::BEGINNING } else { claim.valid_from };
    let dates = Dates::of(view, start, claim.valid_to, &[claim]).in_words(start <= view.now);
    let dates = dates.map_or_else(String::new, |it| format!(" ({it})"));
    let answer = match standing_consent(view)? {
        Some(ConsentValue::Granted) => Some(true),
        Some(ConsentValue::Denied) => None,
        _ => ask(&format!(
            "Is this right? {:?}{dates}. If you accept, it overrules what others have said.",
            stated.to_string()
        ))?,
    };
    match answer {
        Some(true) => Ok(()),
        Some(false) => Err(Error::denied("the user did not confirm it, so nothing has changed")),
        None => Err(Error::denied(format!(
            "only the user can confirm a fact, and they cannot be asked from here, so nothing has changed. \
             The owner can run `{}`, or let this role confirm from now on with `lifeworld consent grant {} {CONSENT}`",
            request.command(claim),
            shell_word(role),
        ))),
    }
}
