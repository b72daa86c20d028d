"""JSON and YAML files, as plain data."""

from pathlib import Path
from typing import Any

import yaml

from rca.errors import InputError


def read_data(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
