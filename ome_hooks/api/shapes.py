"""What `ome match` and `ome_hooks.match` take and give. `schemas/` is generated from these."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from ome_hooks.model import Model


class Budget(Model):
    model_config = ConfigDict(extra="forbid")

    max_chars: int | None = Field(None, ge=1)


class MatchRequest(Model):
    """What is left out comes from the settings."""

    model_config = ConfigDict(extra="forbid")

    prompt: str
    provider: str | None = Field(None, description="The host whose cap on injected text also applies.")
    cwd: str | None = None
    limit: int | None = Field(None, ge=1, le=100)
    budget: Budget = Field(default_factory=Budget)


class BudgetedContext(Model):
    cards: list[str]
    additional_context: str
    truncated: bool = Field(description="Whether a matched card was left out for the budget.")
    budget_used_chars: int


class RuleSignal(Model):
    id: str
    polarity: Literal["positive", "negative"]
    weight: int
    reason: str


class TaskEnvelope(Model):
    summary: str
    language: Literal["en", "zh", "mixed"]
    task_types: list[str]
    surfaces: list[str]
    risks: list[str]
    operations: list[str]
    constraints: list[str]
    files: list[str]
    commands: list[str]
    intent_modes: list[str]
    rule_signals: list[RuleSignal]
    keywords: list[str]
    negatives: list[str]
    negative_keywords: list[str]
    segments: list[str]
    length: int


class Reason(Model):
    field: str
    term: str
    weight: float
    kind: str


class SimilarCard(Model):
    id: str
    title: str
    score: float
    reason: str


class Scored(Model):
    id: str
    title: str
    score: float = Field(ge=0, le=100, description="Evidence from this prompt and this card alone.")
    raw_score: float = Field(description="BM25F, for ranking only.")
    rank_score: float = Field(description="Reciprocal rank fusion of the two orders.")
    post_selection_score: float = Field(description="`score`, less what selection took off.")
    priority_score: int = Field(description="From policy, risk and confidence; it only breaks ties.")
    evidence_families: list[str]
    strong_anchor: bool
    eligible: bool
    rejection_reason: str | None
    reasons: list[Reason]


class Match(Scored):
    rank: int
    recall_policy: str
    risk: str
    confidence: str
    summary: str
    card: dict[str, Any] = Field(description="The card without its rule, and the library that holds it.")
    similar_cards: list[SimilarCard]
    envelope: TaskEnvelope
    query_variants: list[str]
    duration_ms: float


class CandidateRow(Scored):
    library_scope: str
    selected: bool


class Diagnostics(Model):
    engine_version: str
    scorer_version: str
    threshold: float
    limit: int
    input_card_count: int
    applicable_card_count: int
    evaluated_card_count: int
    timed_out: bool
    complete: bool
    candidate_list_truncated: bool
    abstained: bool
    abstain_reason: str | None
    dropped_by_low_confidence: int
    selected_card_ids: list[str]
    candidates: list[CandidateRow]


class MatchOutput(Model):
    """`ome match --json`."""

    ok: bool
    query: str
    warnings: list[str]
    libraries: list[dict[str, Any]]
    matches: list[Match]
    additional_context: str


class MatchExplanation(MatchOutput):
    """`ome match --explain --json`."""

    threshold: float
    limit: int
    diagnostics: Diagnostics
    project_context: dict[str, str | None]
    filtered_by_applicability: list[dict[str, Any]]
    envelope: TaskEnvelope
    query_variants: list[str]
