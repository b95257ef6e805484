# Written by python/tools/write_stubs.py from the table of operations.
from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from lifeworld import _answers, _native, _rows

# Times and paths are sent as text.
_Text: TypeAlias = str | date | PathLike[str]
_File: TypeAlias = str | PathLike[str] | Mapping[str, str]

class Accepted(TypedDict):
    correlationId: str

class Activity(TypedDict):
    subject: str
    activity: str
    start: str
    end: str | None
    place: str | None
    kind: ActivityKind
    all_day: bool

ActivityKind: TypeAlias = Literal["observed", "planned"]

class ActivityState(TypedDict):
    activity: str
    room: str
    posture: str
    goal_id: str | None
    since: str | None

class AddObservationsReply(TypedDict):
    results: list[Added]
    more: NotRequired[str]

class Added(TypedDict):
    entityName: str
    addedObservations: list[str]

class AdoptHistoryReply(TypedDict):
    world: str
    more: NotRequired[str]

class AmbiguousName(TypedDict):
    name: str
    entities: list[str]

class Answers(TypedDict):
    columns: list[RelationColumn]
    rows: list[dict[str, Any]]
    total: int
    why_not: Explanation | None
    warnings: list[str]
    profile: list[RuleCost]

class AreaMember(TypedDict):
    id: str
    title: str | None
    status: str | None
    schedule: str | None
    active_tasks: int
    last_activity_at: str | None

class AreaSignal(TypedDict):
    life_area: str
    kind: str
    outlook: str
    subject: str
    detail: str

Autonomy: TypeAlias = Literal["passive", "suggest", "act"]

class Backup(TypedDict):
    path: str
    bytes: int
    warnings: list[str]

class BatchReport(TypedDict):
    worlds: list[WorldOutcome]
    warnings: list[str]
    files_skipped: int
    snapshot: Snapshot | None

class Change(TypedDict):
    id: str
    recorded_at: str
    subject: str
    predicate: str | None
    field: str
    object: str | None
    old_value: str | None
    new_value: str | None
    valid_from: str | None
    valid_to: str | None
    cause: ChangeCause
    actor: str
    source: str
    event: str | None
    reason: str | None

ChangeCause: TypeAlias = Literal[
    "claim", "confirmation", "retraction", "upsert", "rules", "ontology", "policy", "trust"
]

class CheckRulesReply(TypedDict):
    problems: list[RuleProblem]
    more: NotRequired[str]

class Checkup(TypedDict):
    claims: int
    facts: int
    findings: list[Finding]
    repaired: list[Finding]
    dropped_tables: list[str]

class Conflict(TypedDict):
    id: str
    subject: str
    kind: ConflictKind
    high_impact: bool
    facts: list[Fact]
    suggestion: str

ConflictKind: TypeAlias = Literal["values", "denial", "exclusion", "rule"]

class ConsentRecord(TypedDict):
    role: str
    subject: str
    value: ConsentValue
    scope: ConsentScope
    only_for: str | None
    level: Autonomy | None
    expires_at: str | None
    expired: bool
    updated_at: str
    note: str | None
    warning: str | None

ConsentScope: TypeAlias = Literal["global", "per_context", "per_contact"]
ConsentValue: TypeAlias = Literal["granted", "denied", "limited", "pending", "revoked"]

class Consolidated(TypedDict):
    facts: int
    conflicts: int
    changed_tables: list[str]
    news: News
    snapshot: Snapshot | None

class Contradiction(TypedDict):
    stated: Statement
    believed: Statement

Cost: TypeAlias = float

class CreateEntitiesReply(TypedDict):
    entities: list[MemoryEntity]
    more: NotRequired[str]

class CreateRelationsReply(TypedDict):
    relations: list[Relation]
    more: NotRequired[str]

class CuriositySignal(TypedDict):
    signal_id: str
    kind: str
    target_ref: str
    topic_tags: list[str]
    novelty_score: float
    uncertainty_score: float
    user_relevance_score: float
    reason: str

class Decision(TypedDict):
    effect: Effect
    reasons: list[Reason2]
    drafts: list[Reason2]
    retry_at: str | None

class Deleted(TypedDict):
    success: bool
    message: str

Delta: TypeAlias = dict[str, Any]

class DetectDriftsReply(TypedDict):
    drifts: list[Drift]
    total: int
    more: NotRequired[str]

class Drift(TypedDict):
    subject: str
    activity: str
    aspect: str
    at: str
    before: str
    after: str
    before_value: float
    after_value: float
    confidence: float
    serious: bool
    until: str | None
    scope: str | None
    description: str
    evidence: DriftEvidence | None

DriftEvidence = TypedDict(
    "DriftEvidence",
    {
        "from": str,
        "to": str,
        "days_before": int,
        "days_after": int,
        "occurrences_before": int,
        "occurrences_after": int,
    },
)

class Edge(TypedDict):
    fact_id: str
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    confidence: float
    contested: bool

Effect: TypeAlias = Literal["allow", "allow_with_warning", "needs_consent", "block"]

class Entity(TypedDict):
    id: str
    type: str | None
    aliases: list[str]
    fields: dict[str, Any]
    created_at: str
    created_by_component: str
    last_updated_at: str
    last_updated_by_component: str
    provenance_score: float

class EntityRemoved(TypedDict):
    id: str
    retracted: int

class EntityState(TypedDict):
    entity: str
    current_value: str
    trend: str
    change_pct: float | None
    updated_at: str
    alert: bool
    measure: str | None
    caveat: str | None

class EntityUpserted(TypedDict):
    id: str
    type: str | None
    aliases: list[str]
    fields: dict[str, Any]
    created_at: str
    created_by_component: str
    last_updated_at: str
    last_updated_by_component: str
    provenance_score: float
    created: bool
    changed: bool
    warnings: list[str]

class Erased(TypedDict):
    names: list[str]
    claims: int
    entries: dict[str, int]
    reasons: int
    examples: list[str]
    mentions_kept: int
    snapshot_folders: list[str]
    backups: list[str]
    other_folders: dict[str, str]
    fingerprint: str
    dropped_tables: list[str]
    unreached: list[Unreached]

class ErasedWorlds(TypedDict):
    worlds: list[str]
    snapshot_folders: list[str]
    snapshots: int
    backups: list[str]
    unreached: list[Unreached]
    warnings: list[str]

class Erasure(TypedDict):
    names: list[str]
    claims: int
    entries: dict[str, int]
    reasons: int
    examples: list[str]
    mentions_kept: int
    snapshot_folders: list[str]
    backups: list[str]
    other_folders: dict[str, str]
    fingerprint: str

class Evidence(TypedDict):
    source: str
    event: str | None
    observed_at: str | None
    confidence: float
    confirmed: bool

class Explanation(TypedDict):
    holds: bool
    lines: list[ExplanationLine]
    tree: str

class ExplanationLine(TypedDict):
    depth: int
    kind: str
    text: str
    remark: str | None
    rule: str | None

class Fact(TypedDict):
    id: str
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    confidence: float
    status: Status
    contested: bool
    negated: bool
    weight: float
    last_updated_at: str | None
    claims: int
    evidence: list[Evidence]

class FactDifference(TypedDict):
    world: str
    subject: str
    predicate: str
    object: str
    negated: bool
    valid_from: str | None
    before: FactState | None
    after: FactState | None

class FactExplanation(TypedDict):
    summary: str
    fact: Fact
    rivals: list[Rival]
    tally: list[Vote]
    claims: list[TracedClaim]
    events: list[TracedEvent]
    hypotheses: list[Hypothesis]
    changes: list[Change]

class FactOutcome(TypedDict):
    fact: str
    id: str | None
    status: OutcomeStatus
    already_known: bool
    ended: list[str]
    rivals: NotRequired[list[str]]
    next: list[NextStep]

class FactState(TypedDict):
    standing: str
    valid_to: str | None
    confidence: float
    contested: bool

class FindSimilarDaysReply(TypedDict):
    similar: list[Similar]
    more: NotRequired[str]

class FindSimilarProjectsReply(TypedDict):
    similar: list[Similar]
    more: NotRequired[str]

class FindSimilarReply(TypedDict):
    similar: list[Similar]
    more: NotRequired[str]

class Finding(TypedDict):
    check: str
    problem: str
    remedy: str

class Forgotten(TypedDict):
    erased: list[str]
    kept: list[str]
    next: list[str]

class Found(TypedDict):
    results: list[Recalled]

class GetActivitiesReply(TypedDict):
    activities: list[Activity]
    total: int
    more: NotRequired[str]

class GetChangesReply(TypedDict):
    changes: list[Change]
    more: NotRequired[str]

class GetConflictingFactsReply(TypedDict):
    conflicts: list[Conflict]
    total: int
    more: NotRequired[str]

class GetConsentsReply(TypedDict):
    consents: list[ConsentRecord]
    more: NotRequired[str]

class GetCuriositySignalsReply(TypedDict):
    signals: list[CuriositySignal]
    total: int
    more: NotRequired[str]

class GetEntitiesReply(TypedDict):
    entities: list[Entity]
    total: int
    more: NotRequired[str]

class GetFactsReply(TypedDict):
    facts: list[Fact]
    total: int
    more: NotRequired[str]

class GetHypothesesReply(TypedDict):
    hypotheses: list[Hypothesis]
    total: int
    more: NotRequired[str]

class GetLifeAreaOverviewReply(TypedDict):
    life_areas: list[LifeArea]
    more: NotRequired[str]

class GetOpenLoopsReply(TypedDict):
    open_loops: list[OpenLoop]
    total: int
    more: NotRequired[str]

class GetPreferenceTrendsReply(TypedDict):
    trends: list[PreferenceTrend]
    total: int
    more: NotRequired[str]

class GetRelationsReply(TypedDict):
    relations: list[RelationInfo]
    total: int
    more: NotRequired[str]

