# Toggl Track's detailed report, in its old and new layouts.
name: a Toggl report
header: [Description|Project, Project|Tags, Duration|Billable|Member|Stop date, Start date, Start time, End date|Stop date, End time|Stop time]
subject: me
rows:
  - kind: activities
    person: "{--subject|User|Member}"
    activity: {from: "{Project|Description|Task|Client}", default: no project}
    start_date: "{Start date}"
    start: "{Start time}"
    end_date: "{End date|Stop date}"
    end: "{End time|Stop time}"
    source: toggl
    life_area: {from: "{Billable}", words: {"yes": work}, otherwise: ""}
