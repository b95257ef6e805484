goals:
  - id: backups_fresh
    type: Threshold
    selector: domains.nas.data.hoursSinceBackup
    max: 24
    severity: high
    description: The last backup is less than a day old

  - id: disk_has_room
    type: Threshold
    selector: domains.nas.data.freeGb
    min: 50

  - id: door_locked
    type: Invariant
    selector: domains.house.data.door
    operator: eq
    expected: locked
    severity: critical

  - id: balanced_week
    type: Distribution
    selector: domains.diary.data.hours
    distribution: {work: 0.5, family: 0.3}
    severity: low

  - id: dinner_booked
    type: Rule
    when: 'holds(_, "booked_for", "Noor")'
