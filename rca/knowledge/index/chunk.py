"""A piece of a document, as an index keeps it."""

from rca.state import Model, Passage
from rca.text.terms import terms

CUT = "[…]"  # ends a section that was too long to carry whole


class Labels(Model):
    product: list[str] = []
    component: list[str] = []
    version: list[str] = []
    document_type: list[str] = []


class Chunk(Model):
    passage: Passage
    labels: Labels = Labels()
    digest: str = ""  # of the file that it came from
    other_titles: str = ""  # the first heading and the file's name, often an alert's
    # The sections that say what to do about this one. Each chunk carries them, so that a search
    # needs no second request to learn the steps.
    remedies: list[tuple[str, str]] = []

    @property
    def text(self) -> str:
        return text_of(self.passage)

    @property
    def terms(self) -> list[str]:
        return terms(f"{self.other_titles}\n{self.text}")

    def stored(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def scored(self, score: float) -> "Chunk":
        passage = self.passage.model_copy(update={"score": round(score, 4)})
        return self.model_copy(update={"passage": passage})


def text_of(passage: Passage) -> str:
    return f"{passage.title}\n{passage.section}\n{passage.content}"
