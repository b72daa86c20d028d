"""Settings: flags, then `RCA_*` variables, then one TOML file."""

import json
import os
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, field_validator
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
    timezone: str = ""  # for times with no offset; by default, the machine's
    catalog: Annotated[list[Path], NoDecode] = []
    temporal: TemporalSettings = Field(default_factory=TemporalSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    sources: SourcesSettings = Field(default_factory=SourcesSettings)
    knowledge: KnowledgeSettings = Field(default_factory=KnowledgeSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)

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
