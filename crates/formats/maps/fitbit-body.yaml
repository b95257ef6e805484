# Fitbit's own export: the table Body. Weight is in the account's unit, and 0 means not measured.
name: Fitbit's body measures
header: [Date, Weight, BMI, Fat]
subject: me
sections: true
rows:
  - &reading
    kind: observations
    timestamp: "{Date}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: weight
    value: {from: "{Weight}", missing: ["0", "0.0"]}
  - {<<: *reading, observation_type: bmi, value: {from: "{BMI}", missing: ["0", "0.0"]}}
  - {<<: *reading, observation_type: body_fat, value: {from: "{Fat}%", missing: ["0%", "0.0%"]}}