class GetRoutinesForPersonReply(TypedDict):
    routines: list[Routine]
    total: int
    more: NotRequired[str]

class GetRuleFilesReply(TypedDict):
    files: list[RuleSource]
    more: NotRequired[str]

class GetSettingsReply(TypedDict):
    settings: list[Setting]
    more: NotRequired[str]

class GetSourcesReply(TypedDict):
    sources: list[Source]
    total: int
    more: NotRequired[str]

class GetStatesReply(TypedDict):
    states: list[EntityState]
    total: int
    more: NotRequired[str]

class GetTasksReply(TypedDict):
    tasks: list[Task]
    total: int
    more: NotRequired[str]

class GetWithheldReply(TypedDict):
    withheld: list[Withheld]
    more: NotRequired[str]

class GoalStatus(TypedDict):
    id: str
    violated: bool
    severity: Severity2
    actual: Any
    expected: Any
    unknown: bool
    reasons: list[str]
    nearest_path: str | None
    description: str | None

class Goals(TypedDict):
    goals: list[GoalStatus]
    warnings: list[str]

class Graph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]

class Handoff(TypedDict):
    agent_id: str | None
    skill_hint: str | None
    goal: GoalStatus
    domain: Any
    reasons: list[Reason]
    applicable: list[str]

class Hypothesis(TypedDict):
    id: str
    description: str
    status: HypothesisStatus
    confidence: float
    affected_entities: list[str]
    life_area: str | None
    opened_at: str | None
    statements: list[Statement]
    conflicts: list[str]
    basis: list[str]
    evidence: list[HypothesisEvidence]
    clarification_goal: str | None
    settled: list[Statement]
    proposed_by: str | None
    contradicts: list[Statement]

class HypothesisChange(TypedDict):
    id: str
    description: str
    life_area: str | None
    before: HypothesisStatus | None
    after: HypothesisStatus | None
    confidence: float

class HypothesisEvidence(TypedDict):
    evidence: str
    at: str | None
    confidence: float

HypothesisStatus: TypeAlias = Literal["open", "needs_user_confirmation", "confirmed", "rejected"]

class Inconsistency(TypedDict):
    kind: str
    subject: str
    predicate: str | None
    detail: str
    suggestion: str
    facts: list[str]
    hypothesis: str | None

class Ingested(TypedDict):
    added: int
    duplicates: int
    revised: int
    retracted: int
    cancelled: int
    skipped: list[SkippedRow]
    warnings: list[str]

class Initialised(TypedDict):
    timezone: str
    predicates: int
    warnings: list[str]

class Insights(TypedDict):
    text: str
    states: list[EntityState]
    drifts: list[Drift]

class InstalledRules(TypedDict):
    changed: list[str]
    installed: list[str]

class Intent(TypedDict):
    type: IntentType
    actorId: str
    targetIds: list[str]
    content: str
    modifiers: NotRequired[Modifiers | None]
    verb: NotRequired[str | None]

IntentType: TypeAlias = Literal["action", "dialogue", "monologue", "thought"]

class LifeArea(TypedDict):
    life_area: str
    facts: int
    stale_facts: int
    withheld: int
    last_activity_at: str | None
    projects: list[AreaMember]
    habits: list[AreaMember]
    goals: list[AreaMember]
    measures: list[AreaMember]
    recent_facts: list[Fact]
    signals: list[AreaSignal]

Lifecycle: TypeAlias = Literal["any", "awake", "sleep"]
Limit: TypeAlias = Literal["time", "nodes", "memory", "values"]

class ListSnapshotsReply(TypedDict):
    snapshots: list[Snapshot]
    more: NotRequired[str]

class MemoryEntity(TypedDict):
    name: str
    entityType: str
    observations: list[str]

class MemoryGraph(TypedDict):
    entities: list[MemoryEntity]
    relations: list[Relation]

Modifiers: TypeAlias = list[str] | dict[str, Any]

class Narration(TypedDict):
    text: str
    model: str
    contradictions: list[Contradiction]
    context: Any

class News(TypedDict):
    claims_added: int
    claims_retracted: int
    changes: list[Change]
    gone_stale: int
    hypotheses: list[HypothesisChange]
    signals_raised: list[AreaSignal]
    signals_cleared: list[AreaSignal]

class NextStep(TypedDict):
    tool: str | None
    advice: str

class Node(TypedDict):
    id: str
    type: str | None
    distance: int
    fields: dict[str, Any]

class ObserveReply(TypedDict):
    observations: list[Observed]
    more: NotRequired[str]

class Observed(TypedDict):
    entity: str
    value: str
    observation_type: str
    timestamp: str

class OpenLoop(TypedDict):
    kind: str
    id: str
    owner: str | None
    description: str
    due: str | None
    urgency: str
    updated_at: str | None

OutcomeStatus: TypeAlias = Literal[
    "current", "past", "upcoming", "contested", "not_believed", "hidden"
]

class Perceived(TypedDict):
    added: int
    duplicates: int
    revised: int
    retracted: int
    cancelled: int
    skipped: list[SkippedRow]
    warnings: list[str]
    events: list[str]
    entities_created: list[str]
    entities_updated: list[str]
    ambiguous: list[AmbiguousName]
    changes: list[Change]
    conflicts: list[Conflict]
    hypotheses: list[HypothesisChange]

class Plan(TypedDict):
    cost: Cost | None
    steps: list[Step]
    optimal: bool
    stopped_by: Limit | None
    met: list[str]
    unmet: list[Unmet]
    warnings: list[str]
    expanded: int

class Policy(TypedDict):
    rules: list[PolicyRule]
    profiles: list[ValueProfile]

class PolicyAction(TypedDict):
    effect: NotRequired[Effect | None]
    message: NotRequired[str | None]
    tags: NotRequired[list[str]]
    consent: NotRequired[str | None]
    max: NotRequired[int | None]
    per: NotRequired[str | None]

class PolicyCondition(TypedDict):
    role: NotRequired[list[str]]
    life_area: NotRequired[list[str]]
    predicate: NotRequired[list[str]]
    entity: NotRequired[list[str]]
    tag: NotRequired[list[str]]
    contact: NotRequired[list[str]]
    context: NotRequired[list[str]]
    hours: NotRequired[list[str]]
    above: NotRequired[dict[str, float]]
    below: NotRequired[dict[str, float]]
    trait_above: NotRequired[dict[str, float]]
    trait_below: NotRequired[dict[str, float]]

class PolicyRule(TypedDict):
    id: str
    rule_type: RuleType
    scope: PolicyScope
    target: str | None
    condition: PolicyCondition
    action: PolicyAction
    status: RuleStatus
    source: PolicySource
    expires_at: str | None

PolicyScope: TypeAlias = Literal["goal", "plan", "skill", "message", "system"]

class PolicySet(TypedDict):
    changed: list[str]
    unchanged: list[str]

PolicySource: TypeAlias = Literal["human", "self_reflection", "system_default"]

class PreferenceTrend(TypedDict):
    subject: str
    predicate: str
    object: str
    trend: str
    at: str | None
    mentions: int
    earlier_mentions: int

class Preview(TypedDict):
    rows: list[PreviewRow]
    total: int
    skipped: list[SkippedRow]
    bad_rows: int
    warnings: list[str]

class PreviewRow(TypedDict):
    file: str
    line: int
    kind: str
    fields: dict[str, Any]

class ProactiveOutcome(TypedDict):
    sent: bool
    user_id: str
    goal_id: str | None
    content: str
    metadata: dict[str, Any]
    decision: Decision

class PromptContext(TypedDict):
    request_id: str | None
    text: str
    facts: list[str]
    left_out: int

class ProposedClaims(TypedDict):
    source: str
    hypotheses: list[Hypothesis]
    known: list[Statement]
    hidden: int
    discarded: list[str]

class PruneHistoryReply(TypedDict):
    pruned: list[int]
    more: NotRequired[str]

class Readmitted(TypedDict):
    world: bool
    rows: int

class Reason(TypedDict):
    kind: ReasonKind
    action: str | None
    message: str
    question: str | None

class Reason2(TypedDict):
    rule: str
    effect: Effect
    message: str

ReasonKind: TypeAlias = Literal[
    "contested", "hidden", "missing", "condition", "policy", "conflict", "budget", "withheld"
]

class Recalled(TypedDict):
    kind: RecalledKind
    id: str
    text: str
    time: str | None
    until: NotRequired[str | None]
    disputed: bool
    ended: bool
    status: NotRequired[Status | None]
    people: NotRequired[list[str]]
    source: NotRequired[str | None]
    evidence: NotRequired[str | None]
    reason: str
    score: float

RecalledKind: TypeAlias = Literal[
    "fact", "note", "commitment", "event", "routine", "entity", "turn"
]
Relation = TypedDict("Relation", {"from": str, "to": str, "relationType": str})

class RelationColumn(TypedDict):
    name: str
    type: str

class RelationInfo(TypedDict):
    name: str
    columns: list[RelationColumn]
    doc: str
    file: str
    line: int
    stock: bool
    output: bool

class Remembered(TypedDict):
    text_id: str | None
    outcomes: list[FactOutcome]

class Restored(TypedDict):
    world: str
    snapshot: int
    snapshot_at: str
    claims: int
    entries: int
    role: str | None

class ResumeErasureReply(TypedDict):
    unreached: list[Unreached]
    more: NotRequired[str]

class Retracted(TypedDict):
    retracted: int
    ended: int

class Rival(TypedDict):
    statement: Statement
    result: str
    rule: str
    rule_file: str
    since: str | None

class Routine(TypedDict):
    routine_id: str
    subject: str
    activity: str
    schedule: str
    stability: float
    status: str
    per_week: float
    occurrences: int
    first_seen: str
    last_seen: str
    place: str | None
    life_areas: list[str]
    part_of: list[str]
    timeline: list[RoutinePhase]

