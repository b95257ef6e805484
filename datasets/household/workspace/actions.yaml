actions:
  - id: warn_about_door
    goalId: door_locked
    priority: 10
    meta: {skillHint: notify, fireAndForget: true}

  - id: back_up
    tier: tier_1
    cost: 1
    preconditions:
      - {path: domains.nas.data.freeGb, operator: gte, value: 40}
    effects:
      - {path: domains.nas.data.hoursSinceBackup, operation: set, value: 0}
      - {path: domains.nas.data.freeGb, operation: decrement, value: 20}

  - id: drop_oldest_backup
    tier: tier_1
    cost: 0.25
    effects:
      - {path: domains.nas.data.freeGb, operation: increment, value: 20}

  - id: book
    tier: tier_1
    cost: 2
    when: 'holds("Noor", "likes", place), holds(place, "serves", "dinner"), !holds(place, "closed_for", _)'
    add: ['holds(place, "booked_for", "Noor")']

  - id: rethink_week
    tier: tier_2
    goalId: balanced_week
    meta: {agentId: coach}
