# Fitbit's own export: the table Sleep. A night's measures are dated by its end.
name: Fitbit's sleep
header: [Start Time, End Time, Minutes Asleep]
subject: me
sections: true
rows:
  - {kind: activities, activity: sleep, start: "{Start Time}", end: "{End Time}", source: fitbit, life_area: health, sensitive: true}
  - &reading
    kind: observations
    timestamp: "{End Time}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: minutes_asleep
    value: "{Minutes Asleep}"
  - {<<: *reading, observation_type: minutes_awake, value: "{Minutes Awake}"}
  - {<<: *reading, observation_type: awakenings, value: "{Number of Awakenings}"}
  - {<<: *reading, observation_type: minutes_in_bed, value: "{Time in Bed}"}
  - {<<: *reading, observation_type: rem_sleep_minutes, value: "{Minutes REM Sleep}"}
  - {<<: *reading, observation_type: light_sleep_minutes, value: "{Minutes Light Sleep}"}
  - {<<: *reading, observation_type: deep_sleep_minutes, value: "{Minutes Deep Sleep}"}
