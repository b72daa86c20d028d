"""API objects in JSON or YAML: one, a list, several documents, or `cluster-info dump`'s stream."""

import re
from collections.abc import Iterator
from typing import Any

from rca.errors import InputError
from rca.kube.fields import Fields
from rca.kube.kinds import plural_of
from rca.parsing import MAX_DUMPED_BYTES, MB
from rca.sources.files.arranging import kind_by_path, kind_by_shape
from rca.sources.files.content import Content, documents_in, tidy
from rca.sources.files.gathered import Format, Gathered, Listed, LogFile
from rca.sources.files.snapshot_logs import END, START

_JSON = re.compile(r'\s*(?:\[\s*)?\{(?s:.*?)"(?:apiVersion|items|metadata)"\s*:')
_YAML = re.compile(
    r"(?:(?:#.*|---.*|\s*)\n)*(?:- )?(?:apiVersion|items|metadata|kind|data|spec):\s"
)
_PREAMBLE = re.compile(r'(?:[A-Za-z].*\n|\n){1,12}(?=\{\s*"(?:kind|apiVersion)")')  # before JSON
_TEXT_OR_NONE = {str, type(None)}
_EMPTY = ("[]", "null")
_NO_OBJECTS = ("APIResourceList", "APIGroupList", "Kustomization", "Config", "SupportBundle")


def recognises(content: Content) -> bool:
    head = content.head
    if head.strip() in _EMPTY:
        return bool(kind_by_path(content.path))
    return bool(
        _JSON.match(_without_preamble(head))
        or _YAML.match(head)
        or re.search(r"(?m)^apiVersion: ", head)
    )


def read(content: Content, gathered: Gathered) -> None:
    before = len(gathered.listed), len(gathered.errors)
    text = _without_logs(content, gathered) if _may_hold_logs(content) else content.text()
    text = _without_preamble(text)
    documents = [[]] if text.strip() in _EMPTY else documents_in(text, content.name)
    for document in gathered.sound(documents):
        gathered.listed += _listed(document, content, gathered)
    if before == (len(gathered.listed), len(gathered.errors)):
        gathered.unread.append(content.file.path)


def _without_preamble(text: str) -> str:
    return text[found.end() :] if (found := _PREAMBLE.match(text)) else text


def _may_hold_logs(content: Content) -> bool:
    """The stream of `kubectl cluster-info dump` begins with the nodes, and is indented."""
    is_indented = "\n " in content.head  # else it may be all one line, too long to read as a line
    return is_indented and bool(re.search("NodeList|nodeInfo|kubernetes.io/hostname", content.head))


def _without_logs(content: Content, gathered: Gathered) -> str:
    """Each line of a log is left blank, so that an error has the right line number."""
    parts, size, in_log, has_logs = [], 0, False, False
    for batch in content.lines():
        for place, line in enumerate(batch):
            if in_log or START.match(line):
                batch[place] = "}" if line.startswith("}") and not in_log else ""
                has_logs, in_log = True, END not in line
        parts.append("\n".join(batch))
        if (size := size + len(parts[-1])) > MAX_DUMPED_BYTES:
            raise InputError(
                f"{content.name}: objects past the limit of {MAX_DUMPED_BYTES // MB} MB"
            )
    if has_logs:
        gathered.log_files.append(LogFile(content.file, None, marked=True))
    return tidy("\n".join(parts))


def _listed(document: Any, content: Content, gathered: Gathered) -> Iterator[Listed]:
    stated = str(document.get("kind") or "") if isinstance(document, dict) else ""
    if stated == "Status" and document.get("status") == "Failure":
        gathered.gaps.append(f"{content.origin} holds the API's refusal: {document.get('reason')}")
        return
    if stated in _NO_OBJECTS and not _is_object(document):
        return
    if _is_object(document):
        items, complete = [document], False
    elif isinstance(document, dict) and "items" in document:
        items, complete = document["items"] or [], True
        stated = stated.removesuffix("List")
    elif isinstance(document, list) and (not document or any(map(_is_object, document))):
        items, complete = document, True
    else:
        return
    if not isinstance(items, list):
        gathered.errors.append(InputError(f"{content.name}: items: expected a list"))
        return
    sound = list(filter(_is_object, items))
    if len(sound) < len(items):
        number = next(n for n, item in enumerate(items) if not _is_object(item))
        cause = f"items[{number}]: not an object with metadata.name"
        gathered.errors.append(InputError(f"{content.name}: {cause}"))
        if not sound:
            return
    # Go clients leave the kind out of what they list.
    plural = (
        plural_of(stated, str(document.get("apiVersion") or ""))
        if stated
        else (sound and kind_by_shape(sound[0]))
        or _kind_by_link(document)
        or kind_by_path(content.path)
    )
    if plural or any(item.get("kind") for item in sound) or not sound:
        whole = complete and len(sound) == len(items)
        yield Listed(content.path, plural, sound, whole)


def _kind_by_link(document: Any) -> str:
    """Before 1.20, a list had its own address."""
    link = Fields(document).text("metadata.selfLink")
    return "" if _is_object(document) else link.rpartition("/")[2]


def _is_object(item: Any) -> bool:
    if not isinstance(item, dict) or not isinstance(metadata := item.get("metadata"), dict):
        return False
    optional = {
        type(metadata.get("namespace")),
        type(item.get("kind")),
        type(item.get("apiVersion")),
    }
    return isinstance(metadata.get("name"), str) and optional <= _TEXT_OR_NONE


FORMAT = Format("API objects", recognises, read)
