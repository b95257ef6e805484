# sleep_score.csv, from a Fitbit account archive.
name: Fitbit's sleep scores
header: [sleep_log_entry_id, timestamp, overall_score]
subject: me
rows:
  - &reading
    kind: observations
    timestamp: "{timestamp}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: sleep_score
    value: "{overall_score}"
  - {<<: *reading, observation_type: resting_heart_rate, value: "{resting_heart_rate} bpm"}
