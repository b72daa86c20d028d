"""Put the settings together, and say where a bad one came from."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import BaseModel, ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from rca.errors import InputError
from rca.settings import Settings

Tree = dict[str, Any]

# What Temporal's own tools read.
TEMPORAL_VARIABLES = {
    "TEMPORAL_ADDRESS": "address",
    "TEMPORAL_NAMESPACE": "namespace",
    "TEMPORAL_API_KEY": "api_key",
    "TEMPORAL_TLS": "tls",
    "TEMPORAL_TLS_SERVER_CA_CERT_PATH": "ca_file",
    "TEMPORAL_TLS_CLIENT_CERT_PATH": "cert_file",
    "TEMPORAL_TLS_CLIENT_KEY_PATH": "key_file",
    "TEMPORAL_TLS_SERVER_NAME": "server_name",
}


def load_settings(config: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` are parsed arguments; those named after a setting, as `llm.model` is, set it."""
    named = config or os.environ.get("RCA_CONFIG")
    file = Path(named or user_config_path("rca-agent") / "config.toml").expanduser()
    usual = {k: os.environ[name] for name, k in TEMPORAL_VARIABLES.items() if os.environ.get(name)}
    layers = {  # the strongest last
        str(file): _read(file) if named or file.exists() else {},
        "TEMPORAL_* variable": {"temporal": usual} if usual else {},
        "RCA_* variable": _variables(),
        "command line": reduce(_merge, map(_nested, given_flags(flags or {}).items()), Tree()),
    }

    def origin(place: Sequence[object]) -> str:
        """The strongest of the layers that come nearest to this setting."""
        return max(reversed(layers), key=lambda name: _depth(layers[name], place))

    try:
        settings = Settings(**reduce(_merge, layers.values()))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "extra_forbidden":
            raise InputError(f"{origin(first['loc'])}: {_unknown(first['loc'])}") from None
        raise InputError.from_validation(origin(first["loc"]), error) from None

    # A path in the file is relative to the file, so that it works from any folder.
    for section, place in _fields(settings):
        base = file.absolute().parent if origin(place) == str(file) else Path.cwd()
        value = getattr(section, place[-1])
        if isinstance(value, Path):
            setattr(section, place[-1], base / value.expanduser())
        elif isinstance(value, list) and value and isinstance(value[0], Path):
            setattr(section, place[-1], [base / path.expanduser() for path in value])
    return settings


def given_flags(flags: Mapping[str, Any]) -> Tree:
    """The arguments that were given and that name a setting."""
    return {
        name: value
        for name, value in flags.items()
        if value is not None and name.partition(".")[0] in Settings.model_fields
    }


def _read(file: Path) -> Tree:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8, which TOML requires") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: not valid TOML: {error}") from None


def _variables() -> Tree:
    try:
        return EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise InputError(f"RCA_* variable: {error}; write a list or a table as JSON") from None


def _nested(flag: tuple[str, Any]) -> Tree:
    name, value = flag
    section, _, rest = name.partition(".")
    return {section: _nested((rest, value)) if rest else value}


def _merge(weak: Any, strong: Any) -> Any:
    if not (isinstance(weak, dict) and isinstance(strong, dict)):
        return strong
    return weak | {key: _merge(weak.get(key), value) for key, value in strong.items()}


def _depth(tree: Any, place: Sequence[object]) -> int:
    if place and isinstance(tree, dict) and place[0] in tree:
        return 1 + _depth(tree[place[0]], place[1:])
    return 0


def _fields(section: BaseModel, *above: str) -> list[tuple[BaseModel, tuple[str, ...]]]:
    found = []
    for name, value in section:
        inner = isinstance(value, BaseModel)
        found += _fields(value, *above, name) if inner else [(section, (*above, name))]
    return found


def _unknown(place: Sequence[object]) -> str:
    name = ".".join(map(str, place))
    known = {".".join(p[:n]) for _, p in _fields(Settings.model_construct()) for n in (1, len(p))}
    elsewhere = sorted(k for k in known if k.rpartition(".")[2] == place[-1])
    close = elsewhere or get_close_matches(name.lower(), known, 1)
    return f"no setting is called {name}" + (
        f"; did you mean {' or '.join(close)}?" if close else ""
    )
