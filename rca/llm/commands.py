"""Which of the model's commands a report may show.

A tired engineer pastes commands, and a log line can dictate one to the model.
"""

import re

_DESTROYS = re.compile(
    r"""(?<![\w-])(?:
        rm|rmdir|rb|del|truncate|flush(?:all|db)|purge|prune|uninstall|destroy
        | wipe\w*|erase|shred|dd|mkfs\S*|blkdiscard|sgdisk|sanitize|(?:pv|vg|lv)remove
        | drop\ (?:table|database|schema|index|user|role)
        | delete(?!\ pods?\ \w[\w.-]*(?:\ -n\ \S+)?$)  # one pod comes back
    )(?![\w=./-])
    | \s--?X?delete\b | --remove\b | format\ /dev | >\s*/dev/(?!null)""",
    re.I | re.X,
)
_INTERPRETER = r"(?:sudo\s+(?:-\S+\s+)*)?(?:\S*/)?(?:(?:ba|z|da)?sh|python\d?|perl|nc|source)"
_RUNS_A_SCRIPT = re.compile(
    rf"\|\s*{_INTERPRETER}\b(?! -m json)|(?:^|[;&\n]\s*)(?:{_INTERPRETER}\s+[^-\s]|\./)"
    r"|\beval\b|<\(|(?:\$\(|`)\s*(?:curl|wget)"
    r"|\b(?:echo|printf)\b.*base64|base64.*<<"  # an encoded text could say anything
)
_CHANGES = re.compile(
    r"""(?<![\w./=-])(?:
        apply|patch|edit|scale|restart|undo|drain|(?:un)?cordon|taint|delete|create|replace
        | set|start|stop|kill|reboot|enable|disable|upgrade|rollback|install|add|remove
        | update|alter|insert|put|mv|chmod|chown
    )(?![\w./=-])
    | \bsysctl\ -w | -X\ ?(?:POST|PUT|PATCH)""",
    re.I | re.X,
)
_SEARCH = re.compile(r"""\b[ez]?grep(?: -\w+)* (?:'[^']*'|"[^"$`]*"|\w+)""")
_HOST = re.compile(r"://([\w.-]+)|\b(?:curl|wget)\b[^|;&]*?\s([a-z][\w-]*(?:\.[\w-]+)+)[/:]")


def is_safe(command: str, facts: str) -> bool:
    """Its words show no deletion of data, and it runs nothing from elsewhere."""
    acting = _acting(command)
    return not (_DESTROYS.search(acting) or reaches_out(acting, facts))


def reaches_out(text: str, facts: str) -> bool:
    """It runs a script, or has the address of a host that the facts do not name."""
    hosts = {url or bare for url, bare in _HOST.findall(text)} - {"localhost", "127.0.0.1"}
    return bool(_RUNS_A_SCRIPT.search(text)) or any(host not in facts for host in hosts)


def changes_something(command: str) -> bool:
    return bool(_CHANGES.search(_acting(command)))


def _acting(command: str) -> str:
    """The command without the words that it only searches for."""
    return _SEARCH.sub("grep", command)
