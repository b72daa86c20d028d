"""Numbers as an engineer would say them."""

_SECONDS = {"ns": 1e-9, "µs": 1e-6}


def quantity(value: float, unit: str = "") -> str:
    if unit.startswith("ratio"):
        return f"{_number(value * 100)}%{unit.removeprefix('ratio')}"
    if unit in _SECONDS:
        value, unit = value * _SECONDS[unit], "s"
    if unit == "s" and 0 < abs(value) < 1:
        return f"{_number(value * 1000)} ms"
    if unit in ("bytes", "bytes/s"):
        prefixes = ("", "Ki", "Mi", "Gi", "Ti", "Pi")
        power = min(max(int(abs(value)).bit_length() - 1, 0) // 10, len(prefixes) - 1)
        return f"{_number(value / 1024**power)} {prefixes[power]}B{unit.removeprefix('bytes')}"
    return f"{_number(value)} {unit}".strip().replace(" /", "/").replace(" %", "%")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
