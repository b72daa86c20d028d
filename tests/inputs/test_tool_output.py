"""What single commands print, from the file to the verdict."""

import json

import pytest

from rca.errors import InputError
from testbed.direct import investigate

SMART = """smartctl 7.4 2023-08-01 r5530 [x86_64-linux] (local build)
=== START OF READ SMART DATA SECTION ===
SMART overall-health self-assessment test result: {verdict}
ID# ATTRIBUTE_NAME          FLAG     VALUE WORST THRESH TYPE      UPDATED  WHEN_FAILED RAW_VALUE
194 Temperature_Celsius     0x0022   036   045   000    Old_age   Always       -       36 (0 15)
197 Current_Pending_Sector  0x0012   100   100   000    Old_age   Always   {when}      {pending}
"""


def info(*states):
    """Four servers of one drive each. `down` is a server that is offline."""
    sizes = {
        "totalspace": 100,
        "usedspace": 10,
        "availspace": 90,
        "used_inodes": 1,
        "free_inodes": 9,
    }
    servers = [
        {
            "state": "offline" if state == "down" else "online",
            "endpoint": f"h{n}:9000",
            "drives": [{"endpoint": f"http://h{n}:9000/data", "state": state, **sizes}],
        }
        for n, state in enumerate(states)
    ]
    backend = {"standardSCParity": 2, "totalSets": [1], "totalDrivesPerSet": [4]}
    backend["offlineDisks"] = 4 - states.count("ok")
    return {"status": "success", "info": {"mode": "online", "backend": backend, "servers": servers}}


def flows(count, **fields):
    flow = {
        "verdict": "DROPPED",
        "l4": {"TCP": {"destination_port": 5432, "flags": {"SYN": True}}},
        "source": {"namespace": "shop", "pod_name": "api-0"},
        "destination": {"namespace": "db", "pod_name": "pg-0"},
        "node_name": "default/n1",
    }
    lines = ({"flow": flow | fields | {"time": f"2026-09-28T10:20:0{n}Z"}} for n in range(count))
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def as_jq_prints(lines):
    return "\n".join(
        json.dumps(json.loads(one), indent=2, sort_keys=True) for one in lines.splitlines()
    )


def chart(separator=",", slow="1.2 s", usual="900 µs"):
    rows = [["Time", "n1 sda", "n2 sda", "n3 sda"]]
    rows += (
        [f"2026-09-28 10:{n:02}:00", usual, usual, slow if n > 19 else usual] for n in range(30)
    )
    return "\n".join(map(separator.join, rows))


@pytest.mark.parametrize(
    ("content", "cause", "entity"),
    [
        (
            "$ smartctl -a /dev/sdb\n"
            + SMART.format(verdict="FAILED!", when="FAILING_NOW", pending=8),
            "drive_media_failure",
            "sdb",
        ),
        (
            SMART.format(verdict="PASSED", when="-", pending=8),
            "drive_has_bad_blocks",
            "unnamed drive",
        ),
        (
            {"device": {"name": "/dev/sdc"}, "smart_status": {"passed": False}},
            "drive_media_failure",
            "sdc",
        ),
        (info("ok", "faulty", "ok", "ok"), "drive_reported_unusable", "/data"),
        (info("ok", "ok", "down", "ok"), "server_reported_down", "h2"),
        (flows(4, drop_reason_desc="POLICY_DENIED"), "flows_denied_by_policy", "api-0"),
        (
            as_jq_prints(flows(4, drop_reason_desc="POLICY_DENIED")),
            "flows_denied_by_policy",
            "api-0",
        ),
        (as_jq_prints(json.dumps(info("ok", "ok", "down", "ok"))), "server_reported_down", "h2"),
        (chart().replace("sda", "SDA"), "slow_drive", "sda"),
        (chart().replace("\n", ",seen\n"), "slow_drive", "sda"),
        (
            "\n".join(",".join(row.split(",")[::-1]) for row in chart().split("\n")),
            "slow_drive",
            "sda",
        ),
        (chart(), "slow_drive", "sda"),
        ("sep=;\r\n" + chart(";", "1,2 s", "0,9 ms"), "slow_drive", "sda"),
        ('cilium_bpf_map_pressure{map_name="ct4_global"} 1\n', "cilium_bpf_map_full", "x"),
        (
            "김  오전 1:04\ndn3 dmesg 에 XFS (sdb): Filesystem has been shut down 찍혀요",
            "filesystem_shutdown",
            "sdb",
        ),
    ],
)
def test_a_fault_is_found(folder, content, cause, entity):
    state = investigate(folder({"x": content}) / "x")
    assert state.rca.verdict == "identified"
    assert (state.hypotheses[0].cause, state.hypotheses[0].entity.name) == (cause, entity)


@pytest.mark.parametrize(
    "content",
    [SMART.format(verdict="PASSED", when="-", pending=0), info(*["ok"] * 4), chart(slow="1 ms")],
)
def test_a_healthy_report_is_no_fault(folder, content):
    assert investigate(folder({"x": content}) / "x").rca.verdict == "no_fault_found"


def test_the_quorum_of_an_erasure_set_is_worked_out(folder):
    state = investigate(folder({"x": info("ok", "offline", "down", "ok")}) / "x")
    (erasure_set,) = state.impact.erasure_sets
    assert (erasure_set.online, erasure_set.read_quorum, erasure_set.write_quorum) == (2, 2, 3)


def test_a_flow_is_an_edge_from_the_caller_and_routine_drops_are_not_evidence(folder, collect):
    replies = flows(
        3, verdict="FORWARDED", is_reply=True, source={"namespace": "a", "pod_name": "b"}
    )
    raw = collect(
        folder({"x": flows(5, drop_reason_desc="STALE_OR_UNROUTABLE_IP") + replies}) / "x"
    )
    assert [
        (s.labels["source_workload"], s.labels["destination_workload"]) for s in raw.series
    ] == [("api", "pg")]
    assert (raw.logs, raw.coverage.read["flows"]) == ([], 8)


def test_a_scrape_keeps_its_labels_and_times(folder, collect):
    text = '# HELP m a\nm{a="x\\"} y",b="2"} 1.5e3 1790590800000\nm{a="z"} NaN\n# EOF\n'
    (series,) = collect(folder({"x": text}) / "x").series
    assert (series.labels["a"], series.times, series.values) == ('x"} y', [1790590800], [1500])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            {"smartctl": {"messages": [{"string": "Permission denied"}]}},
            "no health data: Permission",
        ),
        ('Time,a\n2026-09-28 10:20:00,"1,234"', "line 2: the comma in 1,234 is ambiguous"),
        ("Time,a\n01/02/2026 10:20,1", "line 2: not a date with a time of day, year first"),
    ],
)
def test_output_with_nothing_to_judge_says_why(folder, collect, content, message):
    with pytest.raises(InputError, match=message):
        collect(folder({"x": content}) / "x")
