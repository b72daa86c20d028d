"""Find runs in the store, and on Temporal only where the store cannot have them."""

from rca.errors import InputError, RcaError
from rca.knowledge.ingest.confirmation import with_confirmation
from rca.runs.store import Store
from rca.settings import Settings
from rca.state import State


async def known_runs(
    settings: Settings, limit: int, name: str | None = None
) -> tuple[list[State], RcaError | None]:
    """Outlines, newest first, and why a configured cluster's are missing, if they are."""
    stored = Store(settings.data_dir).outlines(limit, name)
    if not settings.temporal.address:
        return stored, None

    from rca.runs import client, remote

    try:
        elsewhere = await remote.outlines(await client.dial(settings.temporal), limit, name)
    except RcaError as error:
        return stored, error
    elsewhere = [with_confirmation(run, settings.data_dir) for run in elsewhere]
    ended_last = sorted(stored + elsewhere, key=lambda run: run.workflow.ended)
    runs = {run.workflow.run_id: run for run in ended_last}.values()
    return sorted(runs, key=lambda run: run.workflow.started, reverse=True)[:limit], None


async def find(settings: Settings, name: str | None) -> State:
    """The newest run that the name could mean, as far as it has come."""
    runs, problem = await known_runs(settings, 1, name)
    if not runs:
        missing = f"no run of {name}; see `rca list`" if name else "no investigations yet"
        raise problem or InputError(missing)
    if stored := Store(settings.data_dir).load(runs[0].workflow.run_id):
        return stored

    from rca.runs import client, remote

    async with client.connect(settings) as temporal:
        state = await remote.whole(temporal.client, runs[0])
    if not settings.temporal.address:  # its command was killed before it could save the result
        Store(settings.data_dir).save(state)
    return with_confirmation(state, settings.data_dir)
