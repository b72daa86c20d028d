"""Settings: flags, then `RCA_*` variables, then one TOML file."""

from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from rca.settings.knowledge import KnowledgeSettings
from rca.settings.llm import LlmSettings
from rca.settings.server import ServerSettings
from rca.settings.sources import SourcesSettings
from rca.settings.temporal import TemporalSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RCA_", env_nested_delimiter="__")

    data_dir: Path = Field(default_factory=lambda: user_data_path("rca-agent"))
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("rca-agent"))
    timezone: str = ""
    catalog: list[Path] = []
    temporal: TemporalSettings = Field(default_factory=TemporalSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    sources: SourcesSettings = Field(default_factory=SourcesSettings)
    knowledge: KnowledgeSettings = Field(default_factory=KnowledgeSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)
