"""A site's catalog, as its manual shows it."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "failure-modes.md"


def write_examples(folder):
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(re.findall(r"(?s)```yaml\n(.*?)```", MANUAL.read_text("utf-8"))):
        (folder / f"{number}.yaml").write_text(text, "utf-8")
    return folder


def certificate(status, name="web", namespace="shop", group="cert-manager.io"):
    return {
        "apiVersion": f"{group}/v1",
        "kind": "Certificate",
        "metadata": {"name": name, "namespace": namespace},
        "status": {"conditions": [{"type": "Ready", "status": status, "reason": "Expired"}]},
    }
