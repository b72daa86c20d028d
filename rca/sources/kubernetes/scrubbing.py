"""Secret values from pod specs and ConfigMaps, which a log line may echo in any form."""

from rca.secrets import known_secrets, scrubber
from rca.state.raw import LogLine, Objects


def scrubbed(lines: list[LogLine], objects: Objects) -> list[LogLine]:
    scrub = scrubber(known_secrets(objects))
    return [line._replace(text=scrub(line.text)) for line in lines]
