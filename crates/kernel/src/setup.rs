//! What a world's claims are judged by: its zone, ontology and rules.

use std::sync::{Arc, OnceLock};

use lifeworld_core::{Digest, EntryKind, Envelope, Identity, Name, Ontology, Time, Zone};
use lifeworld_rules::{Pack, RuleFile};
use lifeworld_storage::{EntryFilter, Transaction};
use serde::{Deserialize, Serialize};

use crate::installed::Installation;
use crate::topic::{Kind, Topics};
use crate::view::decode;
use crate::{Error, Result, Session};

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
];

/// The same for every role and, but for its vetoes, for every `known_at`.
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
    own_ontology: Option<Ontology>,
    ontology_digest: Digest,
    pack: OnceLock<Result<Arc<Pack>>>,
}

impl Setup {
    pub fn load(session: &Session, ledger: &Transaction) -> Result<Arc<Self>> {
        let (zone, own_ontology) = (Self::zone(ledger)?, latest::<Ontology>(ledger)?);
        let own_ontology = session.request_ontology.borrow().clone().or(own_ontology);
        let installed = crate::installed::in_force(session, ledger)?;

        let mut last = session.last_setup.borrow_mut();
        let unchanged = |old: &Arc<Self>| {
            (&old.zone, &old.own_ontology, &old.installed) == (&zone, &own_ontology, &installed)
        };
        let setup = last.take().filter(unchanged).unwrap_or_else(|| {
            let mut ontology = lifeworld_rules::stock_ontology().clone();
            ontology.extend(own_ontology.clone().unwrap_or_default());
            Arc::new(Self {
                topics: session.topics,
                zone,
                ontology_digest: ontology.digest(),
                ontology,
                vetoed: Vec::new(),
                installed,
                own_ontology,
                pack: OnceLock::new(),
            })
        });
        let vetoed = crate::policy::vetoed(ledger, &setup.ontology, |_| true)?;
        Ok(last.insert(setup.with_vetoes(vetoed)).clone())
    }

    pub fn with_vetoes(self: &Arc<Self>, vetoed: Vec<Name>) -> Arc<Self> {
        if self.vetoed == vetoed {
            self.clone()
        } else {
            Arc::new(Self { vetoed, ..Self::clone(self) })
        }
    }

    pub fn zone(ledger: &Transaction) -> Result<Zone> {
        let setting = latest::<ZoneSetting>(ledger)?;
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

    /// Changes whenever the same claims might give other facts.
    pub fn belief_digest(&self) -> Result<String> {
        let digest = self.pack()?.belief_digest().number(self.ontology_digest.finish());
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

fn latest<T: EntryKind>(ledger: &Transaction) -> Result<Option<T>> {
    let mut latest = None;
    ledger.for_each_entry(EntryFilter::Kind(T::KIND), |stored| {
        latest = Some(stored);
        Result::<()>::Ok(())
    })?;
    latest.map(|stored| Ok(decode(stored)?.entry)).transpose()
}
