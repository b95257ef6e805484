# Fitbit's own export: the table Activities. Distance is in the account's unit, which the file does not name.
name: Fitbit's activities
header: [Date, Calories Burned, Steps, Distance, Floors|Minutes Sedentary|Activity Calories]
subject: me
sections: true
rows:
  - &reading
    kind: observations
    timestamp: "{Date}"
    source: fitbit
    life_area: health
    sensitive: true
    observation_type: steps
    value: "{Steps}"
  - {<<: *reading, observation_type: distance, value: "{Distance}"}
  - {<<: *reading, observation_type: floors, value: "{Floors}"}
  - {<<: *reading, observation_type: calories_burned, value: "{Calories Burned}"}
  - {<<: *reading, observation_type: activity_calories, value: "{Activity Calories}"}
  - {<<: *reading, observation_type: very_active_minutes, value: "{Minutes Very Active}"}
  - {<<: *reading, observation_type: fairly_active_minutes, value: "{Minutes Fairly Active}"}
  - {<<: *reading, observation_type: lightly_active_minutes, value: "{Minutes Lightly Active}"}
  - {<<: *reading, observation_type: sedentary_minutes, value: "{Minutes Sedentary}"}
