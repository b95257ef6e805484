# The stock ontology. A world's own ontology extends it, and overrides it field by field.
#
# cardinality     many (the default), one (one object at a time) or fixed (one for all time).
#                 `one` makes a newer claim end an older, so it is kept for what is single by nature.
# impact          high where acting on the wrong value does harm: rivals then stay contested until
#                 the user settles them. The default is low.
# excludes        predicates that cannot hold of the same subject and object; works both ways.
# aliases         other predicates that mean this one. Plain inflections such as live_in need none.
# symmetric       it holds both ways round; `inverse` names the predicate that holds the other way.
# between_people  its object is a person, so "me" there means the user. A two-way relation is, by default.
# sensitive       hidden from other roles unless they have consent for the life area.
# half_life_days  how fast a low-impact fact's weight fades; 30 by default.

predicates:
  # Identity
  name: {cardinality: one, half_life_days: 3650, aliases: [has_name, full_name, is_named, is_called], description: The name that the subject goes by.}
  nickname: {half_life_days: 3650, aliases: [has_nickname]}
  pronouns: {cardinality: one, half_life_days: 3650}
  born_on: {cardinality: fixed, half_life_days: 36500, aliases: [date_of_birth, birth_date, birthdate, was_born_on], description: Date of birth.}
  born_in: {cardinality: fixed, half_life_days: 36500, aliases: [place_of_birth, birthplace, birth_place], description: Place of birth.}
  died_on: {cardinality: fixed, impact: high, aliases: [date_of_death]}
  citizen_of: {half_life_days: 3650, aliases: [citizenship]}
  speaks: {life_area: learning, half_life_days: 3650, aliases: [speaks_language]}
  has_email: {half_life_days: 730, aliases: [email, email_address]}
  has_phone: {half_life_days: 730, aliases: [phone, phone_number]}
  time_zone: {cardinality: one, half_life_days: 365, aliases: [timezone]}
  note: {half_life_days: 365, description: Free text about the subject.}

  # Home and whereabouts
  lives_in: {cardinality: one, life_area: home, half_life_days: 730, aliases: [resides_in, moved_to, relocated_to, resident_of], description: The town or city of the main home.}
  home_address: {cardinality: one, impact: high, sensitive: true, life_area: home, aliases: [lives_at, resides_at]}
  lives_with: {life_area: home, half_life_days: 365, symmetric: true}
  grew_up_in: {life_area: home, half_life_days: 36500}
  has_pet: {life_area: home, half_life_days: 730, aliases: [pet, owns_pet]}
  owns: {life_area: home, half_life_days: 365}
  drives: {life_area: home, half_life_days: 365}
  currently_in: {cardinality: one, half_life_days: 1, description: Where the subject is for the moment.}
  visited: {life_area: leisure, half_life_days: 365}
  plans_to_visit: {life_area: leisure, half_life_days: 90}

  # Work
  works_at: {cardinality: one, impact: high, life_area: work, aliases: [works_for, employer, has_employer, employed_by, employed_at, employee_of], description: The main employer.}
  job_title: {cardinality: one, life_area: work, half_life_days: 365, aliases: [has_job_title, works_as]}
  employment_status: {cardinality: one, impact: high, life_area: work}
  reports_to: {cardinality: one, life_area: work, half_life_days: 365, inverse: manager_of, aliases: [has_manager]}
  manager_of: {life_area: work, half_life_days: 365}
  manages: {life_area: work, half_life_days: 365, description: "A team, a project or a person, so it has no inverse."}
  works_on: {life_area: work, half_life_days: 60}
  works_with: {life_area: work, half_life_days: 180, symmetric: true, aliases: [colleague_of, coworker_of]}
  freelances_for: {life_area: work, half_life_days: 180}
  founded: {life_area: work, half_life_days: 36500}
  applied_to: {life_area: work}

  # Projects, tasks and goals
  status: {cardinality: one, aliases: [has_status], description: "Of a project, task or goal: active, paused, done and so on."}
  due_on: {cardinality: one, half_life_days: 365, aliases: [due_date, deadline]}
  priority: {cardinality: one}
  assigned_to: {between_people: true}
  depends_on: {half_life_days: 180}
  blocked_by: {half_life_days: 14}
  committed_to: {half_life_days: 180, description: Something that the subject has promised to do.}
  follows_up: {half_life_days: 180, description: Something that the subject means to come back to.}
  promised_to: {half_life_days: 180, between_people: true, description: To whom a commitment was made.}
  decided: {half_life_days: 365, description: A decision that the subject has made.}

  # Relationships
  relationship_status: {cardinality: one, impact: high, life_area: relationships}
  married_to: {cardinality: one, impact: high, excludes: [divorced_from], life_area: relationships, symmetric: true, aliases: [spouse, spouse_of, has_spouse]}
  divorced_from: {impact: high, life_area: relationships, symmetric: true}
  partner_of: {impact: high, life_area: relationships, symmetric: true, aliases: [has_partner]}
  parent_of: {excludes: [child_of], life_area: relationships, half_life_days: 36500, inverse: child_of, aliases: [has_child]}
  child_of: {life_area: relationships, half_life_days: 36500, aliases: [has_parent]}
  sibling_of: {life_area: relationships, half_life_days: 36500, symmetric: true, aliases: [sibling, has_sibling]}
  relative_of: {life_area: relationships, half_life_days: 36500, symmetric: true}
  friend_of: {life_area: relationships, half_life_days: 730, symmetric: true, aliases: [friend, has_friend, friends_with]}
  knows: {life_area: relationships, half_life_days: 730, between_people: true}
  cares_for: {life_area: relationships, half_life_days: 180, between_people: true}
  member_of: {life_area: community, half_life_days: 365}
  volunteers_at: {life_area: community, half_life_days: 180}
  emergency_contact: {impact: high, life_area: relationships, between_people: true}

  # Tastes and pastimes
  likes: {excludes: [dislikes], half_life_days: 365}
  dislikes: {half_life_days: 365}
  prefers: {half_life_days: 365}
  interested_in: {half_life_days: 180}
  wants: {half_life_days: 90}
  has_hobby: {life_area: leisure, half_life_days: 180, aliases: [hobby]}
  plays: {life_area: leisure, half_life_days: 180}
  reading: {life_area: leisure}
  watching: {life_area: leisure}
  creates: {life_area: creativity, half_life_days: 180}
  has_habit: {half_life_days: 60}
  has_schedule_pattern: {cardinality: one, half_life_days: 180, description: When a habit recurs.}

  # Learning
  studies: {life_area: learning, half_life_days: 180}
  studies_at: {life_area: learning, half_life_days: 365}
  graduated_from: {life_area: learning, half_life_days: 36500}
  has_degree: {life_area: learning, half_life_days: 36500}
  has_skill: {life_area: learning, half_life_days: 730, aliases: [skilled_in]}
  learning: {life_area: learning, half_life_days: 90}

  # Health
  exercises: {life_area: health, description: A sport or kind of exercise that the subject does.}
  follows_diet: {life_area: health, half_life_days: 180, aliases: [diet]}
  allergic_to: {impact: high, sensitive: true, life_area: health, aliases: [allergy, has_allergy, has_allergy_to]}
  diagnosed_with: {impact: high, sensitive: true, life_area: health, aliases: [diagnosis, has_diagnosis]}
  takes_medication: {impact: high, sensitive: true, life_area: health, aliases: [medication, on_medication]}
  has_disability: {impact: high, sensitive: true, life_area: health}
  has_symptom: {sensitive: true, life_area: health, half_life_days: 7, aliases: [symptom]}
  treated_by: {sensitive: true, life_area: health, half_life_days: 365}
  blood_type: {cardinality: fixed, impact: high, sensitive: true, life_area: health, aliases: [has_blood_type, blood_group]}
  body_weight: {cardinality: one, sensitive: true, life_area: health, aliases: [weighs]}

  # Money
  salary: {cardinality: one, impact: high, sensitive: true, life_area: finance, aliases: [has_salary]}
  banks_with: {sensitive: true, life_area: finance, half_life_days: 730}
  owes: {impact: high, sensitive: true, life_area: finance, between_people: true}
  invests_in: {sensitive: true, life_area: finance, half_life_days: 365}
  saving_for: {life_area: finance, half_life_days: 180}
  subscribes_to: {life_area: finance, half_life_days: 180}

  # Private matters
  religion: {impact: high, sensitive: true, life_area: identity}
  political_view: {impact: high, sensitive: true, life_area: identity}
  ethnicity: {impact: high, sensitive: true, life_area: identity}
  sexual_orientation: {cardinality: one, impact: high, sensitive: true, life_area: identity}
  gender_identity: {cardinality: one, impact: high, sensitive: true, life_area: identity}
  immigration_status: {cardinality: one, impact: high, sensitive: true, life_area: identity}

  # Scenes, whose facts follow a clock of their own and so never go stale by the real one
  scene_place: {cardinality: one, half_life_days: 3650000}
  scene_owner: {cardinality: one, half_life_days: 3650000}
  scene_parent: {cardinality: one, half_life_days: 3650000}
  scene_kind: {cardinality: one, half_life_days: 3650000}
  scene_clock: {cardinality: one, half_life_days: 3650000}
  scene_way: {half_life_days: 3650000}
  scene_carries: {half_life_days: 3650000}
  scene_attribute: {half_life_days: 3650000}
  scene_public: {half_life_days: 3650000}
  scene_shown: {half_life_days: 3650000}
  scene_alias: {half_life_days: 3650000}

  # The links of the entity graph
  interacts_with: {life_area: relationships, between_people: true}
  primary_user_of: {half_life_days: 365}
  belongs_to: {half_life_days: 365, between_people: true}
  has_goal: {half_life_days: 180}
  part_of: {half_life_days: 365}
  derived_from: {half_life_days: 36500}
  supports: {half_life_days: 180}
  owned_by: {half_life_days: 365, between_people: true}
  focuses_on_hobby: {life_area: leisure, half_life_days: 180}
  part_of_routine: {half_life_days: 60}
  affects_life_area: {half_life_days: 365}
  current_emotion: {cardinality: one, half_life_days: 1}
  has_trait: {half_life_days: 730}
  relates: {life_area: relationships, half_life_days: 730}
  emotion_influences_goal: {half_life_days: 7}
  goal_affects_emotion: {half_life_days: 7}
  observed_at: {description: The place at which a sensor observation was made.}
  observed_on_device: {}
  about: {half_life_days: 365}
  located_in: {half_life_days: 365, description: "A room is in a house and in a town, so there may be several."}
  realises: {half_life_days: 180}
  references: {half_life_days: 365}
  learned_from: {life_area: learning, half_life_days: 730}
  available_to: {half_life_days: 365}
  evidenced_by: {half_life_days: 36500}
  same_as: {description: Two names for one thing. Such claims merge names and give no facts.}

