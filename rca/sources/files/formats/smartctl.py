"""`smartctl` as text or JSON, read as the series that smartctl_exporter would give."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rca.errors import InputError
from rca.kube.fields import Fields
from rca.parsing import text_of
from rca.sources.files.content import Content, plain
from rca.sources.files.gathered import Format, Gathered, Setting
from rca.state.raw import Series

_JSON = re.compile(
    r'"(?:smartctl|smart_status|ata_smart_attributes|scsi_version|json_format_version)"\s*:'
)
_TEXT = re.compile(r"(?m)^smartctl \d+\.\d|^=== START OF (?:READ )?SMART DATA SECTION")
_REPORT = re.compile(r"(?m)^(?=(?:.*[$#] )?(?:sudo )?smartctl (?:\d+\.\d|-|/))")
_DEVICE = re.compile(r"\b(nvme\d+(?:n\d+)?|sd[a-z]{1,2})(?![a-z0-9])")
_VERDICT = re.compile(
    r"(?m)^SMART (?:overall-health self-assessment test result|Health Status): (\w+)"
)
_ATTRIBUTE = re.compile(
    r"(?m)^ *\d+ (\w[\w-]+) +(?:0x\w+|[-A-Z]{6}) +\d+ +\d+ +[\d-]+ .*?[-a-zWT] +(\d+)"
)
_NVME = {
    "critical_warning": "Critical Warning",
    "available_spare": "Available Spare",
    "available_spare_threshold": "Available Spare Threshold",
    "percentage_used": "Percentage Used",
    "media_errors": "Media and Data Integrity Errors",
    "num_err_log_entries": "Error Information Log Entries",
}
_BAD_BLOCKS = ("media_errors", "Current_Pending_Sector", "Offline_Uncorrectable")


class _Report(NamedTuple):
    device: str
    time: float | None
    values: dict[str, float]  # by the metric's name after `smartctl_device_`
    attributes: dict[str, float]  # an ATA drive's raw counts


def recognises(content: Content) -> bool:
    return bool((_JSON if content.is_json else _TEXT).search(content.head))


def read(content: Content, gathered: Gathered) -> None:
    named = _DEVICE.search(content.path.name.replace("_", " "))
    if content.is_json:
        documents = map(Fields, gathered.sound(content.documents()))
        reports = [_from_json(document, content.name) for document in documents]
    else:
        reports = list(_from_text(plain(text_of(content.bytes())), content.name))
    for report in reports:
        if named and not report.device.startswith("/"):
            report = report._replace(device=named[1])
        gathered.later.append(partial(_add, report, content, gathered))


def _from_json(report: Fields, name: str) -> _Report:
    log = report["nvme_smart_health_information_log"]
    values = {key: float(log.number(key)) for key in _NVME if key in log.data}
    if isinstance(passed := report.get("smart_status.passed"), bool):
        values["smart_status"] = passed
    attributes = {
        row.text("name"): float(row.number("raw.value"))
        for row in report.each("ata_smart_attributes.table")
    }
    if not values and not attributes:
        said = [message.text("string") for message in report.each("smartctl.messages")]
        raise _no_data(name, said)
    # Behind a RAID controller, several drives have one device name.
    slot = re.search(r"megaraid,(\d+)", report.text("device.type"))
    device = report.text("device.name") + (f"_megaraid_{slot[1]}" if slot else "")
    return _Report(device, report.number("local_time.time_t") or None, values, attributes)


def _from_text(text: str, name: str) -> Iterator[_Report]:
    """One file may hold several reports, each perhaps after its command."""
    device, found = "", False
    for report in _REPORT.split(text):
        device = next(iter(re.findall(r"/dev/\w+", report.partition("\n")[0])), device)
        values = {}
        for key, label in _NVME.items():
            if stated := re.search(rf"(?m)^{label}: +(0x[0-9a-fA-F]+|\d[\d,.' ]*)", report):
                number = stated[1]
                values[key] = float(int(number, 16) if "x" in number else re.sub(r"\D", "", number))
        if verdict := _VERDICT.search(report):
            values["smart_status"] = verdict[1] in ("PASSED", "OK")
        attributes = {label: float(raw) for label, raw in _ATTRIBUTE.findall(report)}
        if values or attributes:
            serial = re.search(r"(?mi)^Serial Number: +(\S+)", report)
            yield _Report(device or (serial[1] if serial else ""), None, values, attributes)
            device, found = "", True
    if not found:
        raise _no_data(name, re.findall(r"(?m)^.*(?:failed|Unavailable).*", text))


def _no_data(name: str, said: list[str]) -> InputError:
    return InputError(": ".join([f"{name}: smartctl gave no health data", *said[:1]]))


def _add(report: _Report, content: Content, gathered: Gathered, setting: Setting) -> None:
    labels = {
        "node": setting.writers.host_of(content.path) or "an unnamed host",
        "device": report.device.removeprefix("/dev/") or "unnamed drive",
    }
    # Its counts last, so they hold for an incident that the other files date a little later.
    times = [setting.stated or report.time or setting.saved]
    add = gathered.raw.series.append
    for key, value in report.values.items():
        add(Series(f"smartctl_device_{key}", labels, times, [float(value)], content.origin))
    counts = report.values | report.attributes
    if bad := [counts[name] for name in _BAD_BLOCKS if name in counts]:
        add(Series("smartctl_report_bad_blocks", labels, times, [max(bad)], content.origin))
    for name, value in report.attributes.items():
        which = {"attribute_name": name, "attribute_value_type": "raw"}
        add(Series("smartctl_device_attribute", labels | which, times, [value], content.origin))


FORMAT = Format("smartctl", recognises, read)
