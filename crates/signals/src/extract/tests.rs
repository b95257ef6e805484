use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;

static STOCK: LazyLock<Extractor> = LazyLock::new(|| Extractor::new(stock_patterns()).unwrap());

fn found(extractor: &Extractor, text: &str) -> String {
    let all = extractor.extract(text);
    all.iter().map(|one| format!("{}={}", one.entity, one.value)).collect::<Vec<_>>().join(" ")
}

#[test]
fn stated_values_are_found() {
    for (text, expected) in [
        ("SOL is at $142.10, a new high", "SOL=$142.10"),
        ("NVDA: $1,020 and AMD is trading at $160.", "NVDA=$1,020 AMD=$160"),
        ("ETH just hit €3.1k!", "ETH=€3.1k"),
        ("ETH fell to $2,900, down from yesterday", "ETH=$2,900"),
        ("BTC is at 71k", "BTC=71k"),
        ("ETH is at $10. Sorry, ETH is at $100.", "ETH=$100"),
        ("How are you? CPU is at 93% here", "CPU=93%"),
        ("I only slept 5 hours and I'm so tired today", "sleep=5 hours user_state=tired"),
        ("My weight is 71.5 kg. Mood: 6/10", "weight=71.5 kg mood=6/10"),
        ("```\nETH: $1\n```\nSOL: $2", "SOL=$2"),
    ] {
        assert_eq!(found(&STOCK, text), expected, "{text}");
    }
}

#[test]
fn other_text_gives_nothing() {
    for text in [
        "RFC 5545 has 168 pages",
        "ETH rose by $40",
        "ETH is $40 higher",
        "ETH is at $2,000-2,100",
        "ETH is at $2,000 - $2,100",
        "ETH is at $2,0",
        "ETH is at $2,",
        "ETH is at $2...",
        "ETH is at $2 000",
        "ETH is at $2x",
        "ETH is at $2,000?",
        "Tell me when ETH is at $5,000",
        "I don't believe ETH is at $9",
        "In 2021 ETH hit $4,800",
        "ETH hit $4,000 last year",
        "I got 0.1 ETH at $300",
        "TOTAL: $42",
        "The ETA is at 5",
        "ValueError: ETH is at $0",
        "Traceback (most recent call last):\n  ETH: $5",
        "{\n  note:\n  ETH is at $5\n}",
        "[\"ETH is at $5\"]",
        "She typed \"ETH is at $5 today\" in the box",
        "I'm happy to help",
        "I'm not tired",
        "Her weight is 60 kg",
    ] {
        assert_eq!(found(&STOCK, text), "", "{text}");
    }
}

#[test]
fn a_custom_pattern_is_guarded_too() {
    let entity = Some(Name::trusted("glucose"));
    let pattern = "glucose is (?<value>{number} mmol/L)".to_owned();
    let extractor = Extractor::new([Pattern { pattern, entity, ..Pattern::default() }]).unwrap();
    assert_eq!(found(&extractor, "My glucose is 5.4 mmol/L."), "glucose=5.4 mmol/L");
    assert_eq!(found(&extractor, "Call me if glucose is 9 mmol/L."), "");
}

#[test]
fn a_bad_pattern_says_why() {
    for (pattern, cause) in [("(", "unclosed"), ("x", "(?<value>"), ("(?<value>x)", "(?<entity>")] {
        let error = Extractor::new([Pattern { pattern: pattern.into(), ..Pattern::default() }]);
        assert!(error.err().unwrap().to_string().contains(cause), "{pattern}");
    }
}

proptest! {
    #[test]
    fn a_price_is_always_a_number(tail in "[0-9,.k €é—\n]{0,10}") {
        let text = format!("ETH is at ${tail}");
        for one in STOCK.extract(&text) {
            prop_assert!(crate::Quantity::parse(one.value).is_some(), "{}", one.value);
        }
    }
}
