from pathlib import Path

import pytest

from testbed.direct import investigate

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "cause", "entity"),
    [
        ("incident.yaml", "drive_full", "/data/nvme02 on kr01-aistor-dn02"),
        ("recording-hung-drive.tar.xz", "hung_drive", "/mnt/drive2 on kr02-obj-12"),
        ("recording-packet-loss.tar.xz", "packet_loss", "store-b3"),
    ],
)
def test_an_example_gives_what_the_manual_says(name, cause, entity):
    state = investigate(EXAMPLES / name)
    best = state.hypotheses[0]
    assert (state.rca.verdict, best.cause, best.entity.label) == ("identified", cause, entity)


def test_alerts_alone_name_no_cause():
    assert investigate(EXAMPLES / "alertmanager.json").rca.verdict == "inconclusive"
