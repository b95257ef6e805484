//! What `consolidate` prints of the changes since its last run.

use lifeworld::News;

use super::changes::{LISTED, lines, rest};
use crate::output::{Screen, count};

pub fn print(screen: &mut Screen, news: &News) {
    if *news == News::default() {
        return screen.line("Nothing is new since the last consolidation.");
    }
    let mut figures = Vec::from_iter(
        (news.claims_added > 0).then(|| format!("{} added", count(news.claims_added, "claim"))),
    );
    figures.extend(
        (news.claims_retracted > 0)
            .then(|| format!("{} retracted", count(news.claims_retracted, "claim"))),
    );
    figures.extend(
        (news.gone_stale > 0).then(|| format!("{} gone stale", count(news.gone_stale, "fact"))),
    );
    if !figures.is_empty() {
        screen.line(format_args!("Since the last consolidation: {}.", figures.join(", ")));
    }
    lines(screen, &news.changes);
    super::hypotheses::news(screen, &news.hypotheses);
    for (label, signals) in [("New", &news.signals_raised), ("Cleared", &news.signals_cleared)] {
        for signal in signals.iter().take(LISTED) {
            screen.line(format_args!(
                "{label} {} in {}, {}",
                signal.outlook,
                signal.life_area,
                super::areas::signal(signal)
            ));
        }
        rest(screen, signals.len(), "areas");
    }
}
