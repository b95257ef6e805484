//! What a world's claims are judged by: its zone, ontology and rules.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use lifeworld_core::policy::PolicyRule;
use lifeworld_core::{
    ChangeCause, Digest, EntryKind, Envelope, Identity, LearntTrust, Name, Ontology, Time, Zone,
};
use lifeworld_rules::{Context, Deadline, Merges, Pack, RuleFile};
use lifeworld_storage::Transaction;
use serde::{Deserialize, Serialize};

use crate::installed::{Installation, Installed, in_force, installed_as_of, with_requested};
use crate::topic::{Kind, Topics};
use crate::view::{View, decode};
use crate::{Error, Request, Result, Session};

#[derive(Serialize, Deserialize)]
pub struct ZoneSetting {
    pub timezone: String,
}

impl EntryKind for ZoneSetting {
    const KIND: &'static str = "timezone";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}

pub(crate) const KINDS: &[Kind] = &[
    Kind::setting(Ontology::KIND),
    Kind::setting(ZoneSetting::KIND),
    Kind::setting(Installation::KIND),
    Kind::setting(LearntTrust::KIND),
];

/// The kinds of entry after which the same claims may give other facts, and what to blame then.
pub(crate) const JUDGED_BY: [(&str, ChangeCause); 4] = [
    (Ontology::KIND, ChangeCause::Ontology),
    (Installation::KIND, ChangeCause::Rules),
    (PolicyRule::KIND, ChangeCause::Policy),
    (LearntTrust::KIND, ChangeCause::Trust),
];

/// A session's last setup, with what it was read from.
pub(crate) struct Loaded {
    entries: [i64; 3],
    tried: Option<Ontology>,
    installed: Installed,
    setup: Arc<Setup>,
}

/// The same for every role and, but for its vetoes and learnt trust, for every `known_at`.
#[derive(Clone)]
pub struct Setup {
    pub topics: Topics,
    pub zone: Zone,
    /// The stock ontology with the world's own on top.
    pub ontology: Ontology,
    /// Predicates whose conflicts policy forbids the rules to resolve.
    pub vetoed: Vec<Name>,
    /// The users' rule files that are installed in the world.
    pub installed: Vec<RuleFile>,
    ontology_digest: Digest,
    pack: OnceLock<Result<Arc<Pack>>>,
    single_valued: OnceLock<BTreeSet<Name>>,
}

impl Setup {
    pub(crate) fn load(
        session: &Session,
        request: &Request,
        ledger: &Transaction,
    ) -> Result<Arc<Self>> {
        let mut last = Self::take_last(session, request, ledger)?;
        let installed = in_force(session, request, &last.installed, &last.setup.zone)?;
        if installed != last.setup.installed {
            let (pack, single_valued) = (OnceLock::new(), OnceLock::new());
            last.setup =
                Arc::new(Self { installed, pack, single_valued, ..Self::clone(&last.setup) });
        }
        Ok(session.last_setup.borrow_mut().insert(last).setup.clone())
    }

    /// For its ontology only: its rules may be those of another request.
    pub fn without_rules(session: &Session, ledger: &Transaction) -> Result<Arc<Self>> {
        let last = Self::take_last(session, &Request::default(), ledger)?;
        Ok(session.last_setup.borrow_mut().insert(last).setup.clone())
    }

    /// It costs one small read while the entries behind it stay the same.
    fn take_last(session: &Session, request: &Request, ledger: &Transaction) -> Result<Loaded> {
        let kinds = JUDGED_BY.map(|it| it.0).into_iter().chain([ZoneSetting::KIND]);
        let entries = ledger.fingerprint_of_entries(&Vec::from_iter(kinds))?;
        let tried = request.ontology.clone();
        let last = match session
            .last_setup
            .take()
            .filter(|it| (it.entries, &it.tried) == (entries, &tried))
        {
            Some(last) => last,
            None => {
                let (installed, setup) =
                    Self::read(session.topics, ledger, tried.as_ref(), i64::MAX)?;
                Loaded { entries, tried, installed, setup: Arc::new(setup) }
            }
        };
        Ok(last)
    }

    /// What claims were judged by after a past write. The zone is today's.
    pub(crate) fn as_of(view: &View, write: i64) -> Result<Arc<Self>> {
        let tried = &view.request.ontology;
        let (installed, setup) =
            Self::read(view.setup.topics, view.unmasked_ledger(), tried.as_ref(), write)?;
        let installed = with_requested(view.session, &view.request, &installed);
        Ok(Arc::new(Self { installed, ..setup }))
    }

