"""What every test shares."""

import os
from pathlib import Path

import hypothesis
import pytest

from testbed import programs

# Loaded here, each server is started once for all the tests that use it.
pytest_plugins = [
    "testbed.kubernetes",
    "testbed.lab",
    "testbed.opensearch",
    "testbed.browser",
    "testbed.temporal",
]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run slow tests and start any server")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes many seconds, so only `--all` runs it")
    programs.quick = not config.getoption("--all")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        programs.slow("more time")


@pytest.fixture(scope="session", autouse=True)
def _no_user_settings(tmp_path_factory):
    """Keep the developer's own settings, keys and cluster out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("RCA_", "TEMPORAL_", "OPENAI_", "KUBERNETES_SERVICE_")):
                patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("KUBECONFIG", str(home / "kubeconfig"))
        yield


@pytest.fixture(autouse=True)
def _own_umask():
    """The command sets one for its owner alone, and some servers of the tests run as `nobody`."""
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data sets beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        programs.missing("no ../shared folder with the outside data sets")
    return folder