RoutinePhase = TypedDict(
    "RoutinePhase", {"from": str, "to": str, "schedule": str | None, "occurrences": int}
)

class RowDifference(TypedDict):
    table: str
    world: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None

class RuleCost(TypedDict):
    rule: str
    relation: str
    seconds: float
    tuples: int
    added: int

class RuleDifference(TypedDict):
    at: str | None
    kind: str
    name: str
    come: int
    go: int
    change: int
    worlds: int
    examples: list[RuleExample]

RuleEffect: TypeAlias = Literal["goes", "comes", "changes"]

class RuleExample(TypedDict):
    world: str
    effect: RuleEffect
    text: str
    reason: str

class RuleProblem(TypedDict):
    severity: Severity
    code: str
    message: str
    file: str
    line: int
    column: int
    hint: str | None
    rendered: str

class RuleSource(TypedDict):
    name: str
    text: str

RuleStatus: TypeAlias = Literal["draft", "active", "disabled", "deprecated"]
RuleType: TypeAlias = Literal["classifier", "hard_rule", "consent_gate", "rate_limit", "veto"]

class RulesDiff(TypedDict):
    differences: list[RuleDifference]
    worlds: int
    worlds_changed: int
    dates: list[str]
    warnings: list[str]

class RunConsistencyCheckReply(TypedDict):
    inconsistencies: list[Inconsistency]
    total: int
    more: NotRequired[str]

class Scene(TypedDict):
    clock: str
    name: str | None
    description: str | None
    viewerId: str | None
    attributes: list[SceneAttribute]
    locations: list[SceneLocation]
    entities: list[SceneEntity]
    memories: list[SceneMemory]

class SceneAttribute(TypedDict):
    name: str
    value: str
    public: bool
    allowedEntities: list[str]

class SceneEntity(TypedDict):
    id: str
    label: str
    isAgent: bool
    locationId: str | None
    ownerId: str | None
    attributes: list[SceneAttribute]
    aliases: dict[str, str]

class SceneExit(TypedDict):
    id: str
    targetId: str
    attributes: list[SceneAttribute]

class SceneLocation(TypedDict):
    id: str
    label: str
    parentId: str | None
    attributes: list[SceneAttribute]
    exits: list[SceneExit]

class SceneMemory(TypedDict):
    at: str | None
    type: IntentType | None
    actorId: str
    actor: str
    content: str

class Setting(TypedDict):
    name: str
    value: float
    default: float
    least: float
    most: float
    per: str | None
    overrides: dict[str, float]
    description: str

Severity: TypeAlias = Literal["error", "warning"]
Severity2: TypeAlias = Literal["low", "medium", "high", "critical"]

class Similar(TypedDict):
    id: str
    score: float
    shared: list[str]
    entities: list[str]
    status: str | None

SimilarKind: TypeAlias = Literal["day", "project", "person", "hobby", "routine"]

class SimulatedConflict(TypedDict):
    before: Conflict | None
    after: Conflict | None

class SimulatedGoalStatus(TypedDict):
    before: GoalStatus | None
    after: GoalStatus | None

class SimulatedPlan(TypedDict):
    before: Plan | None
    after: Plan | None

class Simulation(TypedDict):
    facts: list[FactDifference]
    conflicts: list[SimulatedConflict]
    goals: list[SimulatedGoalStatus]
    plan: SimulatedPlan | None
    warnings: list[str]

class SkippedRow(TypedDict):
    file: str
    line: int
    reason: str

class Snapshot(TypedDict):
    folder: str
    number: int
    snapshot_at: str
    worlds: int
    pruned: bool
    tables: dict[str, int]

class SnapshotDiff(TypedDict):
    facts: list[FactDifference]
    rows: list[RowDifference]

class Source(TypedDict):
    source: str
    trust: float
    origin: str
    claims: int
    agreed: int

class Statement(TypedDict):
    subject: str
    predicate: str
    object: str
    negated: bool

Status: TypeAlias = Literal["current", "past", "upcoming", "superseded", "hypothesis", "retracted"]

class Status2(TypedDict):
    state: Any
    goals: list[GoalStatus]
    requests: list[Any]
    queued: int
    schedule: dict[str, str]
    budget_seconds: float

class Step(TypedDict):
    action: str
    args: list[Any]
    cost: Cost
    tier: Tier
    goal: str | None
    needs_consent: bool
    policy: str | None
    handoff: Handoff | None

class SuggestRelatedHobbiesOrRoutinesReply(TypedDict):
    suggestions: list[Suggestion]
    more: NotRequired[str]

class Suggestion(TypedDict):
    id: str
    kind: SimilarKind
    score: float
    because_of: str
    shared: list[str]

class Surveyed(TypedDict):
    columns: list[RelationColumn]
    rows: list[dict[str, Any]]
    total: int
    why_not: Explanation | None
    warnings: list[str]
    profile: list[RuleCost]
    failed: list[WorldOutcome]

class Task(TypedDict):
    id: str
    description: str
    status: str
    due: bool
    next_run: str | None
    goal_id: str | None
    skill: str | None
    payload: Any
    priority: int
    cost: float
    lifecycle: Lifecycle
    deadline: str | None
    every_seconds: int | None
    timeout_seconds: int | None
    life_area: str | None
    registered_by: str
    last_outcome: TaskOutcome | None
    last_note: str | None
    last_reported_at: str | None

TaskOutcome: TypeAlias = Literal["completed", "failed", "skipped", "throttled", "cancelled"]
Tier: TypeAlias = Literal["tier_0", "tier_1", "tier_2"]

class TracedClaim(TypedDict):
    id: str
    statement: Statement
    valid_from: str | None
    valid_to: str | None
    observed_at: str | None
    recorded_at: str
    confidence: float
    source: str
    role: str | None
    confirmed: bool
    event: str | None
    flags: list[str]
    retracted_at: str | None
    retraction_reason: str | None

class TracedEvent(TypedDict):
    percept_id: str
    percept_type: str
    timestamp: str
    source_component: str
    summary_text: str
    memories: list[TracedMemory]
    raw_observation_ids: list[str]
    details: dict[str, Any]

class TracedMemory(TypedDict):
    memory_id: str
    type: str | None
    summary_text: str

class TurnNoted(TypedDict):
    event: str | None
    observed: list[Observed]
    distressed: bool
    commitments: list[OpenLoop]
    violated_goals: list[GoalStatus]

class Unmet(TypedDict):
    goal: str
    severity: Severity2
    reasons: list[Reason]

class Unreached(TypedDict):
    path: str
    reason: str

class Validator(TypedDict):
    name: str
    rules: str

class ValueProfile(TypedDict):
    id: str
    profile_type: str
    traits: dict[str, float]
    is_active: bool

class Verdict(TypedDict):
    isValid: bool
    reason: str
    deltas: list[Delta]
    refusals: list[str]
    objections: list[str]
    needsConfirmation: bool
    clock: str
    event: str | None
    witnesses: list[str]
    performed: Intent | None
    noise: list[str]
    proposedValidators: list[Validator]
    warnings: list[str]

class Vote(TypedDict):
    statement: Statement
    source: str
    observed_at: str | None
    confidence: float
    confirmed: bool
    trust: float
    weight: float

class Withheld(TypedDict):
    life_area: str
    claims: int
    entries: int

class WorldOutcome(TypedDict):
    world: str
    ok: bool
    added: int
    duplicates: int
    revised: int
    retracted: int
    cancelled: int
    skipped: list[SkippedRow]
    erased: int
    quiet: bool
    facts: int
    conflicts: int
    warnings: list[str]
    error: str | None

