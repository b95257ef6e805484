//! Checking a world against itself, and repairing what can be derived again.

use std::collections::HashSet;

use lifeworld_core::{Claim, Digest, Fact};
use lifeworld_kernel::policy;
use lifeworld_kernel::view::View;
use lifeworld_storage::{ClaimFilter, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::erase::EraseWriter;
use crate::{Result, World};

const RESTORE: &str =
    "restore the world from a backup, or from history with `lifeworld history restore`";
const REPAIR: &str = "run `lifeworld doctor --repair`";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checkup {
    pub claims: usize,
    /// As a fresh derivation gives them.
    pub facts: usize,
    /// Empty if the world is sound.
    pub findings: Vec<Finding>,
    /// What a repair found, and put right.
    pub repaired: Vec<Finding>,
    /// Stored tables that a repair dropped, and that only a consolidation can derive again.
    pub dropped_tables: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// `file`, `ledger`, `facts`, `policy`, `erasure`, `history`, `clock` or `permissions`.
    pub check: String,
    pub problem: String,
    pub remedy: String,
}

impl Checkup {
    /// Whether the file's structure is, in which case nothing read from it can be trusted.
    fn is_damaged(&self) -> bool {
        self.findings.iter().any(|finding| finding.check == "file")
    }
}

/// What is wrong in one respect.
type Check = fn(&View, &mut Checkup) -> Result<Vec<String>>;

const CHECKS: [(&str, Check, &str); 8] = [
    ("file", |view, _| Ok(view.unmasked_ledger().structural_damage()?), RESTORE),
    ("ledger", altered_rows, RESTORE),
    ("facts", stale_beliefs, REPAIR),
    ("policy", stale_policy_tables, REPAIR),
    ("erasure", unfinished_erasure, "run `lifeworld erase --resume`"),
    (
        "history",
        |view, _| crate::history::faults(view.session),
        "run `lifeworld doctor --repair`, or else restore it from a copy; if a folder is gone for good, run `lifeworld erase --resume --forget DIR`",
    ),
    (
        "clock",
        clock_ahead,
        "set the system's clock or, if that is right, run `lifeworld doctor --repair`",
    ),
    (
        "permissions",
        loose_permissions,
        "run `chmod 600` on it, since roles do not protect a file from those who can read it",
    ),
];

impl World {
    /// Checks the file, the ledger, the stored facts and the history. Nothing is changed.
    pub fn checkup(&self) -> Result<Checkup> {
        self.require_owner("check the world")?;
        let (view, mut checkup) = (self.view()?, Checkup::default());
        for (index, (name, check, remedy)) in CHECKS.into_iter().enumerate() {
            self.session.report("checking", index as f64 / CHECKS.len() as f64);
            // What stops a check is a finding too.
            let problems =
                check(&view, &mut checkup).unwrap_or_else(|error| vec![error.to_string()]);
            let finding =
                |problem| Finding { check: name.to_owned(), problem, remedy: remedy.to_owned() };
            checkup.findings.extend(problems.into_iter().map(finding));
            if checkup.is_damaged() {
                break;
            }
        }
        Ok(checkup)
    }

    /// Derives everything again from the ledger, which it never changes, and checks the result.
    /// A file whose structure is damaged is left alone, since writing could spread the damage.
    pub fn repair(&self) -> Result<Checkup> {
        let mut before = self.checkup()?;
        if before.is_damaged() {
            return Ok(before);
        }
        if self.session.time_ahead().is_some() {
            let ledger = self.session.store.write()?;
            self.session.follow_clock(&ledger)?;
            ledger.commit()?;
        }
        let dropped_tables = self.write(|writer| writer.derive_again())?;
        self.resume_erasure()?;
        crate::history::heal(self)?;
        let after = self.checkup()?;
        before.findings.retain(|finding| !after.findings.contains(finding));
        Ok(Checkup { repaired: before.findings, dropped_tables, ..after })
    }
}

fn altered_rows(view: &View, checkup: &mut Checkup) -> Result<Vec<String>> {
    let mut claims = 0;
    view.for_each_claim(ClaimFilter::All, |stored| {
        checkup.claims += 1;
        claims += usize::from(stored.claim.id() != stored.id);
        Ok(())
    })?;
    let counts = [("claims", claims), ("other entries", view.unmasked_ledger().altered_entries()?)];
    Ok(counts
        .iter()
        .filter(|it| it.1 > 0)
        .map(|(rows, count)| format!("{rows} that were altered since they were written: {count}"))
        .collect())
}

fn stale_beliefs(view: &View, checkup: &mut Checkup) -> Result<Vec<String>> {
    let mut stored = HashSet::new();
    view.for_each_fact(None, None, |fact| {
        stored.insert(fingerprint(&fact));
        Ok(())
    })?;
    let (mut missing, mut example, mut conflicts) = (0, None, Vec::new());
    view.derive_part(None, None, |beliefs| {
        checkup.facts += beliefs.facts.len();
        for fact in beliefs.facts.iter().filter(|fact| !stored.remove(&fingerprint(fact))) {
            missing += 1;
            example.get_or_insert_with(|| {
                format!(", such as {} {} {}", fact.subject, fact.predicate, fact.object)
            });
        }
        conflicts.extend(beliefs.conflicts);
        Ok(())
    })?;
    let mut stored_conflicts = view.conflict_members(None, None)?;
    conflicts.sort_unstable();
    stored_conflicts.sort_unstable();
    let problems = [
        (missing > 0).then(|| {
            format!(
                "facts that follow from the claims and are not stored so: {missing}{}",
                example.unwrap_or_default()
            )
        }),
        (!stored.is_empty())
            .then(|| format!("stored facts that do not follow from the claims: {}", stored.len())),
        (conflicts != stored_conflicts)
            .then(|| "the stored conflicts do not follow from the claims".to_owned()),
        (view.merges()? != view.derive_merges()?)
            .then(|| "the stored merges of names do not follow from the claims".to_owned()),
    ];
    Ok(problems.into_iter().flatten().collect())
}

fn fingerprint(fact: &Fact) -> i64 {
    let times = [fact.valid_from, fact.valid_to, fact.last_observed].map(|time| time.micros());
    let rest = [fact.standing as i64, fact.confidence.to_bits() as i64, fact.contested.into()];
    times
        .into_iter()
        .chain(rest)
        .fold(fact.statement_id(), Digest::number)
        .number(fact.negated.into())
        .finish()
}

fn stale_policy_tables(view: &View, _: &mut Checkup) -> Result<Vec<String>> {
    let (ledger, scratch) = (view.unmasked_ledger(), Store::in_memory()?);
    let fresh = scratch.write()?;
    policy::project_into(ledger, &fresh)?;
    let is_stale = ledger.policy_tables_are_filled()? && !ledger.has_policy_tables_of(&fresh)?;
    Ok(Vec::from_iter(
        is_stale
            .then(|| "the SQL tables of policy were edited, which changes no decision".to_owned()),
    ))
}

fn unfinished_erasure(view: &View, _: &mut Checkup) -> Result<Vec<String>> {
    Ok(crate::erase::unfinished(view.session)?
        .iter()
        .map(|path| format!("erased content may remain in {}", path.display()))
        .collect())
}

fn clock_ahead(view: &View, _: &mut Checkup) -> Result<Vec<String>> {
    let Some(ahead) = view.session.time_ahead() else { return Ok(Vec::new()) };
    let (today, mut misdated, mut example) = (view.session.reading(), 0, None);
    view.for_each_claim(ClaimFilter::All, |it| {
        let Claim { subject, predicate, object, valid_from, start_assumed, .. } = &it.claim;
        if *start_assumed && it.retraction.is_none() && today < it.recorded.at.min(*valid_from) {
            misdated += 1;
            example.get_or_insert_with(|| format!("{subject} {predicate} {object}"));
        }
        Ok(())
    })?;
    let waits = format!(
        "the world's time waits at {ahead}, since it was written to by a clock that said so"
    );
    // Only their writer knows when they were really made.
    let dated = example.map(|example| {
        format!("; claims that took their start from it, and are upcoming by the system's clock until they are asserted again: {misdated}, such as {example}")
    });
    Ok(vec![waits + &dated.unwrap_or_default()])
}

fn loose_permissions(view: &View, _: &mut Checkup) -> Result<Vec<String>> {
    let path = view.session.store.path();
    #[cfg(unix)]
    let is_loose =
        path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o007 != 0);
    #[cfg(not(unix))]
    let is_loose = false;
    Ok(Vec::from_iter(
        is_loose.then(|| format!("every user of this computer has access to {}", path.display())),
    ))
}
