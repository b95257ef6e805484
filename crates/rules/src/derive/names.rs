//! The inputs of `beliefs/naming.dl`: how names are spelt, and how predicates are read.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lifeworld_core::{Beliefs, Name, Ontology, RecordedClaim, spelling};

use crate::{Context, RulesError, Run};

impl Run<'_> {
    /// Fills `spelling` and `first_person`, with those of `names` that may be merged.
    pub fn load_spellings<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a Name>,
    ) -> Result<(), RulesError> {
        let mut forms = BTreeMap::<String, Vec<&Name>>::new();
        for name in BTreeSet::from_iter(names) {
            if let Some(form) = spelling::form(name) {
                forms.entry(form).or_default().push(name);
            }
        }
        self.load_first_persons(forms.values().flatten().copied())?;
        let rows = forms.iter().filter(|it| it.1.len() > 1).flat_map(|(form, names)| {
            names.iter().map(move |&name| [name.into(), form.into(), spelling::rank(name).into()])
        });
        self.insert("spelling", rows)
    }

    pub(crate) fn load_first_persons<'a>(
        &mut self,
        names: impl Iterator<Item = &'a Name>,
    ) -> Result<(), RulesError> {
        let names = names.filter(|name| spelling::is_first_person(name));
        self.insert("first_person", names.map(|name| [name.into()]))
    }

    /// Has the rules read `claims`, which are as they were written, as [`Ontology::readings`] does.
    /// Whoever has taken the readings already leaves this out.
    pub fn load_readings(
        &mut self,
        claims: &[RecordedClaim],
        ontology: &Ontology,
    ) -> Result<(), RulesError> {
        let written = BTreeSet::from_iter(claims.iter().map(|it| &it.claim.predicate));
        let aliases =
            written.iter().filter_map(|&it| Some([it.into(), ontology.alias_of(it)?.into()]));
        self.insert("predicate_alias", aliases)?;
        let turned =
            written.iter().filter_map(|&it| Some([it.into(), ontology.inverse(it)?.into()]));
        self.insert("_turned_round", turned)
    }
}

/// Drops what follows about the subjects of lent claims, whose keys are not whole here.
pub(super) fn without_lent(
    mut beliefs: Beliefs,
    claims: &[&RecordedClaim],
    context: &Context,
) -> Beliefs {
    if claims.iter().any(|it| it.claim.is_lent()) {
        let merged = |name| context.merges.get(name).unwrap_or(name);
        let keys = HashSet::<_>::from_iter(
            claims.iter().map(|it| (merged(&it.claim.subject), &it.claim.predicate)),
        );
        beliefs.facts.retain(|it| keys.contains(&(&it.subject, &it.predicate)));
        beliefs.conflicts.retain(|it| keys.contains(&(&it.subject, &it.predicate)));
    }
    beliefs
}

/// The subjects and objects of claims.
pub fn names_in<'a>(
    claims: impl IntoIterator<Item = &'a RecordedClaim>,
) -> impl Iterator<Item = &'a Name> {
    claims.into_iter().flat_map(|it| [&it.claim.subject, &it.claim.object])
}
