//! Watching the prices of the assets in the graph. Nothing is asked of anyone unless `live.yaml` says so.

use std::collections::BTreeMap;
use std::time::Duration;

use lifeworld::{Ingest, Input, Query, Time};
use lifeworld_planner::workspace::{Prices, Provider};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::collect::Exchange;
use crate::http::Failure;
use crate::scheduler::Job;
use crate::timing::{back_off, between, later};
use crate::workers::Outcome;
use crate::{Live, Result};

const MOST_ASSETS: usize = 200;

pub struct PriceWatch {
    settings: Prices,
    /// Each with the time until which it has asked to be left alone.
    exchanges: Vec<(Exchange, Time)>,
    /// In a row.
    failures: u32,
    started: Time,
}

/// A row of `tracked_asset`.
#[derive(Deserialize)]
struct Asset {
    entity: String,
    symbol: String,
    coin_id: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Quotes {
    /// By entity.
    prices: BTreeMap<String, f64>,
    missing: Vec<String>,
    errors: Vec<String>,
    /// By the index of the exchange that asked for it.
    retry_after: Vec<(usize, Duration)>,
}

impl PriceWatch {
    pub fn new(settings: &Prices) -> Result<Self> {
        let exchanges =
            settings.services.iter().map(|it| Ok((Exchange::new(it)?, Time::BEGINNING)));
        let exchanges = exchanges.collect::<Result<_>>()?;
        Ok(Self { settings: settings.clone(), exchanges, failures: 0, started: Time::BEGINNING })
    }
}

impl Asset {
    /// None if the provider has no name for it, or a rule gave one that is unfit for a URL.
    fn code(&self, provider: Provider) -> Option<&str> {
        let code = if provider == Provider::Coinbase { &self.symbol } else { &self.coin_id };
        Provider::is_code(code).then_some(code)
    }
}

/// Each exchange hears only of the assets that those before it had no price for.
fn fetch(exchanges: &[(usize, Exchange)], mut assets: Vec<Asset>, settings: &Prices) -> Quotes {
    let mut quotes = Quotes::default();
    for (index, exchange) in exchanges {
        let named = assets.iter().filter_map(|it| Some((&it.entity, it.code(exchange.provider)?)));
        for batch in Vec::from_iter(named).chunks(exchange.batch_size()) {
            let codes = Vec::from_iter(batch.iter().map(|(_, code)| *code));
            match exchange.prices(&codes, &settings.currency, settings.timeout) {
                Ok(prices) => quotes.prices.extend(
                    batch.iter().zip(prices).filter_map(|(it, price)| Some((it.0.clone(), price?))),
                ),
                Err(failure) => {
                    quotes.errors.push(format!("{}: {failure}", exchange.provider.name()));
                    quotes.retry_after.extend(failure.retry_after.map(|wait| (*index, wait)));
                    break;
                }
            }
        }
        assets.retain(|asset| !quotes.prices.contains_key(&asset.entity));
    }
    quotes.missing = assets.into_iter().map(|asset| asset.entity).collect();
    quotes
}

impl Live {
    fn tracked_assets(&self) -> Result<Vec<Asset>, Failure> {
        let question = Query::new("tracked_asset(entity, symbol, coin_id)");
        let answers = self.world.query(&question).map_err(Failure::new)?;
        if answers.total > MOST_ASSETS {
            return Err(Failure::new(format!("`tracked_asset` has over {MOST_ASSETS} rows")));
        }
        serde_json::from_value(json!(answers.rows)).map_err(Failure::new)
    }

    pub(super) fn start_prices(&mut self, job: Job) {
        let (assets, now) = (self.tracked_assets(), self.now);
        let Some(watch) = &mut self.jobs.prices else { return };
        watch.started = now;
        let willing = watch.exchanges.iter().enumerate().filter(|(_, it)| it.1 <= now);
        let exchanges = Vec::from_iter(willing.map(|(index, it)| (index, it.0.clone())));
        let settings = watch.settings.clone();
        let reason = match assets {
            Err(failure) => return self.finish_prices(job, Err(failure)),
            Ok(assets) if assets.is_empty() => "the graph has no assets",
            Ok(_) if exchanges.is_empty() => "every service has asked to be left alone",
            Ok(assets) => {
                let timeout =
                    settings.timeout.saturating_mul((assets.len() * exchanges.len()) as u32);
                return self
                    .spawn(job, timeout, move || Ok(json!(fetch(&exchanges, assets, &settings))));
            }
        };
        self.notice("skipped", &job, json!({"reason": reason}));
        self.schedule_prices(job, settings.tick);
    }

    pub(super) fn finish_prices(&mut self, job: Job, outcome: Outcome) {
        let quotes = outcome.and_then(|json| serde_json::from_value(json).map_err(Failure::new));
        let outcome = quotes.and_then(|quotes| self.record_quotes(&job, quotes));
        let Some(watch) = &mut self.jobs.prices else { return };
        self.scheduler.charge(between(watch.started, self.now));
        watch.failures = if outcome.is_ok() { 0 } else { watch.failures.saturating_add(1) };
        let wait = back_off(watch.settings.tick, watch.failures, &Failure::default());
        match outcome {
            Ok(summary) => self.notice("completed", &job, summary),
            Err(failure) => self.notice("failed", &job, json!({"reason": failure.message})),
        }
        self.schedule_prices(job, wait);
    }

    fn schedule_prices(&mut self, job: Job, wait: Duration) {
        let is_nightly = job == Job::Prefetch;
        let started = self.jobs.prices.as_ref().map_or(self.now, |watch| watch.started);
        let due = if is_nightly { self.sleep.around(started).end } else { later(self.now, wait) };
        self.schedule_recurring(job, due);
    }

    fn record_quotes(&mut self, job: &Job, mut quotes: Quotes) -> Outcome {
        // One may have been erased while its price was on the way.
        let tracked = self.tracked_assets()?;
        quotes.prices.retain(|entity, _| tracked.iter().any(|asset| asset.entity == *entity));
        let Some(watch) = &mut self.jobs.prices else { return Ok(Value::Null) };
        for &(index, wait) in &quotes.retry_after {
            watch.exchanges[index].1 = later(self.now, wait);
        }
        if quotes.prices.is_empty() {
            quotes.errors.insert(0, "no service gave a price".to_owned());
            return Err(Failure::new(quotes.errors.join("; ")));
        }
        let Prices { currency, sensitive, .. } = &watch.settings;
        let row = |(entity, price): (&String, &f64)| {
            json!({
                "entity": entity,
                "value": if currency == "USD" { format!("${price}") } else { format!("{price} {currency}") },
                "timestamp": self.now,
                "observation_type": "price",
                "source": if *job == Job::Prefetch { "dream_prefetch" } else { "perception_job" },
                "sensitive": sensitive,
                "life_area": "finance",
            })
        };
        let rows = Value::from_iter(quotes.prices.iter().map(row)).to_string();
        let input = Input::bytes("prices.json", rows);
        self.world.ingest([input], &Ingest::default()).map_err(Failure::new)?;

        for state in self.world.states().map_err(Failure::new)? {
            if state.alert
                && state.updated_at == self.now
                && quotes.prices.contains_key(&state.entity)
            {
                let payload = json!({
                    "entity": state.entity,
                    "value": state.current_value,
                    "changePct": state.change_pct,
                    "trend": state.trend,
                });
                self.emit("world.price.alert", payload);
            }
        }
        Ok(json!({"prices": quotes.prices, "missing": quotes.missing, "errors": quotes.errors}))
    }
}
