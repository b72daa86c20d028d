"""Whether the configured model answers, for `rca doctor`."""

from rca.llm.consultation import Consultation
from rca.llm.endpoint import Endpoint
from rca.llm.question import Question, Section
from rca.settings import Settings
from rca.state import Model, NodeUse


class Ready(Model):
    ready: bool


async def check(settings: Settings) -> str:
    """A line that says what answered. A fault is raised as an `RcaError` that names the cause."""
    model = settings.llm.model
    endpoint = Endpoint(settings.llm)
    use = NodeUse(node="doctor", model=model)
    question = Question("health", Ready, [Section("Check", ["Are you ready?"])], 100, 200)
    await Consultation(endpoint, use).ask(question)
    form = endpoint.dialects[model].format
    return f"{model} at {endpoint.address} answered in {use.seconds:.1f} s, with {form}"
