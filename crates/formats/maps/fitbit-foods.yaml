# Fitbit's own export: the table Foods. 0 means that nothing was logged.
name: Fitbit's foods
header: [Date, Calories In]
subject: me
sections: true
rows:
  - &reading
    kind: observations
    timestamp: "{Date}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: calories_in
    value: {from: "{Calories In}", missing: ["0", "0.0"]}
