use lifeworld::{AreaMember, AreaSignal, AreasQuery, LifeArea};

use super::graph::in_brackets;
use crate::context::{Context, Result};
use crate::output::{Screen, count};

/// Show each life area's projects, habits, recent facts, risks and opportunities
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld areas work --recent 10")]
pub struct Args {
    /// Only this one
    #[arg(value_name = "AREA")]
    life_area: Option<String>,
    /// How many recent facts to list for each [default: 5]
    #[arg(long, value_name = "N")]
    recent: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = AreasQuery::default();
        (query.life_area, query.recent) = (self.life_area, self.recent);
        let areas = context.open()?.areas(&query)?;
        context.print(&areas, |screen| {
            if areas.is_empty() {
                screen.line("Nothing is in a life area yet. A predicate's life_area, or an affects_life_area claim, puts it there.");
            }
            for (index, area) in areas.iter().enumerate() {
                if index > 0 {
                    screen.line("");
                }
                show(screen, area);
            }
        })
    }
}

fn show(screen: &mut Screen, area: &LifeArea) {
    let mut figures = Vec::from_iter((area.facts > 0).then(|| count(area.facts, "fact")));
    figures.extend((area.stale_facts > 0).then(|| format!("{} stale", area.stale_facts)));
    figures.extend((!area.measures.is_empty()).then(|| count(area.measures.len(), "measure")));
    figures.extend((area.withheld > 0).then(|| format!("{} withheld", area.withheld)));
    figures.extend(area.last_activity_at.map(|time| format!("latest news {}", screen.time(time))));
    screen.line(
        format!("{} {}", area.life_area.to_uppercase(), in_brackets(&figures.join(", ")))
            .trim_end(),
    );

    let mut line =
        |label: &str, text: String| screen.line(format!("  {label:<12} {text}").trim_end());
    for (label, members) in
        [("project", &area.projects), ("habit", &area.habits), ("goal", &area.goals)]
    {
        members.iter().for_each(|it| line(label, member(it)));
    }
    for it in &area.measures {
        line("measure", format!("{} {}", it.id, it.title.as_deref().unwrap_or("")));
    }
    for fact in &area.recent_facts {
        line(
            "recent",
            format!(
                "{} {} {} {}",
                fact.subject,
                fact.predicate,
                fact.object,
                if fact.contested { "(contested)" } else { "" }
            ),
        );
    }
    area.signals.iter().for_each(|it| line(&it.outlook, signal(it)));
}

fn member(it: &AreaMember) -> String {
    let tasks = (it.active_tasks > 0).then(|| count(it.active_tasks, "open task"));
    let details =
        Vec::from_iter([it.status.clone(), it.schedule.clone(), tasks].into_iter().flatten());
    let title = it.title.as_ref().map_or(String::new(), |title| format!(": {title}"));
    format!("{}{title} {}", it.id, in_brackets(&details.join("; ")))
}

pub fn signal(it: &AreaSignal) -> String {
    let subject =
        if it.subject == it.life_area { String::new() } else { format!("{}: ", it.subject) };
    format!("{subject}{} ({})", it.detail, it.kind.replace('_', " "))
}
