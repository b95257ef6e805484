# Fitbit data as Fitabase exports it: sleepDay.
name: Fitbit's daily sleep
header: [SleepDay, TotalMinutesAsleep]
subject: me
date_order: mdy
rows:
  - &reading
    kind: observations
    entity: "{Id}"
    timestamp: "{SleepDay}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: minutes_asleep
    value: "{TotalMinutesAsleep}"
  - {<<: *reading, observation_type: minutes_in_bed, value: "{TotalTimeInBed}"}
