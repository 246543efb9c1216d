"""The settings in the global library's `config.json`: their defaults and limits."""

import os
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from ome_hooks.config_file import stored, with_value
from ome_hooks.errors import OmeError, unknown
from ome_hooks.locations import CONFIG_FILE
from ome_hooks.model import Model


class Privacy(Model):
    save_raw_prompt: bool = False


class Retrieval(Model):
    max_cards: int = Field(4, ge=1, le=20)
    min_score: float = Field(40, ge=0)
    additional_context_max_chars: int = Field(6000, ge=1)
    hook_timeout_ms: int = Field(4000, ge=1)

    @field_validator("min_score")
    @classmethod
    def _within_the_scale(cls, score: float) -> float:
        # oh-my-experience once scored past 100, and reads such a threshold as the default.
        return 40 if score > 100 else int(score) if score == int(score) else score


class Hooks(Model):
    system_message: bool = True


class Weights(Model):
    """The defaults mean the calibrated balance; other values scale their channel."""

    w_exact: float = Field(0.30, ge=0, le=10, alias="w_exact")
    w_glossary_semantic: float = Field(0.25, ge=0, le=10, alias="w_glossary_semantic")
    w_lexical: float = Field(0.03, ge=0, le=10, alias="w_lexical")


class Semantic(Model):
    enabled: bool = False
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Recall(Model):
    weights: Weights = Field(default_factory=Weights)
    semantic: Semantic = Field(default_factory=Semantic)
    governance: Literal["on", "off"] = "on"
    after_tools: bool = True


class Context(Model):
    # Checked where it is used: a wrong assembly must inject nothing, not fall back on the defaults.
    assembly: JsonValue = None


class Settings(Model):
    privacy: Privacy = Field(default_factory=Privacy)
    retrieval: Retrieval = Field(default_factory=Retrieval)
    hooks: Hooks = Field(default_factory=Hooks)
    recall: Recall = Field(default_factory=Recall)
    context: Context = Field(default_factory=Context)

    def flat(self) -> dict[str, Any]:
        """Every setting under its dotted key, such as `retrieval.maxCards`."""
        return _flatten(self, "")


def _flatten(section: Model, prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, field in type(section).model_fields.items():
        key, value = f"{prefix}{field.alias}", getattr(section, name)
        flat |= _flatten(value, f"{key}.") if isinstance(value, Model) else {key: value}
    return flat


def load(data_dir: str) -> Settings:
    return Settings.parse(stored(data_dir), os.path.join(data_dir, CONFIG_FILE))


def checked(key: str, value: object) -> Any:
    """The value as the setting holds it."""
    if key not in Settings().flat():
        raise unknown("setting", key, Settings().flat())
    result = Settings.parse(with_value({}, key, value), "That value does not fit").flat()[key]
    if key == "retrieval.minScore" and result != float(str(value)):
        raise OmeError("retrieval.minScore is a score from 0 to 100.")
    return result


def value_in(config: Any, key: str) -> Any:
    """What the file says for a setting, valid or not, else the default."""
    for name in key.split("."):
        if not isinstance(config, dict) or name not in config:
            return Settings().flat()[key]
        config = config[name]
    return config
