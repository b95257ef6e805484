//! `live.yaml`: the limits and the jobs of the live loop. It may hold secrets.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lifeworld_core::policy::hours_of_day;
use lifeworld_formats::yaml::{Node, Value};

use super::domain::currency;
use super::fields::{Fields, Report};
use super::{Domain, Endpoint, PriceService, Provider};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    pub most_in_progress: usize,
    pub most_queued: usize,
    /// For an action that sets none.
    pub cooldown: Duration,
    pub max_attempts: usize,
    /// How long an escalated step is left alone, if its goal does not recover first.
    pub escalation: Duration,
    /// How many jobs may wait on something outside at once.
    pub workers: usize,
    /// The time that jobs and tasks may use in an hour.
    pub hourly_budget: Duration,
    /// From and to, in minutes of the local day.
    pub sleep_window: (i64, i64),
    /// The folder of history to which each night's consolidation adds.
    pub snapshots: Option<PathBuf>,
    pub webhook: Option<Webhook>,
    pub prices: Option<Prices>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Webhook {
    pub endpoint: Endpoint,
    /// Each may end in `*`.
    pub topics: Vec<String>,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prices {
    /// In the order in which they are tried.
    pub services: Vec<PriceService>,
    pub currency: String,
    pub tick: Duration,
    pub timeout: Duration,
    /// Whether other roles need consent to see the prices, which show what someone holds.
    pub sensitive: bool,
}

const QUARTER_HOUR: Duration = Duration::from_mins(15);

impl Default for Settings {
    fn default() -> Self {
        Self {
            most_in_progress: 5,
            most_queued: 100,
            cooldown: QUARTER_HOUR,
            max_attempts: 3,
            escalation: Duration::from_hours(24),
            workers: 16,
            hourly_budget: Duration::from_mins(10),
            sleep_window: (2 * 60, 5 * 60),
            snapshots: None,
            webhook: None,
            prices: None,
        }
    }
}

impl Settings {
    pub(super) fn parse(
        file: &str,
        text: &str,
        folder: &Path,
        report: &mut Report,
    ) -> Option<Self> {
        let root = report.parse(file, text, true).filter(|root| root.value != Value::Null)?;
        let mut fields = Fields::of(file, &root, "the file", report)?;
        fields.secret = true;
        let usual = Self::default();
        let window = fields.read("sleepWindow", "two times of day, such as 02:00-05:00", |node| {
            hours_of_day(&node.scalar()?).ok()
        });
        let settings = Self {
            most_in_progress: fields.count("maxInProgress", 1000).unwrap_or(usual.most_in_progress),
            most_queued: fields.count("maxQueued", 10_000).unwrap_or(usual.most_queued),
            cooldown: fields.milliseconds("cooldownMs", 0).unwrap_or(usual.cooldown),
            max_attempts: fields.count("maxAttempts", 1_000_000).unwrap_or(usual.max_attempts),
            escalation: fields.milliseconds("escalationMs", 1000).unwrap_or(usual.escalation),
            workers: fields.count("workers", 256).unwrap_or(usual.workers),
            hourly_budget: fields.milliseconds("hourlyBudgetMs", 1).unwrap_or(usual.hourly_budget),
            sleep_window: window.unwrap_or(usual.sleep_window),
            snapshots: fields.text("snapshots").map(|path| super::anchored(folder, &path)),
            webhook: Webhook::read(&mut fields),
            prices: Prices::read(&mut fields),
        };
        fields.finish().map(|()| settings)
    }
}

impl Webhook {
    fn read(outer: &mut Fields) -> Option<Self> {
        let node = outer.get("webhook")?;
        let mut fields = outer.nested(node, "`webhook`")?;
        let endpoint = Endpoint::read(fields.require("url"), "url", None);
        let topics = fields.read("topics", "a list of topics", |node| {
            node.items()?.iter().map(Node::scalar).collect()
        });
        let timeout = fields.milliseconds("timeoutMs", 1).unwrap_or(Domain::TIMEOUT);
        fields.finish()?;
        let usual = || ["agent.skill.request", "world.planner.escalate"].map(String::from).into();
        Some(Self { endpoint: endpoint?, topics: topics.unwrap_or_else(usual), timeout })
    }
}

impl Prices {
    fn read(outer: &mut Fields) -> Option<Self> {
        let node = outer.get("prices")?;
        let mut fields = outer.nested(node, "`prices`")?;
        let mut services = Vec::new();
        let listed = fields.list("services");
        for node in listed {
            let Some(mut fields) = fields.nested(node, "each service") else { continue };
            let provider =
                fields.require("provider").read("provider", "coinbase or coingecko", |node| {
                    let name = node.scalar()?.to_lowercase();
                    Provider::ALL.into_iter().find(|it| it.name() == name)
                });
            services
                .extend(PriceService::read(&mut fields, provider.unwrap_or(Provider::Coinbase)));
            fields.finish();
        }
        if listed.is_empty() {
            let message = "`services` must list who may be asked, such as [{provider: coinbase}]";
            fields.fail::<()>("services", message);
        }
        let prices = Self {
            services,
            currency: currency(&mut fields),
            tick: fields.milliseconds("tickMs", 1).unwrap_or(QUARTER_HOUR),
            timeout: fields.milliseconds("timeoutMs", 1).unwrap_or(Domain::TIMEOUT),
            sensitive: fields.flag("sensitive").unwrap_or(true),
        };
        fields.finish().map(|()| prices)
    }
}