# An undeclared predicate with one of these words, or pairs of words, is sensitive in that life area:
# has_diagnosis, annual_salary. So is an observation or an entity's field of such a name. Plurals count.
sensitive_words:
  health: [
    abortion, addicted, addiction, adhd, ailment, allergen, allergic, allergies, allergy, antidepressant, anxiety,
    asthma, autism, blood, blood_group, blood_pressure, blood_sugar, blood_type, bmi, body_fat, cancer, chemotherapy,
    cholesterol, chronic, contraception, contraceptive, dementia, depressed, depression, diabetes, diabetic, diagnose,
    diagnosed, diagnosis, dialysis, diastolic, disabilities, disability, disabled_by, disease, disorder, doctor, dosage,
    dose, drug, epilepsy, fertility, genetic, glucose, has_condition, hba1c, health, hiv, hiv_status, hospitalised,
    hospitalized, ill, illness, illnesses, immunisation, immunization, infection, injured, injuries, injury, insulin,
    intolerance, intolerant, lab_result, med, medical, medicated, medication, medicine, menstrual, menstruation,
    mental_condition, miscarriage, ovulation, pain, patient_of, physician, pill, pregnancy, pregnant, prescribed,
    prescription, psychiatric, psychiatrist, psychologist, rehab, self_harm, sick, sickness, suffered_from,
    suffering_from, suffers_from, suicidal, suicide, surgeries, surgery, symptom, syndrome, systolic, therapies,
    therapist, therapy, treated_for, treatment, tumor, tumour, vaccinated, vaccination, vaccine, weighed, weight]
  finance: [
    account_balance, account_number, alimony, bank, banking, bankrupt, bankruptcy, bonus, card_number, compensation,
    credit_card, credit_limit, credit_rating, credit_score, debit_card, debt, earned, earning, earns, hourly_rate, iban,
    iban_number, income, inheritance, investment, loan, mortgage, net_worth, overdraft, owed, pay_rate, paycheck,
    payslip, pension, routing_number, salaries, salary, savings, sort_code, tax, taxes, wage, wealth]
  identity: [
    api_key, arrested, asylum, biometric, caste, convicted, criminal, driver_license, drivers_licence, drivers_license,
    driving_licence, ethnic, ethnicity, faith, gender_identity, has_race, id_number, immigration, insurance_number,
    licence_number, license_number, national_id, national_insurance, passcode, passphrase, passport, password, pin_code,
    pin_number, political, racial, religion, religious, sex_life, sexual, sexuality, social_security, ssn, ssn_last,
    trade_union, transgender, union_member, union_membership, visa_status, voted_for, votes_for]
  home: [home_address, postal_address, street_address]

# Each type of entity, with the type that it is a kind of.
types:
  Person: null
  User: Person
  Organisation: null
  Agent: null
  Activity: null
  Project: Activity
  Task: Activity
  Habit: Activity
  Routine: Activity
  Hobby: Activity
  Goal: null
  LifeArea: null
  EmotionState: null
  PersonaTrait: null
  Relationship: null
  Place: null
  Device: null
  SensorObservation: null
  MemoryItem: null
  Skill: null
  PerceptualEvent: null
  WorldStateFact: null
