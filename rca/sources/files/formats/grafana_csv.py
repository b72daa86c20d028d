"""Grafana's CSV export: a column for each series, or rows of series, time and value."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile

from rca.errors import InputError
from rca.sources.files.content import Content
from rca.sources.files.formats.logs import may_be_a_log
from rca.sources.files.formats.scrape import labels_in
from rca.sources.files.gathered import Format, Gathered
from rca.sources.files.snapshot_metrics import finite_samples
from rca.state.raw import Series

_HEADER = re.compile(
    r'(?im)^ *"? *(?:time|timestamp|시간) *"? *([,;\t])'
    r'|([,;\t]) *"? *(?:time|timestamp|시간) *"? *(?:\2|$)'
)
_TIME_COLUMNS = ("time", "timestamp", "시간")
_VALUE = re.compile(r"([-+]?[\d.,]*\d(?:[eE][-+]?\d+)?) ?(.{0,12})")
_NO_VALUE = ("", "-", "null", "undefined", "nan", "n/a", "no data", "inf", "+inf", "-inf", "∞")
# "Formatted data" shows each value in the unit that suits it, so one column has several.
_UNITS = {
    **{unit: ("seconds", 1e-3**power) for power, unit in enumerate(("s", "ms", "µs", "ns"))},
    "us": ("seconds", 1e-6),
    "μs": ("seconds", 1e-6),
    "%": ("percent", 1.0),
    **dict.fromkeys(("min", "mins"), ("seconds", 60.0)),
    **dict.fromkeys(("hour", "hours"), ("seconds", 3600.0)),
    **{f"{prefix}B": ("bytes", 1e3**power) for power, prefix in enumerate(("", *"kMGTP"))},
    **{f"{prefix}iB": ("bytes", 1024.0**power) for power, prefix in enumerate("KMGTP", 1)},
    **{f"{prefix}b": ("bits", 1e3**power) for power, prefix in enumerate(("", *"kMGTP"))},
}
_MULTIPLES = {"K": 1e3, "M": 1e6, "Mil": 1e6, "Bil": 1e9}
_QUERY = re.compile(r"([a-zA-Z_:][\w:]*)?\{(.*)\}")
_DEVICE = re.compile(r"(?:/dev/)?(?:nvme\d+(?:n\d+)?|(?:sd|vd|xvd)[a-z]{1,2}\d*|dm-\d+)")
_EXPORT_SUFFIX = re.compile(r"-data-.*")  # Grafana names the file <panel>-data-<date>


def recognises(content: Content) -> bool:
    """A header with a column of times, and rows below it."""
    if content.is_json or may_be_a_log(content.path):
        return False
    lines = content.first_lines[:6]
    header = next((n for n, line in enumerate(lines) if _HEADER.search(line)), None)
    if header is None:
        return False
    delimiter = _delimiter(content)
    return all(delimiter in row for row in lines[header + 1 : header + 3])


def read(content: Content, gathered: Gathered) -> None:
    points: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    units: dict[str, str] = {}
    cells = list(_cells(content))
    numeric = {legend for _, legend, _, cell in cells if _VALUE.fullmatch(cell)}
    for line, legend, time, cell in cells:
        if legend not in numeric:  # a column of remarks
            continue
        try:
            moment = gathered.clock.read(time)
            if moment and cell.lower() not in _NO_VALUE:
                value, unit = _quantity(cell, content)
                points[legend].append((moment.timestamp(), value))
                units[legend] = unit or units.get(legend, "")
        except ValueError as error:
            raise InputError(f"{content.name}: line {line}: {error}") from None
    if not points:
        raise InputError(f"{content.name}: a table with no values")
    panel = _EXPORT_SUFFIX.sub("", content.path.stem)
    for legend, samples in points.items():
        name, labels = _identity(legend, panel, units[legend])
        gathered.raw.series.append(Series(name, labels, *finite_samples(samples), content.origin))


def _cells(content: Content) -> Iterator[tuple[int, str, str, str]]:
    """Each value, with its line, its series and its time."""
    reader = csv.reader(
        io.StringIO(content.text()), delimiter=_delimiter(content), skipinitialspace=True
    )
    rows = ([cell.strip() for cell in row] for row in reader)
    try:
        rows_ = dropwhile(lambda row: not set(map(str.lower, row)) & {*_TIME_COLUMNS}, rows)
        header = next(rows_, [])
        names = [name.lower() for name in header]
        time = next((n for n, name in enumerate(names) if name in _TIME_COLUMNS), 0)
        series = next((n for n, name in enumerate(names) if name in ("series", "metric")), None)
        for row in rows_:
            if len(row) > max(time, series or 0) and row[time] and row != header:
                for column, (name, cell) in enumerate(zip(header, row, strict=False)):
                    if name and column not in (time, series):
                        yield (
                            reader.line_num,
                            name if series is None else row[series],
                            row[time],
                            cell,
                        )
    except csv.Error as error:
        raise InputError(f"{content.name}: line {reader.line_num}: {error}") from None


def _delimiter(content: Content) -> str:
    return header[1] or header[2] if (header := _HEADER.search(content.head)) else ","


def _quantity(cell: str, content: Content) -> tuple[float, str]:
    """The value in its base unit, and that unit's name."""
    if not (found := _VALUE.fullmatch(cell.replace("\xa0", " "))):
        raise ValueError(f"{cell[:40]!r} is not a number")
    number, unit = found.groups()
    if re.fullmatch(r"-?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})", number):
        number = number.replace(",", "")
    elif re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", number):
        raise ValueError(f"the comma in {number} is ambiguous; export without Formatted data")
    rate = "_per_second" if unit.endswith("/s") else ""
    name, scale = _UNITS.get(unit.removesuffix("/s"), ("", 0))
    if not name:
        scale = _MULTIPLES.get(unit.partition(" ")[0], 1)
    return float(number.replace(",", ".")) * scale, name and name + rate


def _identity(legend: str, panel: str, unit: str) -> tuple[str, dict[str, str]]:
    """A series' name and labels. Grafana gives only its legend, and the panel's title."""
    title = "_".join(re.findall(r"[^\W_]+", panel.lower()))
    name = title if title.endswith(unit) else f"{title}_{unit}"
    if query := _QUERY.fullmatch(legend):
        return query[1] or name, labels_in(query[2])
    words = re.findall(r"[\w./:-]*\w", legend.lower())
    places = [word for word in words if _DEVICE.fullmatch(word) or word.startswith("/")]
    others = [word for word in words if word not in places]
    if not places:
        kind = "node" if re.search(r"node|host|노드", title) else "service"
        return name, {kind: "-".join(others) or title}
    labels = {"device" if _DEVICE.fullmatch(places[0]) else "drive": places[0]}
    labels |= {"node": others[0] if others else "an unnamed host", "legend": " ".join(others[1:])}
    # The only time that is charted for each drive is how long its operations take.
    return "disk_latency_seconds" if unit == "seconds" else name, labels


FORMAT = Format("Grafana's CSV", recognises, read)
