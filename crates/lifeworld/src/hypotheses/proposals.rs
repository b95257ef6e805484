//! Claims that wait as hypotheses, because a language model made them.

use easy_ext::ext;
use lifeworld_core::{Claim, Digest, Name, Standing, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;

use super::Statement;
use super::entries::{Opening, Proposed};
use crate::Result;

#[ext(ProposalsWriter)]
pub(crate) impl Writer<'_> {
    /// The id of the hypothesis that stands for the claim. None if it is a fact already.
    fn propose(&mut self, claim: &Claim) -> Result<Option<Name>> {
        self.check(claim)?;
        let view = self.view()?;
        let merges = view.merges()?;
        let merged = |name: &Name| canonical(&merges, name).clone();
        let Claim { subject, predicate, object, negated, valid_from, valid_to, .. } = claim.clone();
        let statement = (merged(&subject), predicate.clone(), merged(&object), negated);

        let mut held = Vec::new();
        view.for_each_fact(Some(&subject), Some(&predicate), |fact| {
            let is_settled = fact.standing == Standing::Believed && !fact.contested;
            if is_settled && (&fact.object, fact.negated) == (&statement.2, negated) {
                held.push(fact.valid_from..fact.valid_to);
            }
            Ok(())
        })?;
        let has_held = |from: Time, to: Time| held.iter().any(|it| it.start < to && from < it.end);
        if has_held(valid_from, valid_to) {
            return Ok(None);
        }
        // Saying it again neither opens a second one nor undoes a rejection.
        for Opening { id, statements, proposed, .. } in
            view.entries::<Opening>(None)?.into_iter().map(|stored| stored.entry)
        {
            if let (Some(old), [(s, p, o, n)]) = (proposed, &statements[..])
                && (merged(s), p.clone(), merged(o), *n) == statement
                && old.valid_from().max(valid_from) < old.valid_to().min(valid_to)
                && !has_held(old.valid_from(), old.valid_to())
            {
                return Ok(Some(id));
            }
        }

        let id = Name::trusted(Digest::default().text("proposal").number(claim.id().0).hex());
        let declared = view.setup.ontology.predicate(&predicate);
        let stated = Statement::new(&*subject, &*predicate, &*object).negated(negated);
        let day = |word: &str, time: Time| format!(" {word} {}", view.setup.zone.describe(time));
        let dates = [
            valid_from.bounded().filter(|&it| it != claim.observed_at).map(|it| day("from", it)),
            valid_to.bounded().map(|it| day("until", it)),
        ];
        self.add(&Opening {
            id: id.clone(),
            description: format!("{stated}{}", String::from_iter(dates.into_iter().flatten())),
            at: claim.observed_at,
            source: claim.source.clone(),
            entities: vec![statement.0, statement.2],
            statements: vec![(subject, predicate, object, negated)],
            evidence: Vec::from_iter(claim.event.clone()),
            life_area: declared.life_area.clone(),
            sensitive: declared.is_sensitive(),
            is_copy: false,
            proposed: Some(Proposed {
                from: valid_from.bounded(),
                to: valid_to.bounded(),
                confidence: claim.confidence,
            }),
        })?;
        Ok(Some(id))
    }
}

#[ext(ProposalsView)]
pub(crate) impl View<'_> {
    /// Each of `statements` that goes against a confident fact at `at`, with that fact's statement.
    fn contradictions(
        &self,
        statements: &[Statement],
        at: Time,
    ) -> Result<Vec<(Statement, Statement)>> {
        let readable = statements.iter().filter_map(|it| Some((it, it.read().ok()?)));
        let readable = Vec::from_iter(readable);
        if readable.is_empty() {
            return Ok(Vec::new());
        }
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted = ids(program, &["proposal_rival"])?;
        let mut run = self.inputs_except(program, self.now, &wanted, &["proposed_claim"])?;
        for (place, (_, (subject, predicate, object, negated))) in readable.iter().enumerate() {
            let id = place.to_string();
            let (id, negated, end) = ((&id).into(), (*negated).into(), at.plus(1).into());
            let [subject, predicate, object] = [subject, predicate, object].map(Into::into);
            let row = [id, subject, predicate, object, negated, at.into(), end, "".into()];
            run.insert("proposed_claim", [row])?;
        }
        let found = read(&run.evaluate(&wanted)?, "proposal_rival", |row| {
            let (stated, _) = readable.get(row.text(0).parse::<usize>().ok()?)?;
            Some(((*stated).clone(), Statement::in_row(row)))
        })?;
        Ok(found.into_iter().flatten().collect())
    }
}
