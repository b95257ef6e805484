use std::collections::BTreeMap;

use lifeworld::{Routine, RoutinesQuery};

use crate::context::{Context, Result};
use crate::output::Screen;

/// List the routines that the last consolidation found
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld routines --activity sleep --timeline")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Show how each schedule has changed
    #[arg(long)]
    timeline: bool,
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only this person's, by any of their names
    #[arg(long)]
    subject: Option<String>,
    /// Only this activity
    #[arg(long)]
    activity: Option<String>,
}

impl From<Filter> for RoutinesQuery {
    fn from(filter: Filter) -> Self {
        let mut query = Self::default();
        query.subject = filter.subject;
        query.activity = filter.activity;
        query
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let routines = context.open()?.routines(&self.filter.into())?;
        context.print(&routines, |screen| match (routines.is_empty(), self.timeline) {
            (true, _) => {
                screen.line("No routines. Ingest an activity log, then run `consolidate`.")
            }
            (false, true) => timelines(screen, &routines),
            (false, false) => overview(screen, &routines),
        })
    }
}

fn overview(screen: &mut Screen, routines: &[Routine]) {
    let row = |it: &Routine| {
        let (stability, areas) = (format!("{:.2}", it.stability), it.life_areas.join(", "));
        [
            it.subject.clone(),
            it.activity.clone(),
            it.schedule.clone(),
            stability,
            it.status.clone(),
            areas,
        ]
    };
    let header = ["subject", "activity", "schedule", "stability", "status", "life areas"];
    screen.table(&header, routines.iter().map(row));
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for routine in routines {
        routine.part_of.iter().for_each(|id| groups.entry(id).or_default().push(&routine.activity));
    }
    for (group, members) in groups {
        screen.line(format_args!("Together in {group}: {}", members.join(", ")));
    }
}

fn timelines(screen: &mut Screen, routines: &[Routine]) {
    let mut rows = Vec::new();
    for routine in routines {
        rows.extend(routine.timeline.iter().map(|phase| {
            [
                routine.routine_id.clone(),
                screen.time(phase.from),
                screen.time(phase.to),
                phase.schedule.clone().unwrap_or_else(|| "not kept".to_owned()),
                phase.occurrences.to_string(),
            ]
        }));
    }
    screen.table(&["routine", "from", "to", "schedule", "times"], rows);
}
