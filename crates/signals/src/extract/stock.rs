//! The patterns that every world starts with. They read English.

use lifeworld_core::Name;

use super::Pattern;

const TICKER: &str = r"(?-u:\b)(?<entity>[A-Z]{2,5})";
/// Without a currency sign, only these are taken to have a price.
const COIN: &str = r"(?-u:\b)(?<entity>BTC|ETH|SOL|XRP|DOGE|LTC|BNB)";
const NOW: &str = "(?:(?:now|currently|still|back|just) )?";
const SIZE: &str = "(?:[kKM]|bn| million| billion| trillion)?";
const I: &str = r"(?i)(?-u:\b)I";
const MY: &str = r"(?i)(?-u:\b)(?:my |^)";
const FEELINGS: &str = "tired|exhausted|sleepy|stressed|anxious|overwhelmed|burn(?:ed|t) out|sad|\
    lonely|angry|frustrated|sick|unwell|happy|calm|relaxed|rested|energetic|motivated|focused";

pub fn stock_patterns() -> Vec<Pattern> {
    let stands_at = format!(
        "(?: price)?(?: ?[:=@] ?| (?:is {NOW})?(?:(?:trading|trades|sitting|priced) )?at {NOW}\
         | is {NOW}(?:worth )?| {NOW}(?:hit|reached|closed at) \
         | (?:rose|fell|dropped|climbed|jumped|is up|is down) to )(?:about |around )?"
    );
    let money = format!("[$€£¥₹]{{number}}{SIZE}|{{number}}{SIZE} ?(?:USD|EUR|GBP|dollars|€)");
    let is = format!("(?: today)?(?: ?: ?| is {NOW}(?:at )?)");
    let mass = "(?<value>{number} ?(?:kg|lbs?))";
    let rating = "(?<value>{number}/10)";
    // "Happy to help" and "sick of this" are not states, so a feeling must end its clause.
    let feeling = format!(
        "{I}(?:['’]m| am| feel)(?: feeling)?(?: (?:so|very|really|quite|pretty|a bit))? \
         (?<value>{FEELINGS})(?:$|[.,;!]| (?:today|tonight|now|right now|lately|and|but|this)\\b)"
    );

    let named = |ty: &str, pattern: String| Pattern {
        pattern,
        observation_type: Some(Name::trusted(ty)),
        ..Pattern::default()
    };
    let personal = |entity: &str, ty: &str, pattern: String| Pattern {
        entity: Some(Name::trusted(entity)),
        life_area: Some(Name::trusted("health")),
        sensitive: true,
        ..named(ty, pattern)
    };
    let metric = |entity, pattern| personal(entity, "metric", pattern);
    vec![
        named("price", format!("{TICKER}{stands_at}(?<value>{money})")),
        named("metric", format!("{TICKER}(?: usage| load)?{is}(?<value>{{number}}%)")),
        named("price", format!("{COIN} is {NOW}(?:trading )?at (?<value>{{number}}{SIZE})")),
        metric("weight", format!("(?:{I} {NOW}weigh |{MY}weight{is}){mass}")),
        metric("sleep", format!("{I} (?:only )?slept (?:for )?(?<value>{{number}} ?(?:hours?|h))")),
        metric("steps", format!("{I} (?:walked|did|took) (?<value>{{number}}k? steps)")),
        metric("heart_rate", format!("{MY}(?:resting )?heart rate{is}(?<value>{{number}} ?bpm)")),
        metric("mood", format!("{MY}mood{is}{rating}")),
        metric("energy", format!("{MY}energy{is}{rating}")),
        personal("user_state", "state", feeling),
    ]
}