class Operations:
    def _call(self, name: str, request: object, sources: Sequence[object]) -> _native.Reply: ...
    def remember(
        self,
        text: _Text | None = None,
        *,
        facts: Sequence[Mapping[str, Any]] | None = None,
        user_id: _Text | None = None,
    ) -> Remembered:
        """Keep what the user said (`text`), facts drawn from it, or best both. Use people's names,
        and I for the user. Dates may be 2022, 2022-03, 2022-03-15, yesterday or 3 days ago. A
        newer lives_in or works_at ends the older; say that anything else has stopped with
        `negated`. For a one-off, such as visited, give `valid_to` too. Read each outcome: it
        says whether the fact is current, past or contested, and what to do next. Everyday
        predicates: name, born_on, lives_in, works_at, job_title, works_on, studies_at, speaks,
        married_to, partner_of, parent_of, child_of, sibling_of, friend_of, has_pet, likes,
        dislikes, prefers, wants, interested_in, has_hobby, plays, owns, visited,
        plans_to_visit, follows_diet, allergic_to, diagnosed_with, takes_medication, and note
        for free text. Others are allowed.

        Args:
            text: What was said, as it was said. It is the evidence for `facts`.
            user_id: Who said it. "I" and "me" in `facts` then mean them.
        """
    def recall(
        self,
        query: _Text,
        *,
        limit: int | None = None,
        offset: int | None = None,
        user_id: _Text | None = None,
        time_range: Mapping[str, Any] | None = None,
    ) -> Found:
        """Search memory with a question or a few words: present and past facts, notes, events,
        what was said, routines and commitments, the best first, each with its date and the
        reason that it was found. The query may name dates, such as last week or in March 2024.

        Args:
            query: A question, or a few words.
            limit: How many results; 10 by default, and 200 at most.
            offset: How many of the best to skip.
            user_id: Who "I" and "my" mean.
        """
    def forget(
        self,
        id: _Text | None = None,
        *,
        subject: _Text | None = None,
        predicate: _Text | None = None,
        object: _Text | None = None,
        user_id: _Text | None = None,
    ) -> Forgotten:
        """Erase something for good, by its id or by subject, predicate and object: when the user
        asks, or when you got it wrong. The words that gave a fact go with it. What others
        recorded is erased only if the user agrees. If a fact has merely changed, use remember.

        Args:
            id: An id that `recall` or `remember` gave.
            user_id: Who "I" and "me" mean.
        """
    def confirm(
        self,
        subject: _Text,
        predicate: _Text,
        object: _Text,
        *,
        valid_from: _Text | None = None,
        valid_to: _Text | None = None,
        negated: bool | None = None,
        user_id: _Text | None = None,
    ) -> FactOutcome:
        """Settle a contested fact with the user's word, which overrules other sources. The user is
        asked directly, unless the owner has let you confirm.

        Args:
            valid_from: When it became true. By default, as it was last remembered.
            valid_to: When it stopped being true.
            negated: The user says that it is not so.
            user_id: Who "I" and "me" mean.
        """
    def assert_fact(
        self,
        subject: _Text,
        predicate: _Text,
        object: _Text,
        *,
        valid_from: _Text | None = None,
        valid_to: _Text | None = None,
        observed_at: _Text | None = None,
        confidence: float | None = None,
        source: _Text | None = None,
        negated: bool | None = None,
        confirmed: bool | None = None,
        event: _Text | None = None,
        flags: Sequence[_Text] | None = None,
    ) -> Ingested:
        """Record one claim, such as Maren lives_in Ghent. Nothing is overwritten: rules weigh it
        against the other claims. A time is a year, a month, a date or RFC 3339.

        Args:
            valid_from: When it became true. Otherwise when it was observed or, if it has an
                end, since always.
            valid_to: When it stopped being true.
            observed_at: When the source said it. Now, by default.
            confidence: From 0 to 1, which is the default.
            source: Who said it. For any role but the owner, that role by default.
            negated: The statement is denied.
            confirmed: The user said so explicitly. Only the owner may set this.
            event: The id of the event that is its evidence.
            flags: Value-safety flags, such as `is_sensitive_domain`.
        """
    def retract_fact(
        self,
        subject: _Text | None = None,
        predicate: _Text | None = None,
        object: _Text | None = None,
        *,
        event: _Text | None = None,
        negated: bool | None = None,
        from_: _Text | None = None,
        reason: _Text | None = None,
    ) -> Retracted:
        """Mark a statement's claims, or an event's, as wrong. With `from`, the statement was right
        and ended then.

        Args:
            event: Every claim whose evidence is this event.
            negated: The claims that deny the statement, instead of those that affirm it.
            from_: The claims were right, and the statement stopped being true at this time.
        """
    def ingest_perceptual_event(
        self,
        percept_id: _Text,
        timestamp: _Text,
        *,
        source_component: _Text | None = None,
        percept_type: _Text | None = None,
        summary_text: _Text | None = None,
        actors: Sequence[_Text] | None = None,
        topic_tags: Sequence[_Text] | None = None,
        location_ref: _Text | None = None,
        time_window: Mapping[str, Any] | None = None,
        confidence_score: float | None = None,
        claims: Sequence[Mapping[str, Any]] | None = None,
        entities: Sequence[Mapping[str, Any]] | None = None,
        memories: Sequence[Mapping[str, Any]] | None = None,
        raw_observation_ids: Sequence[_Text] | None = None,
        sensitive: bool | None = None,
        life_area: _Text | None = None,
    ) -> Perceived:
        """Record something that was perceived, with the claims and entities that it is evidence
        for. Returns the changed beliefs, conflicts and hypotheses.

        Args:
            percept_id: Sending the same event again adds nothing.
            timestamp: When it happened.
        """
    def get_facts(
        self,
        *,
        subject_id: _Text | None = None,
        predicate_filter: _Text | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        min_confidence: float | None = None,
        min_weight: float | None = None,
        history: bool | None = None,
        limit: int | None = None,
        offset: int | None = None,
        time_range: Mapping[str, Any] | None = None,
    ) -> GetFactsReply:
        """What is believed, now or at another time, with confidence, status and evidence.

        Args:
            subject_id: Only facts about this subject, by any of its names.
            at: What was true then, instead of now.
            known_at: Answer from only what had been recorded by then.
            min_weight: Only facts whose weight has not faded below this.
            history: Add everything else: past, upcoming, denied, superseded, doubted and
                retracted statements. With `from` or `to`, only those in that range.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_conflicting_facts(
        self,
        *,
        subject_id: _Text | None = None,
        predicate: _Text | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetConflictingFactsReply:
        """Sets of facts that cannot all be true, and how to settle each.

        Args:
            predicate: Only conflicts in which a statement has this predicate.
            at: What was in dispute then, instead of now.
            known_at: Answer from only what had been recorded by then.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_sources(
        self, *, limit: int | None = None, offset: int | None = None
    ) -> GetSourcesReply:
        """How far each source of claims is trusted, and whether that was stated or learnt.

        Args:
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_fact_explanation(
        self,
        subject: _Text | None = None,
        predicate: _Text | None = None,
        object: _Text | None = None,
        *,
        fact_id: _Text | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        offset: int | None = None,
    ) -> FactExplanation:
        """Why a fact is believed or not: its claims, events, memories and raw observations, and
        the rivals that it met. Give its id, or its subject, predicate and object.

        Args:
            at: How the statement stood then, instead of now.
            known_at: Answer from only what had been recorded by then.
            offset: How many items to skip.
        """
    def get_changes(
        self,
        *,
        subject_id: _Text | None = None,
        predicate: _Text | None = None,
        since: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetChangesReply:
        """The audit log: how beliefs and entities changed, when and by whom. The latest 100,
        unless `limit` says otherwise.

        Args:
            subject_id: Only about this subject, by any of its names.
            since: Only what was recorded at this time or later.
            limit: Only so many, the latest.
            offset: How many items to skip.
        """
    def upsert_entity(
        self,
        id: _Text,
        *,
        type: _Text | None = None,
        aliases: Sequence[_Text] | None = None,
        remove_aliases: Sequence[_Text] | None = None,
        fields: Mapping[str, Any] | None = None,
        source: _Text | None = None,
        event: _Text | None = None,
        sensitive: bool | None = None,
        life_area: _Text | None = None,
    ) -> EntityUpserted:
        """Create or update a person, project, place or other entity: its type, aliases and fields.

        Args:
            id: A new id, or the id or an alias of an entity that exists.
            aliases: Further names. Claims that use one are about this entity, unless another
                has it too.
            fields: A null clears the field.
            source: The component that says so. The role, by default.
            event: The id of the event that is its evidence.
            sensitive: Hides this update from roles that have no consent for `life_area`.
        """
    def upsert_relation(
        self,
        subject: _Text,
        predicate: _Text,
        object: _Text,
        *,
        valid_from: _Text | None = None,
        valid_to: _Text | None = None,
        observed_at: _Text | None = None,
        confidence: float | None = None,
        source: _Text | None = None,
        negated: bool | None = None,
        confirmed: bool | None = None,
        event: _Text | None = None,
        flags: Sequence[_Text] | None = None,
    ) -> Ingested:
        """Relate two entities, unless the same source has already. Either may be declared later.

        Args:
            valid_from: When it became true. Otherwise when it was observed or, if it has an
                end, since always.
            valid_to: When it stopped being true.
            observed_at: When the source said it. Now, by default.
            confidence: From 0 to 1, which is the default.
            source: Who said it. For any role but the owner, that role by default.
            negated: The statement is denied.
            confirmed: The user said so explicitly. Only the owner may set this.
            event: The id of the event that is its evidence.
            flags: Value-safety flags, such as `is_sensitive_domain`.
        """
    def remove_entity(self, id: _Text) -> EntityRemoved:
        """Take an entity out of the graph, and retract every claim that mentions it.

        Args:
            id: An entity's id or alias.
        """
    def get_entity(self, id: _Text) -> Entity:
        """One entity, with its fields and provenance.

        Args:
            id: An entity's id or alias.
        """
    def get_entities(
        self,
        *,
        type: _Text | None = None,
        search: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetEntitiesReply:
        """The entities of a type, or those that have some text in them.

        Args:
            type: Only those of this type, or of a kind of it.
            search: Only those with this text in their id, type, aliases or fields, in any case.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_neighbourhood(
        self,
        *,
        seeds: Sequence[_Text] | None = None,
        radius: int | None = None,
        predicates: Sequence[_Text] | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        time_range: Mapping[str, Any] | None = None,
        offset: int | None = None,
    ) -> Graph:
        """The nodes and edges around some entities, within a radius, and narrowed by relation and
        time.

        Args:
            seeds: The names to start from.
            radius: How many edges to follow, in either direction. 1 by default.
            predicates: Only edges with these predicates.
            at: The edges that were true then, instead of now.
            known_at: Answer from only what had been recorded by then.
            offset: How many items to skip.
        """
    def get_egonet(self, person_id: _Text, *, offset: int | None = None) -> Graph:
        """A person's contacts, the ties among them, and the activities and goals that they share.

        Args:
            person_id: An entity's id or alias.
            offset: How many items to skip.
        """
    def get_life_area_overview(
        self,
        *,
        life_area: _Text | None = None,
        recent: int | None = None,
        offset: int | None = None,
    ) -> GetLifeAreaOverviewReply:
        """For each area of the user's life: projects, habits, goals, recent facts, and signals of
        risk and opportunity.

        Args:
            life_area: Only this one, even if nothing is known of it.
            recent: How many recent facts to list for each; 5 by default.
            offset: How many items to skip.
        """
    def open_hypothesis(
        self,
        description: _Text,
        *,
        hypothesis_id: _Text | None = None,
        affected_entities: Sequence[_Text] | None = None,
        initial_evidence: Sequence[_Text] | None = None,
        statements: Sequence[Mapping[str, Any]] | None = None,
        life_area: _Text | None = None,
        sensitive: bool | None = None,
    ) -> Hypothesis:
        """Start to track something that may be true, such as that the user is changing jobs.

        Args:
            hypothesis_id: Made from the description, by default.
            initial_evidence: The ids of the events that it is opened on.
            statements: What is true if it is.
            sensitive: Hides it from roles that have no consent for the life area.
        """
    def update_hypothesis(
        self,
        hypothesis_id: _Text,
        *,
        new_evidence: Sequence[_Text] | None = None,
        against: bool | None = None,
        confidence_delta: float | None = None,
        status: Literal["open", "needs_user_confirmation", "confirmed", "rejected"] | None = None,
        facts: Sequence[Mapping[str, Any]] | None = None,
        override: bool | None = None,
    ) -> Hypothesis:
        """Add evidence for or against a hypothesis, or change its status. Only the owner may
        confirm or reject one; others can set `needs_user_confirmation`.

        Args:
            new_evidence: The ids of events or facts, or any text that names a piece. Each
                doubles the odds, once.
            against: Each piece halves the odds instead.
            confidence_delta: Each piece adds this, from -1 to 1, to the confidence instead.
            status: Only the owner may confirm or reject, or undo that. The statements are then
                claimed or denied.
            facts: Further statements that the user confirms with the decision.
            override: Confirm a model's proposal although it goes against a confident fact.
        """
    def get_hypotheses(
        self,
        *,
        entity_id: _Text | None = None,
        pending: bool | None = None,
        known_at: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetHypothesesReply:
        """Hypotheses with their evidence and what to find out, the pending ones first.

        Args:
            entity_id: Only those that affect this entity, by any of its names.
            pending: Only those that are neither confirmed nor rejected.
            known_at: Answer from only what had been recorded by then.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def run_consistency_check(
        self,
        *,
        limit: int | None = None,
        offset: int | None = None,
        scope: Mapping[str, Any] | None = None,
    ) -> RunConsistencyCheckReply:
        """Conflicts, sharp shifts of confidence, ambiguous names and cycles, each with a suggested
        resolution.

        Args:
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_curiosity_signals(
        self, *, limit: int | None = None, offset: int | None = None
    ) -> GetCuriositySignalsReply:
        """What is worth asking the user about: sparse, stale or disputed knowledge.

        Args:
            limit: The most items to return.
            offset: How many items to skip.
        """
    def observe(
        self,
        text: _Text,
        *,
        at: _Text | None = None,
        source: _Text | None = None,
        dry_run: bool | None = None,
    ) -> ObserveReply:
        """Find prices, metrics and the user's state in what was said, and add them to the
        timeline.

        Args:
            text: What was said.
            at: When it was said. Now, by default.
            source: `conversation`, by default.
            dry_run: Only tell what would be recorded.
        """
    def get_states(self, *, limit: int | None = None, offset: int | None = None) -> GetStatesReply:
        """Each observed entity's latest value and trend.

        Args:
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_insights(self, *, offset: int | None = None) -> Insights:
        """Current values, alerts and recent drift, as text for a prompt.

        Args:
            offset: How many items to skip.
        """
    def get_activities(
        self,
        *,
        person_id: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
        time_range: Mapping[str, Any] | None = None,
    ) -> GetActivitiesReply:
        """Logged and planned activities in a window, by default a week either side of now.

        Args:
            person_id: Only this person's, or this calendar's.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_routines_for_person(
        self,
        *,
        person_id: _Text | None = None,
        activity: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetRoutinesForPersonReply:
        """Routines found in the activity log, with their schedule, stability and timeline.

        Args:
            person_id: Only this person's, by any of their names.
            activity: Only this activity, in any case.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def detect_drifts(
        self,
        *,
        entity_id: _Text | None = None,
        pattern_spec: _Text | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> DetectDriftsReply:
        """How routines and measured series have changed, oldest first.

        Args:
            entity_id: Only this person's, by any of their names.
            pattern_spec: Only this activity, in any case.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def find_similar_days(
        self,
        reference_day_id: _Text,
        *,
        person_id: _Text | None = None,
        k: int | None = None,
        offset: int | None = None,
    ) -> FindSimilarDaysReply:
        """The days most like one day, and what they have in common.

        Args:
            reference_day_id: A date, or `today`.
            person_id: Only this person's days.
            k: How many to list; 5 by default.
            offset: How many items to skip.
        """
    def find_similar_projects(
        self, project_id: _Text, *, k: int | None = None, offset: int | None = None
    ) -> FindSimilarProjectsReply:
        """The projects most like one project, and how each stands.

        Args:
            k: How many to list; 5 by default.
            offset: How many items to skip.
        """
    def find_similar(
        self,
        kind: Literal["day", "project", "person", "hobby", "routine"],
        id: _Text,
        *,
        person_id: _Text | None = None,
        k: int | None = None,
        offset: int | None = None,
    ) -> FindSimilarReply:
        """The people, hobbies, routines, days or projects most like one of them.

        Args:
            id: A date or `today`, an entity's name, or a routine as `subject/activity` or by
                its activity.
            person_id: For days and routines: only this person's.
            k: How many to list; 5 by default.
            offset: How many items to skip.
        """
    def suggest_related_hobbies_or_routines(
        self, person_id: _Text, *, k: int | None = None, offset: int | None = None
    ) -> SuggestRelatedHobbiesOrRoutinesReply:
        """Hobbies and routines that a person lacks, and that are like their own or belong to
        people like them.

        Args:
            k: How many to list; 5 by default.
            offset: How many items to skip.
        """
    def explain(
        self,
        question: _Text,
        *,
        rules: _File | Sequence[_File] | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        full: bool | None = None,
        timeout_seconds: float | None = None,
        offset: int | None = None,
    ) -> Explanation:
        """A proof of a Datalog question if it holds, and otherwise what stops each rule.

        Args:
            question: An atom such as `holds("Maren", "lives_in", _)`, or several premises as in
                a rule's body.
            rules: Rules to apply beside the installed ones.
            at: The moment that the rules see as `now`.
            known_at: Answer from only what had been recorded by then.
            full: Show every step inside the stock rules, and up to 1,000 tuples where 12 are
                usual.
            timeout_seconds: Stop evaluating after this long. Roles other than the owner get 20
                seconds at most.
            offset: How many items to skip.
        """
    def check_rules(
        self, *, rules: _File | Sequence[_File] | None = None, offset: int | None = None
    ) -> CheckRulesReply:
        """The errors and warnings in some rules, without running them.

        Args:
            offset: How many items to skip.
        """
    def get_relations(
        self,
        *,
        containing: _Text | None = None,
        internal: bool | None = None,
        rules: _File | Sequence[_File] | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetRelationsReply:
        """The Datalog relations that `query` can ask about, with their columns and meaning.

        Args:
            containing: Only those with this in their name, a column's name or their comment, in
                any case.
            internal: Those whose name starts with `_` too. The stock ones among them may change
                in any release.
            rules: Rules to apply beside the installed ones.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def get_goals(
        self, *, state: Mapping[str, Any] | None = None, offset: int | None = None
    ) -> Goals:
        """Which goals of the workspace are violated, and why.

        Args:
            state: The world state, as `{"domains": {NAME: {"data": …}}}`. By default the live
                loop's, if any.
            offset: How many items to skip.
        """
    def plan(
        self,
        *,
        state: Mapping[str, Any] | None = None,
        timeout_seconds: float | None = None,
        max_nodes: int | None = None,
        offset: int | None = None,
    ) -> Plan:
        """The cheapest steps that would meet the violated goals, within policy. Nothing is done.

        Args:
            state: The world state, as `{"domains": {NAME: {"data": …}}}`. By default the live
                loop's, if any.
            timeout_seconds: How long to search; 10 by default, and always within a server's
                time limit.
            max_nodes: How many states may be generated; a million by default, and 5 million at
                most.
            offset: How many items to skip.
        """
    def submit_intent(
        self,
        intent: Mapping[str, Any],
        *,
        override: bool | None = None,
        noise: Mapping[str, Any] | None = None,
        judge_durations: bool | None = None,
        judge_aliases: bool | None = None,
    ) -> Verdict:
        """Have the rules judge what an agent of the scene means to do, say or think. A valid
        action is applied; an invalid one comes back with the reason.

        Args:
            intent: What an agent of a scene means to do, say or think.
            override: Go ahead despite the objections of soft validators. Hard ones never yield.
            noise: Chances from 0 to 1, all 0 by default. Noise never passes a hard validator or
                an invariant.
            judge_durations: Have the language model say how long an action with a verb takes.
            judge_aliases: Have the language model word what an agent calls a stranger.
        """
    def get_scene(
        self,
        *,
        viewer: _Text | None = None,
        at: _Text | None = None,
        turns: int | None = None,
        offset: int | None = None,
    ) -> Scene:
        """The scene, whole or as one of its agents sees it.

        Args:
            viewer: An agent's id. Without one, everything is shown.
            at: An earlier time on the scene's own clock.
            turns: How many of the latest turns to recall; all by default.
            offset: How many items to skip.
        """
    def simulate(
        self,
        *,
        claims: Sequence[Mapping[str, Any]] | None = None,
        plan: Mapping[str, Any] | None = None,
        offset: int | None = None,
    ) -> Simulation:
        """The facts, conflicts, goals and plan that would change if some claims were true. Nothing
        is written.

        Args:
            claims: Each is weighed as if it were asserted now.
            plan: The budgets of each of the two searches for a plan.
            offset: How many items to skip.
        """
    def narrate(
        self,
        *,
        question: _Text | None = None,
        user_id: _Text | None = None,
        suppose: Sequence[Mapping[str, Any]] | None = None,
        explain: Mapping[str, Any] | None = None,
        offset: int | None = None,
    ) -> Narration:
        """Have the language model tell a likely future, or why a fact is believed, from masked
        facts. Where it contradicts a confident fact, the reply says so.

        Args:
            question: It is sent to the model as it is.
            user_id: Whose future it is.
            suppose: The model is told what these would change, as a simulation finds it.
            explain: The model is told why this is believed, or is not.
            offset: How many items to skip.
        """
    def propose_claims(
        self, text: _Text, *, user_id: _Text | None = None, event: _Text | None = None
    ) -> ProposedClaims:
        """Have the language model read claims in a text. Each waits as a hypothesis until the user
        accepts it or another source supports it.

        Args:
            text: It is sent to the model as it is, and is not kept.
            user_id: Who says "I" in it.
            event: The id of the event that it comes from. The proposals are hidden and erased
                with that.
        """
    def on_user_turn(
        self,
        user_id: _Text,
        message: _Text,
        *,
        conversation_id: _Text | None = None,
        memory_context: Sequence[_Text] | None = None,
        emotion_state: Mapping[str, Any] | None = None,
        remember: bool | None = None,
        sensitive: bool | None = None,
        life_area: _Text | None = None,
    ) -> TurnNoted:
        """Note that the user spoke, how they feel and the values that they state. Returns the
        commitments and violated goals to have in mind when answering.

        Args:
            user_id: Who spoke, by any of their names.
            message: What they said. Values are read from it, and it is kept only with
                `remember`.
            memory_context: The ids of the items in the host's memory that the turn drew on.
            emotion_state: How the host judges that the user feels.
            remember: Keep the message as an event, which claims can cite and rules can read.
            sensitive: Hides the event, the emotion and the values from roles that have no
                consent for `life_area`.
        """
    def decorate_prompt(
        self,
        *,
        request_id: _Text | None = None,
        user_id: _Text | None = None,
        message: _Text | None = None,
        goal_id: _Text | None = None,
        plan: Sequence[_Text] | None = None,
        skill: _Text | None = None,
        max_chars: int | None = None,
    ) -> PromptContext:
        """A block of text for a prompt, within a size: the facts that bear on a message, open
        conflicts and loops, goals and insights.

        Args:
            request_id: For the host. It comes back unread.
            user_id: Whom the agent is talking to.
            message: What they said, by which facts are chosen.
            goal_id: The goal that the agent is pursuing.
            plan: The steps of its plan.
            skill: The skill that it is using.
            max_chars: The block is never longer than this. By default, 2000 besides the high-
                impact facts.
        """
    def propose_proactive_message(
        self,
        user_id: _Text,
        content: _Text,
        *,
        goal_id: _Text | None = None,
        metadata: Mapping[str, Any] | None = None,
        life_areas: Sequence[_Text] | None = None,
        tags: Sequence[_Text] | None = None,
        relationship: Mapping[str, float] | None = None,
        max_initiative: int | None = None,
        dry_run: bool | None = None,
    ) -> ProactiveOutcome:
        """Ask to message the user unprompted. Policy, consent, rate limits, autonomy, the
        relationship and distress decide. Deliver it only if `sent` is true.

        Args:
            user_id: Whom it is for.
            goal_id: The goal that it serves, which is its target for policy.
            metadata: For the host. It comes back unread.
            life_areas: What it is about.
            tags: For policy to test. The stock rules know `urgent`, and `requested` for what
                the user asked for.
            relationship: The host's measures of the relationship, from 0 to 1, which policy
                sees as scores. The stock rules read `closeness` and `trust`.
            max_initiative: The most unrequested messages that the host wants in a day. It can
                only lower the limit.
            dry_run: Only tell what the decision would be.
        """
    def get_open_loops(
        self, *, user_id: _Text | None = None, limit: int | None = None, offset: int | None = None
    ) -> GetOpenLoopsReply:
        """What is unfinished: commitments, follow-ups, tasks and questions for the user.

        Args:
            user_id: Leave out those that are somebody else's.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def add_commitment(
        self,
        owner: _Text,
        description: _Text,
        *,
        kind: Literal["commitment", "follow_up", "decision"] | None = None,
        due: _Text | None = None,
        to: _Text | None = None,
        event: _Text | None = None,
        sensitive: bool | None = None,
        life_area: _Text | None = None,
    ) -> Ingested:
        """Record a promise, something to follow up, or a decision.

        Args:
            owner: Who takes it on: a user, or the agent by its own name.
            description: The same words again from the same owner mean the same one.
            due: A date, a time, or words such as "next Friday".
            to: To whom it was promised.
            event: The id of the event in which it was made.
            sensitive: Hides it from roles that have no consent for `life_area`.
        """
    def close_commitment(self, id: _Text, *, cancelled: bool | None = None) -> Ingested:
        """End a commitment or a follow-up, as done or as given up.

        Args:
            id: Its description, or its id among the open loops.
            cancelled: It was given up, and not done.
        """
    def get_preference_trends(
        self,
        *,
        user_id: _Text | None = None,
        days: int | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> GetPreferenceTrendsReply:
        """Tastes that are new, reversed, dropped, strengthening, fading or steady.

        Args:
            user_id: Only this person's.
            days: How far back to look. 90, by default.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def register_task(
        self,
        id: _Text,
        *,
        description: _Text | None = None,
        goal_id: _Text | None = None,
        skill: _Text | None = None,
        payload: Any = None,
        priority: int | None = None,
        cost: float | None = None,
        lifecycle: Literal["any", "awake", "sleep"] | None = None,
        not_before: _Text | None = None,
        deadline: _Text | None = None,
        every_seconds: int | None = None,
        timeout_seconds: int | None = None,
        sensitive: bool | None = None,
        life_area: _Text | None = None,
    ) -> Task:
        """Hand the scheduler a task, with its priority, cost and time of day.

        Args:
            id: A task replaces the one with its id.
            description: Its id, by default.
            goal_id: The goal that it serves.
            skill: The skill that carries it out.
            payload: For that skill, 64 KiB at most. Every role can read it unless the task is
                sensitive.
            priority: The higher runs first. 0, by default.
            cost: The seconds of work that it is expected to take. 1, by default.
            lifecycle: The part of the agent's day in which a task may run.
            not_before: Now, by default.
            deadline: It does not start from then on.
            every_seconds: It runs this often, at least a minute apart, instead of once.
            timeout_seconds: How long to wait for the skill's reply.
            sensitive: Hides it from roles that have no consent for `life_area`.
        """
    def get_tasks(
        self, *, due: bool | None = None, limit: int | None = None, offset: int | None = None
    ) -> GetTasksReply:
        """The registered tasks, with when each is next due and how it last ended.

        Args:
            due: Only those whose time has come.
            limit: The most items to return.
            offset: How many items to skip.
        """
    def report_task(
        self,
        id: _Text,
        outcome: Literal["completed", "failed", "skipped", "throttled", "cancelled"],
        *,
        note: _Text | None = None,
    ) -> Task:
        """Say what came of a task's run, or cancel the task."""
    def get_activity_state(self) -> ActivityState:
        """What the agent is doing, with the room and the posture that show it."""
    def set_activity_state(
        self,
        activity: _Text,
        *,
        goal_id: _Text | None = None,
        room: _Text | None = None,
        until: _Text | None = None,
    ) -> ActivityState:
        """Say what the agent is doing, such as working, reading, sleeping or idle.

        Args:
            activity: Such as `working`, `reading`, `sleeping` or `idle`.
            goal_id: The goal that it serves.
            room: In place of the activity's usual room, as when the user has moved the avatar.
            until: When the agent goes idle, unless another activity is set first.
        """
    def get_live_status(self, *, offset: int | None = None) -> Status2:
        """The loop's world state and goals, the requests that await a reply, its schedule, and
        what is left of its budget.

        Args:
            offset: How many items to skip.
        """
    def reply_to_request(
        self,
        correlationId: _Text,
        *,
        success: bool | None = None,
        error: _Text | None = None,
        result: Any = None,
    ) -> Accepted:
        """Say how an agent.skill.request ended. A request takes one reply, before its deadline.

        Args:
            correlationId: That of the request.
            success: By default, whether there is no `error`.
            result: It is passed on in the response event, and not stored.
        """
    def check_policy(
        self,
        *,
        scope: Literal["goal", "plan", "skill", "message", "system"] | None = None,
        target: _Text | None = None,
        role: _Text | None = None,
        life_areas: Sequence[_Text] | None = None,
        predicates: Sequence[_Text] | None = None,
        entities: Sequence[_Text] | None = None,
        tags: Sequence[_Text] | None = None,
        contact: _Text | None = None,
        context: _Text | None = None,
        scores: Mapping[str, float] | None = None,
        autonomy: Literal["passive", "suggest", "act"] | None = None,
        consent: _Text | None = None,
        offset: int | None = None,
    ) -> Decision:
        """Whether policy would allow a goal, plan, skill or message now, and why.

        Args:
            scope: The kind of thing that is proposed. A rule of scope `system` applies to every
                kind.
            target: Which goal, action, skill or topic of message.
            role: Who would do it: the asking role by default. Only the owner may ask for
                another.
            predicates: The predicates that it reads or writes. Their life areas count too.
            contact: Whom it is addressed to.
            scores: Such as `risk` or `cost`.
            autonomy: The level of autonomy that it needs.
            consent: A subject to which it needs consent, even if no rule says so.
            offset: How many items to skip.
        """
    def request_permit(
        self,
        *,
        scope: Literal["goal", "plan", "skill", "message", "system"] | None = None,
        target: _Text | None = None,
        role: _Text | None = None,
        life_areas: Sequence[_Text] | None = None,
        predicates: Sequence[_Text] | None = None,
        entities: Sequence[_Text] | None = None,
        tags: Sequence[_Text] | None = None,
        contact: _Text | None = None,
        context: _Text | None = None,
        scores: Mapping[str, float] | None = None,
        autonomy: Literal["passive", "suggest", "act"] | None = None,
        consent: _Text | None = None,
    ) -> Decision:
        """Ask policy just before doing something. If it is allowed, it counts against its rate
        limits.

        Args:
            scope: The kind of thing that is proposed. A rule of scope `system` applies to every
                kind.
            target: Which goal, action, skill or topic of message.
            role: Who would do it: the asking role by default. Only the owner may ask for
                another.
            predicates: The predicates that it reads or writes. Their life areas count too.
            contact: Whom it is addressed to.
            scores: Such as `risk` or `cost`.
            autonomy: The level of autonomy that it needs.
            consent: A subject to which it needs consent, even if no rule says so.
        """
    def get_consents(self, *, offset: int | None = None) -> GetConsentsReply:
        """What the user has consented to or refused, for your role.

        Args:
            offset: How many items to skip.
        """
    def get_withheld(self, *, offset: int | None = None) -> GetWithheldReply:
        """How much is hidden from your role in each life area where its consent is limited.

        Args:
            offset: How many items to skip.
        """
    def set_consent(
        self,
        role: _Text,
        subject: _Text,
        value: Literal["granted", "denied", "limited", "pending", "revoked"],
        *,
        contact: _Text | None = None,
        context: _Text | None = None,
        level: Literal["passive", "suggest", "act"] | None = None,
        expires_at: _Text | None = None,
        note: _Text | None = None,
    ) -> ConsentRecord:
        """Grant, limit, deny or revoke a role's consent to a life area or a feature.

        Args:
            subject: A life area, `all` for every one, `autonomy_level`, or a feature that
                policy asks about.
            contact: Only for proposals with this contact. Such a consent reveals no data.
            context: Only for proposals in this context. Such a consent reveals no data.
            level: The most that a limited consent to `autonomy_level` allows.
            expires_at: From then on, it is as if this consent had never been set.
            note: For the owner's eyes only.
        """
    def get_policy(self, *, offset: int | None = None) -> Policy:
        """Every policy rule and value profile.

        Args:
            offset: How many items to skip.
        """
    def set_policy(
        self,
        *,
        rules: Sequence[Mapping[str, Any]] | None = None,
        profiles: Sequence[Mapping[str, Any]] | None = None,
    ) -> PolicySet:
        """Add policy rules and value profiles, in place of any with the same ids."""
    def create_entities(self, entities: Sequence[Mapping[str, Any]]) -> CreateEntitiesReply:
        """Add entities to the knowledge graph, each with a type and notes about it. A name that is
        known already is left as it is.
        """
    def create_relations(self, relations: Sequence[Mapping[str, Any]]) -> CreateRelationsReply:
        """Link entities in the knowledge graph. Word a relation actively, as in works_at."""
    def add_observations(self, observations: Sequence[Mapping[str, Any]]) -> AddObservationsReply:
        """Add notes to entities that are in the knowledge graph."""
    def delete_entities(self, entityNames: Sequence[_Text]) -> Deleted:
        """Take entities out of the knowledge graph, with their notes and relations."""
    def delete_observations(self, deletions: Sequence[Mapping[str, Any]]) -> Deleted:
        """Take notes off entities in the knowledge graph."""
    def delete_relations(self, relations: Sequence[Mapping[str, Any]]) -> Deleted:
        """Take relations out of the knowledge graph."""
    def read_graph(self, *, offset: int | None = None) -> MemoryGraph:
        """Every entity and relation in the knowledge graph.

        Args:
            offset: How many items to skip.
        """
    def search_nodes(self, query: _Text, *, offset: int | None = None) -> MemoryGraph:
        """The entities with some text in their name, type or notes, and their relations.

        Args:
            offset: How many items to skip.
        """
    def open_nodes(self, names: Sequence[_Text], *, offset: int | None = None) -> MemoryGraph:
        """The entities of these names, and their relations.

        Args:
            offset: How many items to skip.
        """
    def init(self, *, ontology: _Text | None = None, timezone: _Text | None = None) -> Initialised:
        """Set the world's time zone, or its ontology from a YAML file.

        Args:
            ontology: A YAML file that extends and overrides the stock ontology, in place of any
                earlier one.
            timezone: An IANA name. Times that are already in the ledger keep their instants.
        """
    def ingest(
        self,
        rows: _rows.Rows,
        *,
        skip_invalid: bool | None = None,
        kind: Literal[
            "claims",
            "activities",
            "observations",
            "events",
            "entities",
            "calendar",
            "scenario",
            "memory",
        ]
        | None = None,
        encoding: _Text | None = None,
        separator: _Text | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        date_numbers: Literal["unix", "unix-ms", "excel", "yyyymmdd"] | None = None,
        century_from: int | None = None,
        decimal_mark: Literal["point", "comma"] | None = None,
        observed_at: _Text | None = None,
        subject: _Text | None = None,
        map: _File | None = None,
    ) -> Ingested:
        """Add claims, events, entities, activities or observations in one transaction. One bad row
        refuses them all, unless bad rows are skipped.

        Args:
            rows: A path, rows as dictionaries, a pandas, Polars or Arrow frame, or a list of
                those.
            skip_invalid: Load the good rows and report the bad ones.
            kind: What the rows are.
            encoding: The text encoding, such as windows-1252 or shift_jis. UTF-8, by default.
            separator: What separates the cells of a table.
            date_order: How to read a date such as 03/04/2024.
            date_numbers: What a date written as one long number counts.
            century_from: The first of the hundred years that a two-digit year can mean, such as
                1950.
            decimal_mark: How to read a number such as 1,234.
            observed_at: When the file was exported. It dates the rows that do not say when they
                were observed, and of two exports the later one wins.
            subject: Whom the rows are about, where they do not say.
            map: Templates that turn the file's own columns into rows.
        """
    def preview_ingest(
        self,
        rows: _rows.Rows,
        *,
        skip_invalid: bool | None = None,
        kind: Literal[
            "claims",
            "activities",
            "observations",
            "events",
            "entities",
            "calendar",
            "scenario",
            "memory",
        ]
        | None = None,
        encoding: _Text | None = None,
        separator: _Text | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        date_numbers: Literal["unix", "unix-ms", "excel", "yyyymmdd"] | None = None,
        century_from: int | None = None,
        decimal_mark: Literal["point", "comma"] | None = None,
        observed_at: _Text | None = None,
        subject: _Text | None = None,
        map: _File | None = None,
    ) -> Preview:
        """The first rows as `ingest` would read them. Nothing is stored.

        Args:
            rows: A path, rows as dictionaries, a pandas, Polars or Arrow frame, or a list of
                those.
            skip_invalid: Load the good rows and report the bad ones.
            kind: What the rows are.
            encoding: The text encoding, such as windows-1252 or shift_jis. UTF-8, by default.
            separator: What separates the cells of a table.
            date_order: How to read a date such as 03/04/2024.
            date_numbers: What a date written as one long number counts.
            century_from: The first of the hundred years that a two-digit year can mean, such as
                1950.
            decimal_mark: How to read a number such as 1,234.
            observed_at: When the file was exported. It dates the rows that do not say when they
                were observed, and of two exports the later one wins.
            subject: Whom the rows are about, where they do not say.
            map: Templates that turn the file's own columns into rows.
        """
    def consolidate(
        self, *, snapshots: _Text | None = None, rules: _File | Sequence[_File] | None = None
    ) -> Consolidated:
        """Bring trust, routines, drift and the other derived tables up to date, and add a Parquet
        snapshot to a folder of history if one is named.

        Args:
            snapshots: A folder of history, to which a Parquet snapshot is added.
            rules: Rules to apply beside the installed ones.
        """
    def query(
        self,
        question: _Text,
        *,
        rules: _File | Sequence[_File] | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        limit: int | None = None,
        timeout_seconds: float | None = None,
        profile: bool | None = None,
    ) -> _answers.Answers:
        """Ask a question in Datalog (Soufflé's dialect), with rules of your own if need be.
        `get_relations` lists what can be asked.

        Args:
            question: An atom such as `holds(who, "lives_in", city)`, or several premises as in
                a rule's body.
            rules: Rules to apply beside the installed ones.
            at: The moment that the rules see as `now`.
            known_at: Answer from only what had been recorded by then.
            limit: The most rows to return.
            timeout_seconds: Stop after this long. Roles other than the owner get 20 seconds at
                most.
            profile: Report the time and the tuples of each rule.
        """
    def install_rules(self, paths: Sequence[_Text]) -> InstalledRules:
        """Copy rule files into the world, which applies them from then on.

        Args:
            paths: Files, or folders of them. Each replaces any installed file of the same name.
        """
    def remove_rules(self, name: _Text) -> InstalledRules:
        """Stop applying an installed rule file.

        Args:
            name: The name under which it was installed.
        """
    def diff_rules(
        self,
        *,
        rules: _File | Sequence[_File] | None = None,
        ontology: _Text | None = None,
        relations: Sequence[_Text] | None = None,
        at: _Text | None = None,
        from_: _Text | None = None,
        to: _Text | None = None,
        every: _Text | None = None,
        hindsight: bool | None = None,
        examples: int | None = None,
    ) -> RulesDiff:
        """What other rules or another ontology would change. Nothing is written.

        Args:
            rules: Added to the installed ones. Each takes the place of an installed file of the
                same name.
            ontology: A YAML file, in place of the world's own ontology.
            relations: Relations to compare besides facts, conflicts, drifts and outputs.
            at: The moment that the rules see as `now`.
            from_: Compare at a series of dates from this one, each with only what had been
                recorded by then.
            to: The last date; now by default.
            every: The step between dates, such as `1d`, `2w` or `3mo`; a month by default.
            hindsight: At each date, use all that is known today.
            examples: How many examples to give of each difference, in each direction; 3 by
                default.
        """
    def get_rule_files(self) -> GetRuleFilesReply:
        """The stock rule files, and then the installed ones."""
    def get_settings(self) -> GetSettingsReply:
        """The thresholds that the rules use, which an ontology file can change."""
    def erase(
        self,
        *,
        event: _Text | None = None,
        entity: _Text | None = None,
        source: _Text | None = None,
        claim: _Text | None = None,
        role: _Text | None = None,
        mentions: bool | None = None,
        previewed: _Text | None = None,
    ) -> Erased:
        """Permanently erase an entity, an event, a source, a claim or what a role wrote, from the
        world and its snapshots.

        Args:
            event: The event, and all that cites it or came with it.
            entity: All that names the entity by any of its names, and the events behind those
                claims.
            source: All that the source said.
            claim: One claim by its id, and the words that gave it.
            role: All that the role alone wrote.
            mentions: Also what only mentions the entity inside longer text.
            previewed: A preview's fingerprint. The erasure is refused if it would no longer
                take just that.
        """
    def preview_erasure(
        self,
        *,
        event: _Text | None = None,
        entity: _Text | None = None,
        source: _Text | None = None,
        claim: _Text | None = None,
        role: _Text | None = None,
        mentions: bool | None = None,
        previewed: _Text | None = None,
    ) -> Erasure:
        """What `erase` would remove. Nothing is changed.

        Args:
            event: The event, and all that cites it or came with it.
            entity: All that names the entity by any of its names, and the events behind those
                claims.
            source: All that the source said.
            claim: One claim by its id, and the words that gave it.
            role: All that the role alone wrote.
            mentions: Also what only mentions the entity inside longer text.
            previewed: A preview's fingerprint. The erasure is refused if it would no longer
                take just that.
        """
    def resume_erasure(
        self, *, snapshots: Sequence[_Text] | None = None, forget: Sequence[_Text] | None = None
    ) -> ResumeErasureReply:
        """Finish erasures that were interrupted, or could not reach every folder of history.

        Args:
            snapshots: Folders of history that were moved or copied, to clean now and from now
                on.
            forget: Folders of history that no longer exist, to stop looking for.
        """
    def backup(self, to: _Text) -> Backup:
        """Copy the world to a new file, even while it is in use.

        Args:
            to: The file to write, which must not exist yet.
        """
    def doctor(self, *, repair: bool | None = None) -> Checkup:
        """Check the world file and its snapshots for damage.

        Args:
            repair: Derive the stored facts and tables again from the ledger, and finish any
                erasure.
        """
    def list_snapshots(self, folder: _Text) -> ListSnapshotsReply:
        """The snapshots in a folder of history, the oldest first.

        Args:
            folder: The folder of history.
        """
    def diff_snapshots(
        self, folder: _Text, before: int, after: int, *, world: _Text | None = None
    ) -> SnapshotDiff:
        """The facts, drift, routines and rule outputs that differ between two snapshots.

        Args:
            folder: The folder of history.
            before: The number of one snapshot.
            after: The number of the other.
            world: Only this world, in a history of many.
        """
    def prune_history(
        self, folder: _Text, *, keep: int | None = None, before: _Text | None = None
    ) -> PruneHistoryReply:
        """Remove the derived tables of old snapshots, and keep their ledger.

        Args:
            folder: The folder of history.
            keep: Keep this many of the newest.
            before: Keep those taken at or after this time, which is in UTC unless it says
                otherwise.
        """
    def restore(
        self, folder: _Text, *, snapshot: int | None = None, world: _Text | None = None
    ) -> Restored:
        """Fill this world, which must be empty, from a folder of history.

        Args:
            folder: The folder of history.
            snapshot: The newest, by default.
            world: Needed where the folder holds more than one.
        """
    def adopt_history(self, folder: _Text) -> AdoptHistoryReply:
        """Let this copied or restored world take over a folder of history.

        Args:
            folder: The folder of history.
        """
    def batch(
        self,
        rows: _rows.Rows,
        worlds: _Text,
        snapshots: _Text,
        *,
        world_key: _Text | None = None,
        skip_invalid: bool | None = None,
        ontology: _Text | None = None,
        timezone: _Text | None = None,
        timezone_key: _Text | None = None,
        rules: _File | Sequence[_File] | None = None,
        workspace: _Text | None = None,
        kind: Literal[
            "claims",
            "activities",
            "observations",
            "events",
            "entities",
            "calendar",
            "scenario",
            "memory",
        ]
        | None = None,
        encoding: _Text | None = None,
        separator: _Text | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        date_numbers: Literal["unix", "unix-ms", "excel", "yyyymmdd"] | None = None,
        century_from: int | None = None,
        decimal_mark: Literal["point", "comma"] | None = None,
        observed_at: _Text | None = None,
        subject: _Text | None = None,
        map: _File | None = None,
    ) -> BatchReport:
        """Route rows to a folder of worlds by a column, consolidate each world, and write one
        snapshot of them all.

        Args:
            rows: A path, rows as dictionaries, a pandas, Polars or Arrow frame, or a list of
                those.
            worlds: The folder of world files. Every world in it is in the snapshot.
            snapshots: The folder of history.
            world_key: The column that names each row's world: `world`, by default. A file
                without it belongs to the world that a folder such as `world=ana` in its path
                names.
            skip_invalid: Load a world's good rows, instead of failing it for a bad one.
            ontology: The ontology of every world. As with `init`, what was sensitive in one
                stays so.
            timezone: The zone of a world that is new.
            timezone_key: A column that names the zone of a new world, in place of `timezone`.
            rules: Rules for every world, beside those installed in it.
            workspace: Goals and actions for every world, which are judged on its facts, with no
                world state.
            kind: What the rows are.
            encoding: The text encoding, such as windows-1252 or shift_jis. UTF-8, by default.
            separator: What separates the cells of a table.
            date_order: How to read a date such as 03/04/2024.
            date_numbers: What a date written as one long number counts.
            century_from: The first of the hundred years that a two-digit year can mean, such as
                1950.
            decimal_mark: How to read a number such as 1,234.
            observed_at: When the file was exported. It dates the rows that do not say when they
                were observed, and of two exports the later one wins.
            subject: Whom the rows are about, where they do not say.
            map: Templates that turn the file's own columns into rows.
        """
    def derive(
        self,
        rows: _rows.Rows,
        out: _Text,
        *,
        world_key: _Text | None = None,
        skip_invalid: bool | None = None,
        ontology: _Text | None = None,
        timezone: _Text | None = None,
        timezone_key: _Text | None = None,
        rules: _File | Sequence[_File] | None = None,
        workspace: _Text | None = None,
        kind: Literal[
            "claims",
            "activities",
            "observations",
            "events",
            "entities",
            "calendar",
            "scenario",
            "memory",
        ]
        | None = None,
        encoding: _Text | None = None,
        separator: _Text | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        date_numbers: Literal["unix", "unix-ms", "excel", "yyyymmdd"] | None = None,
        century_from: int | None = None,
        decimal_mark: Literal["point", "comma"] | None = None,
        observed_at: _Text | None = None,
        subject: _Text | None = None,
        map: _File | None = None,
    ) -> BatchReport:
        """Derive Parquet tables from the rows of many worlds, and keep no world file.

        Args:
            rows: A path, rows as dictionaries, a pandas, Polars or Arrow frame, or a list of
                those.
            out: The folder for the tables.
            world_key: The column that names each row's world: `world`, by default. A file
                without it belongs to the world that a folder such as `world=ana` in its path
                names.
            skip_invalid: Load a world's good rows, instead of failing it for a bad one.
            ontology: The ontology of every world. As with `init`, what was sensitive in one
                stays so.
            timezone: The zone of a world that is new.
            timezone_key: A column that names the zone of a new world, in place of `timezone`.
            rules: Rules for every world, beside those installed in it.
            workspace: Goals and actions for every world, which are judged on its facts, with no
                world state.
            kind: What the rows are.
            encoding: The text encoding, such as windows-1252 or shift_jis. UTF-8, by default.
            separator: What separates the cells of a table.
            date_order: How to read a date such as 03/04/2024.
            date_numbers: What a date written as one long number counts.
            century_from: The first of the hundred years that a two-digit year can mean, such as
                1950.
            decimal_mark: How to read a number such as 1,234.
            observed_at: When the file was exported. It dates the rows that do not say when they
                were observed, and of two exports the later one wins.
            subject: Whom the rows are about, where they do not say.
            map: Templates that turn the file's own columns into rows.
        """
    def query_worlds(
        self,
        worlds: _Text,
        question: _Text,
        *,
        rules: _File | Sequence[_File] | None = None,
        at: _Text | None = None,
        known_at: _Text | None = None,
        limit: int | None = None,
        timeout_seconds: float | None = None,
        profile: bool | None = None,
    ) -> _answers.Answers:
        """Ask every world in a folder one Datalog question. A first column names each row's world.

        Args:
            worlds: The folder of world files.
            question: An atom such as `holds(who, "lives_in", city)`, or several premises as in
                a rule's body.
            rules: Rules to apply beside the installed ones.
            at: The moment that the rules see as `now`.
            known_at: Answer from only what had been recorded by then.
            limit: The most rows to return.
            timeout_seconds: Stop after this long. Roles other than the owner get 20 seconds at
                most.
            profile: Report the time and the tuples of each rule.
        """
    def erase_worlds(
        self,
        names: Sequence[_Text],
        worlds: _Text,
        snapshots: _Text | None = None,
        *,
        forget: Sequence[_Text] | None = None,
    ) -> ErasedWorlds:
        """Permanently erase worlds: their files, and their rows in every snapshot.

        Args:
            names: The worlds to erase.
            worlds: The folder of world files.
            snapshots: A folder of history to clean, beside those that the worlds are known to
                have written.
            forget: Paths that a history has left for good, where it need not be looked for
                again.
        """
    def readmit(self, name: _Text, worlds: _Text, *, erasure: int | None = None) -> Readmitted:
        """Let later batches bring back an erased world, or the rows that were erased from it.

        Args:
            name: The world's name.
            worlds: The folder of world files.
            erasure: Only the rows of this erasure, by its number in the policy log.
        """
