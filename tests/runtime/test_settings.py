from pathlib import Path

import pytest

from rca.errors import InputError
from rca.settings.load import load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    path = tmp_path / "rca-agent" / "config.toml"
    path.parent.mkdir()
    monkeypatch.setenv("RCA_CONFIG", str(path))
    return path


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text('[temporal]\naddress = "file"\nnamespace = "file"\ntask_queue = "file"\n')
    monkeypatch.setenv("TEMPORAL_ADDRESS", "usual")
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "usual")
    assert load_settings().temporal.address == "usual:7233"
    monkeypatch.setenv("RCA_TEMPORAL__ADDRESS", "ours")
    monkeypatch.setenv("RCA_TEMPORAL__NAMESPACE", "ours")
    monkeypatch.setenv("RCA_TEMPORAL__TASK_QUEUE", "")
    flags = {"temporal.address": "flag:1", "temporal.task_queue": None, "out": "elsewhere"}
    temporal = load_settings(flags=flags).temporal
    assert (temporal.address, temporal.namespace, temporal.task_queue) == ("flag:1", "ours", "file")


def test_paths_are_relative_to_where_they_were_written(config, monkeypatch):
    config.write_text('catalog = "modes"\ndata_dir = "~/rca"\n[temporal]\nca_file = "ca.pem"\n')
    settings = load_settings()
    assert settings.catalog == [config.parent / "modes"]
    assert settings.temporal.ca_file == config.parent / "ca.pem"
    assert settings.data_dir == Path.home() / "rca"
    for spelling in ("a:/b", '["a", "/b"]'):
        monkeypatch.setenv("RCA_CATALOG", spelling)
        assert load_settings().catalog == [Path.cwd() / "a", Path("/b")]


def test_a_file_saved_on_windows(config):
    config.write_bytes(b'\xef\xbb\xbf[llm]\r\nmodel = "m"\r\ntimeout = "30"\r\n')
    assert (load_settings().llm.model, load_settings().llm.timeout) == ("m", 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[llm]\nmodle = "m"', "no setting is called llm.modle; did you mean llm.model?"),
        ("mask_names = true", "no setting is called mask_names; did you mean llm.mask_names?"),
        ('[llm]\ntimezone = "UTC"', "did you mean timezone?"),
        ("[tempral]", "did you mean temporal?"),
        ("[llm]\nmodel = m", "not valid TOML: Invalid value (at line 2, column 9)"),
        ('timezone = "Seoul"', "timezone: not a zone name"),
        ('[temporal]\naddress = "https://me:hunter2@host"', "temporal.address: write HOST:PORT"),
        ('[temporal]\ncert_file = "a.pem"', "cert_file and key_file go together"),
        ("llm = 3", "llm: "),
    ],
)
def test_a_mistake_in_the_file_is_named(config, text, message):
    config.write_text(text)
    with pytest.raises(InputError) as caught:
        load_settings()
    assert str(caught.value).startswith(f"{config}: ")
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_a_mistake_in_a_variable_is_not_blamed_on_the_file(config, monkeypatch):
    config.write_text("[llm]\ntimeout = 5")
    monkeypatch.setenv("RCA_LLM__TIMEOUT", "soon")
    with pytest.raises(InputError, match=r"^RCA_\* variable: llm\.timeout"):
        load_settings()


def test_only_a_named_file_must_exist(tmp_path):
    assert load_settings().temporal.address == ""
    with pytest.raises(InputError, match="No such file"):
        load_settings(tmp_path / "absent.toml")
