# Fitbit data as Fitabase exports it: weightLogInfo.
name: Fitbit's weight log
header: [Date, WeightKg, WeightPounds, BMI]
subject: me
date_order: mdy
rows:
  - &reading
    kind: observations
    entity: "{Id}"
    timestamp: "{Date}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: weight
    value: "{WeightKg} kg"
  - {<<: *reading, observation_type: bmi, value: "{BMI}"}
  - {<<: *reading, observation_type: body_fat, value: "{Fat}%"}
