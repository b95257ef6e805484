# Fitbit data as Fitabase exports it: dailySteps, dailyCalories and dailyIntensities.
name: Fitbit's daily totals
header: [ActivityDay, StepTotal|Calories|SedentaryMinutes]
subject: me
date_order: mdy
rows:
  - &reading
    kind: observations
    entity: "{Id}"
    timestamp: "{ActivityDay}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: steps
    value: "{StepTotal}"
  - {<<: *reading, observation_type: calories_burned, value: "{Calories}"}
  - {<<: *reading, observation_type: very_active_minutes, value: "{VeryActiveMinutes}"}
  - {<<: *reading, observation_type: fairly_active_minutes, value: "{FairlyActiveMinutes}"}
  - {<<: *reading, observation_type: lightly_active_minutes, value: "{LightlyActiveMinutes}"}
  - {<<: *reading, observation_type: sedentary_minutes, value: "{SedentaryMinutes}"}
