# Fitbit data as Fitabase exports it: dailyActivity.
name: Fitbit's daily activity
header: [ActivityDate, TotalSteps]
subject: me
date_order: mdy
rows:
  - &reading
    kind: observations
    entity: "{Id}"
    timestamp: "{ActivityDate}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: steps
    value: "{TotalSteps}"
  - {<<: *reading, observation_type: distance, value: "{TotalDistance} km"}
  - {<<: *reading, observation_type: calories_burned, value: "{Calories}"}
  - {<<: *reading, observation_type: very_active_minutes, value: "{VeryActiveMinutes}"}
  - {<<: *reading, observation_type: fairly_active_minutes, value: "{FairlyActiveMinutes}"}
  - {<<: *reading, observation_type: lightly_active_minutes, value: "{LightlyActiveMinutes}"}
  - {<<: *reading, observation_type: sedentary_minutes, value: "{SedentaryMinutes}"}
