"""Real Temporal servers: the dev server, tuned as the product tunes it, and one that skips time."""

import asyncio
import shutil
import subprocess
import sysconfig
import uuid

import pytest
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.testing import WorkflowEnvironment

from rca.errors import RcaError
from rca.runs import embedded
from rca.runs.client import dial
from rca.settings import Settings
from rca.settings.temporal import TemporalSettings
from testbed.programs import missing


class DevServer:
    """It keeps its address and its history when it is killed and started again."""

    def __init__(self, folder):
        self.folder = folder
        self.port, self.ui_port = embedded.free_ports(2)
        self.address = f"127.0.0.1:{self.port}"

    async def start(self):
        try:
            program = embedded.find_program()
        except RcaError as error:
            missing(str(error))
        command = embedded.command(program, self.folder / "history.db", self.port, self.ui_port)
        log = self.folder / "temporal.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        while self.process.poll() is None:
            try:
                self.client = await dial(TemporalSettings(address=self.address))
                return self
            except RcaError:
                await asyncio.sleep(0.05)
        raise RuntimeError(f"Temporal did not start:\n{log.read_text()[-3000:]}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def settings(self, **others):
        """For this server, with a task queue that nothing else uses."""
        temporal = {"address": self.address, "task_queue": unique()}
        return Settings(**{"temporal": temporal, "data_dir": self.folder / "data", **others})

    async def __aenter__(self):
        return await self.start()

    async def __aexit__(self, *_):
        self.kill()


def unique():
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="session")
async def temporal(tmp_path_factory):
    async with DevServer(tmp_path_factory.mktemp("temporal")) as server:
        yield server


@pytest.fixture
async def time_skipping():
    """One for each test: an activity that a test leaves open would stop time for the rest."""
    program = shutil.which("temporal-test-server", path=sysconfig.get_path("scripts"))
    if not program:
        missing("temporal-test-server is not installed: pip install '.[test]'")
    async with await WorkflowEnvironment.start_time_skipping(
        test_server_existing_path=program, data_converter=pydantic_data_converter
    ) as environment:
        yield environment