    /// With the installations apart, since a request may add to them.
    fn read(
        topics: Topics,
        ledger: &Transaction,
        tried: Option<&Ontology>,
        write: i64,
    ) -> Result<(Installed, Self)> {
        let mut ontology = lifeworld_rules::stock_ontology().clone();
        ontology.extend(tried.cloned().or(latest(ledger, write)?).unwrap_or_default());
        ontology.learnt_trust =
            latest::<LearntTrust>(ledger, write)?.unwrap_or_default().by_source();
        let setup = Self {
            topics,
            zone: Self::zone(ledger)?,
            vetoed: crate::policy::vetoed(ledger, &ontology, |it| it.write <= write)?,
            ontology_digest: ontology.digest(),
            ontology,
            installed: Vec::new(),
            pack: OnceLock::new(),
            single_valued: OnceLock::new(),
        };
        Ok((installed_as_of(ledger, write)?, setup))
    }

    /// What the belief rules are given besides claims.
    pub fn context<'a>(&'a self, merges: &'a Merges, deadline: Option<Deadline>) -> Context<'a> {
        Context { ontology: &self.ontology, merges, vetoed: &self.vetoed, deadline }
    }

    pub fn with_vetoes(self: &Arc<Self>, vetoed: Vec<Name>) -> Arc<Self> {
        if self.vetoed == vetoed {
            self.clone()
        } else {
            Arc::new(Self { vetoed, ..Self::clone(self) })
        }
    }

    /// The same in another zone, in which its rules then read their dates.
    pub fn in_zone(&self, zone: &Zone) -> Self {
        Self { zone: zone.clone(), pack: OnceLock::new(), ..self.clone() }
    }

    pub(crate) fn with_trust(self: Arc<Self>, learnt: &LearntTrust) -> Arc<Self> {
        let learnt_trust = learnt.by_source();
        if self.ontology.learnt_trust == learnt_trust {
            return self;
        }
        let mut setup = Self::clone(&self);
        setup.ontology.learnt_trust = learnt_trust;
        Arc::new(setup)
    }

    pub(crate) fn has_ontology_of(&self, other: &Self) -> bool {
        self.ontology_digest.finish() == other.ontology_digest.finish()
    }

    pub fn zone(ledger: &Transaction) -> Result<Zone> {
        let setting = latest::<ZoneSetting>(ledger, i64::MAX)?;
        setting
            .map_or(Ok(Zone::UTC), |setting| Zone::named(&setting.timezone).map_err(Error::input))
    }

    /// The stock rules with the installed ones on top, compiled on first use.
    pub fn pack(&self) -> Result<&Pack> {
        self.pack
            .get_or_init(|| crate::packs::compiled(&self.installed, &self.zone))
            .as_deref()
            .map_err(Error::clone)
    }

    /// The predicates whose objects the rules take for each other's rivals.
    pub fn single_valued(&self, deadline: Option<Deadline>) -> Result<&BTreeSet<Name>> {
        if let Some(known) = self.single_valued.get() {
            return Ok(known);
        }
        let found =
            self.pack()?.predicates("single_valued", &self.context(&Merges::new(), deadline))?;
        Ok(self.single_valued.get_or_init(|| found))
    }

    /// Changes whenever the same claims might give other facts.
    pub fn belief_digest(&self) -> Result<String> {
        let digest = self.pack()?.belief_digest().number(self.ontology_digest.finish());
        let learnt = self.ontology.learnt_trust.iter();
        let digest = learnt.fold(digest, |digest, (source, trust)| {
            digest.text(source).number(trust.to_bits() as i64)
        });
        Ok(self
            .vetoed
            .iter()
            .fold(digest, |digest: Digest, predicate| digest.text(predicate))
            .hex())
    }

    /// Changes with any rule, the ontology or the zone.
    pub fn digest(&self) -> Result<Digest> {
        Ok(self.pack()?.digest().number(self.ontology_digest.finish()).text(self.zone.name()))
    }

    /// Of the rules and of the ontology, as a snapshot records them.
    pub fn hashes(&self) -> Result<[String; 2]> {
        Ok([self.pack()?.digest().hex(), self.ontology_digest.hex()])
    }

    /// A request's `field`, read in the world's zone.
    pub fn time(&self, field: &str, text: Option<&str>) -> Result<Option<Time>> {
        text.map(|text| {
            self.zone.parse_time(text).map_err(|cause| Error::field(field, text, cause))
        })
        .transpose()
    }
}

pub(crate) fn latest<T: EntryKind>(ledger: &Transaction, write: i64) -> Result<Option<T>> {
    let latest = ledger.latest_entry(T::KIND, write, Time::FOREVER)?;
    latest.map(|stored| Ok(decode(stored)?.entry)).transpose()
}
