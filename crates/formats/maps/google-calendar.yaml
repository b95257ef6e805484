# The CSV that Google Calendar imports, and Outlook exports.
name: a calendar's CSV
header: [Subject, Start Date, Start Time|All Day Event|Description|Location|Private]
subject: me
date_order: mdy
rows:
  - kind: activities
    activity: {from: "{Subject}", default: no title}
    start_date: "{Start Date}"
    start: "{Start Time}"
    end_date: "{End Date}"
    end: "{End Time}"
    place: "{Location}"
    sensitive: "{Private}"
    source: calendar
