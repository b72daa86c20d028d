"""Settings: flags, then `RCA_*` variables, then one TOML file."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rca.settings.knowledge import KnowledgeSettings
from rca.settings.llm import LlmSettings
from rca.settings.server import ServerSettings
from rca.settings.sources import SourcesSettings
from rca.settings.temporal import TemporalSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RCA_", env_nested_delimiter="__", env_ignore_empty=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("rca-agent"))
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("rca-agent"))
    timezone: str = ""  # of the reports, and for times with no offset
    language: str = Field(
        "", max_length=40, pattern=r"^[\w ()-]*$"
    )  # of the reports, and of the model's prose
    mc_alias: str = ""  # what `mc` calls the storage cluster, for the commands in reports
    catalog: Annotated[list[Path], NoDecode] = []
    temporal: TemporalSettings = Field(default_factory=TemporalSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    sources: SourcesSettings = Field(default_factory=SourcesSettings)
    knowledge: KnowledgeSettings = Field(default_factory=KnowledgeSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)

    @model_validator(mode="after")
    def _one_language(self) -> Self:
        """A team that has the model write Korean wants the rest of the report in Korean too."""
        self.language = self.language or self.llm.language
        return self

    @model_validator(mode="after")
    def _history_in_data_dir(self) -> Self:
        history = self.sources.kubernetes.history
        history.folder = history.folder or self.data_dir / "history"
        return self

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return name and ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("not a zone name such as Asia/Seoul or UTC") from None

    @field_validator("catalog", mode="before")
    @classmethod
    def _from_variable(cls, paths: Any) -> Any:
        """A variable holds JSON, as for any other list, or paths as `PATH` holds them."""
        if not isinstance(paths, str):
            return paths
        if paths.startswith("["):
            return json.loads(paths)
        return [path for path in paths.split(os.pathsep) if path]
