# Fitbit's own export: the older table Sleep, with a row for each date. 0 minutes means not worn.
name: Fitbit's sleep
header: [Date, Minutes Asleep, Number of Awakenings]
subject: me
sections: true
rows:
  - &reading
    kind: observations
    timestamp: "{Date}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: minutes_asleep
    value: {from: "{Minutes Asleep}", missing: ["0"]}
  - {<<: *reading, observation_type: minutes_in_bed, value: {from: "{Time in Bed}", missing: ["0"]}}
