# Daylio's older CSV, which gives the year apart from the day.
name: a Daylio export
header: [year, date, time, mood, activities]
subject: me
rows:
  - kind: observations
    date: "{date} {year}"
    time: "{time}"
    observation_type: mood
    value: {from: "{mood}", words: {rad: 5, good: 4, meh: 3, bad: 2, awful: 1}, otherwise: "{mood}"}
    source: daylio
    life_area: health
    sensitive: true
  # An entry's time is when it was written, so its activities get only the day.
  - kind: activities
    activity: {from: "{activities}", split: "|"}
    start: "{date} {year}"
    source: daylio
