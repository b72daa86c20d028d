"""The index of runbooks and past incidents."""

from pydantic import Field

from rca.settings.base import Section
from rca.settings.sources import Connection

NO_MODEL = "none"


class IndexSettings(Connection):
    """Without a `url`, the index is a file in the data folder."""

    index: str = Field("rca-knowledge", pattern=r"^[a-z0-9][a-z0-9._-]{0,199}$")  # an alias


class EmbeddingSettings(Connection):
    """With a `url`, an OpenAI-compatible endpoint embeds; without one, an ONNX model does."""

    # A Hugging Face repository, a folder, the endpoint's name for its model, or "none".
    model: str = Field("Xenova/all-MiniLM-L6-v2", min_length=1)
    query_prefix: str = ""  # for a model that was trained with one, such as "query: "
    passage_prefix: str = ""  # likewise, such as "passage: "


class KnowledgeSettings(Section):
    opensearch: IndexSettings = Field(default_factory=IndexSettings)
    embedding: EmbeddingSettings = Field(default_factory=EmbeddingSettings)
    products: list[str] = ["kubernetes", "linux"]  # their documents apply to every incident
