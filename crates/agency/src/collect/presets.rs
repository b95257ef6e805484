//! Spot prices from Coinbase and CoinGecko.

use std::time::Duration;

use lifeworld_planner::workspace::{PriceService, Provider};
use serde_json::Value;

use super::Remote;
use crate::Result;
use crate::http::Failure;

#[derive(Clone)]
pub struct Exchange {
    pub provider: Provider,
    remote: Remote,
}

impl Exchange {
    pub fn new(service: &PriceService) -> Result<Self> {
        Ok(Self { provider: service.provider, remote: Remote::new(&service.base)? })
    }

    /// How many assets one request can ask about.
    pub fn batch_size(&self) -> usize {
        match self.provider {
            Provider::Coinbase => 1,
            Provider::CoinGecko => 50,
        }
    }

    /// One request, for at most a batch of assets under the provider's own codes. Each has its
    /// price, unless the reply gives none.
    pub fn prices(
        &self,
        assets: &[&str],
        currency: &str,
        timeout: Duration,
    ) -> Result<Vec<Option<f64>>, Failure> {
        let get = |root, route: &str, query: &str| {
            self.remote.get_route(root, route, query, timeout).json()
        };
        match self.provider {
            Provider::Coinbase => {
                let route = format!("/prices/{}-{currency}/spot", assets.concat().to_uppercase());
                let reply = match get("/v2", &route, "") {
                    // That is how it says that it does not know the asset.
                    Err(Failure { status: Some(400 | 404), .. }) => return Ok(vec![None]),
                    reply => reply?,
                };
                let quote = &reply["data"];
                Ok(vec![price(&quote["amount"]).filter(|_| quote["currency"] == currency)])
            }
            Provider::CoinGecko => {
                let (ids, currency) = (assets.join(",").to_lowercase(), currency.to_lowercase());
                let query = format!("ids={ids}&vs_currencies={currency}");
                // It leaves out an asset that it does not know, so every error is a failure.
                let reply = get("/api/v3", "/simple/price", &query).map_err(with_advice)?;
                Ok(ids.split(',').map(|id| price(&reply[id][&currency])).collect())
            }
        }
    }
}

/// In words of our own, since CoinGecko's may repeat the key.
fn with_advice(failure: Failure) -> Failure {
    let body = failure.body.as_ref().unwrap_or(&Value::Null);
    let code = body["status"]["error_code"].as_u64().or(body["error_code"].as_u64());
    let advice = match (code, failure.status) {
        (Some(10010), _) => "a Pro key needs the baseUrl https://pro-api.coingecko.com",
        (Some(10011), _) => "a Demo key needs the baseUrl https://api.coingecko.com",
        (Some(10002), _) | (_, Some(401)) => "the API key is missing or wrong",
        (_, Some(404)) => "check the baseUrl",
        _ => return failure,
    };
    Failure { message: format!("{failure}; {advice}"), ..failure }
}

/// Coinbase writes its numbers as text.
fn price(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    number.filter(|price| price.is_finite() && *price > 0.0)
}
