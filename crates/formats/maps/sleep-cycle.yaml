# Sleep Cycle's sleepdata.csv, in its old and new layouts. A night's measures are dated by its end.
name: a Sleep Cycle export
header: [Start|Went to bed, End|Woke up, Sleep quality]
subject: me
rows:
  - kind: activities
    activity: sleep
    start: "{Start|Went to bed}"
    end: "{End|Woke up}"
    source: sleep_cycle
    life_area: health
    sensitive: true
  - &reading
    kind: observations
    timestamp: "{End|Woke up}"
    source: sleep_cycle
    life_area: health
    sensitive: true
    observation_type: sleep_quality
    value: {from: "{Sleep quality}", missing: ["0%"]}
  - {<<: *reading, observation_type: time_asleep, value: {from: "{Time asleep (seconds)|Asleep (seconds)} s", missing: ["0 s", "0.0 s"]}}
  - {<<: *reading, observation_type: heart_rate, value: {from: "{Heart rate|Heart rate (bpm)} bpm", missing: ["0 bpm", "0.0 bpm"]}}
  # These are of the day before the night, and must not mix with a tracker's own series.
  - {<<: *reading, observation_type: steps_before_bed, value: {from: "{Activity (steps)|Steps}", missing: ["0", "0.0"]}}
  - {<<: *reading, observation_type: waking_mood, value: {from: "{Wake up|Mood|Wake up mood}", words: {":)": 3, ":|": 2, ":(": 1, Good: 3, OK: 2, Bad: 1}, otherwise: ""}}
