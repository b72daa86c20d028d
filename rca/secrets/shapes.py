"""Secrets known by their shape or their place: in addresses, sentences and vendors' formats.

Every repeat in a pattern is bounded or consumes what it scans, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import partial

from rca.secrets.values import NO_VALUE, Span

# With no `=` or `:` before it, a value is told from the next word by its mix of letters and digits.
_IN_PROSE = (
    r"(?![/\[(<${-]|\d{4}-\d\d)(?=\S{0,64}\d)(?=\S{0,64}[A-Za-z])(?![^\s=:]{0,64}(?:=\w|:))"
    r"""(?P<secret>[^\s"'`]{6,256}[^\s"'`.,;)])"""
)
# Each removes its group `secret`. The words are a cheap test of whether it can match at all.
_SHAPES = [
    (words.split(), re.compile(pattern, re.ASCII))  # Korean puts no space after a word
    for words, pattern in (
        (
            "private",
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
            r"(?P<secret>(?>(?:(?!-----END)[\s\S])+))",
        ),
        (
            "@",
            r"""://[^\s:/"']{0,128}+:(?!\d{1,5}[/?,])"""
            r"""(?P<secret>[^\s/"]{1,256}|[^\s@"']{1,256}+)@(?!sha\d{3}:)""",
        ),
        ("@", r"://(?P<secret>[\w-]{20,256}+)@(?!sha\d{3}:)"),
        ("@tcp( @unix(", r"\w:(?!//)(?P<secret>[^\s:]{1,128})@(?:tcp|unix)\("),
        ("jdbc:oracle", r"jdbc:oracle:\w{1,8}:\w{1,64}/(?P<secret>[^\s@]{1,128}+)@"),
        (
            "sig key=",
            r"(?i)(?:signature|(?:[?&;]|\\u0026)(?:sig|key))=(?P<secret>[\w%+/=.~-]{8,}+)",
        ),
        ("bearer", r"(?i)\bbearer {1,4}(?![a-z_-]{1,20}+(?![\w+/=~]))(?P<secret>[\w.+/=~-]{8,}+)"),
        (
            "password passphrase 비밀번호 비번 패스워드",
            r"""(?i)(?:\bpass(?:word|phrase)(?: (?:for|of) [^\n,;]{1,60}?(?= (?:is|was|to) ))?"""
            r"""(?: (?:is|was|now|changed|set|reset|to)){0,3}"""
            r"""|(?:비밀번호|비번|패스워드)[은는이가을를]?) ["'`]?""" + _IN_PROSE,
        ),
        (
            "token key",
            r"""\b(?i:token|(?:api|access|secret) key)(?: is| was)? ["'`]?"""
            r"(?![a-z0-9]++[-/.:])" + _IN_PROSE,
        ),
        ("cookie:", r"""(?i)cookie: ?(?P<secret>[\w.-]{1,80}+=[^\r\n"']*+)"""),
        (
            "identified password",
            r"""(?i)\b(?:identified (?:with \w{1,40} )?by|(?:with|set|login|encrypted) password)"""
            r""" \\?(?P<quote>["'])(?P<secret>[^"'\n]{1,256}?)\\?(?P=quote)""",
        ),
        (" >", r"\buser \S{1,64} on (?:\S{1,64} ){0,4}?>(?P<secret>\S++)"),  # a Redis ACL
        ("loginmodule", r"""\buser_(?!name)\w{1,64}+=\\?"(?P<secret>[^"\\\n]{1,256}+)"""),  # JAAS
        ("createuser", r""" (?:SHA|MD5|AES|DES)[\d-]{0,4} "?(?P<secret>[^\s"]{8,256}+)"""),  # SNMP
        (
            "__construct( _connect(",  # PHP's stack traces show a call's arguments
            r"(?:(?:PDO|mysqli)->__construct|mysqli?_connect)\((?:'[^'\n]{0,200}+', ){2}"
            r"'(?P<secret>[^'\n]{1,256}+)",
        ),
        ("login=", r"\blogin=[\w.@-]{1,64}+:(?!//|\d+\b)(?P<secret>\S{1,256}+)"),  # Squid
        ("secret", r'[{;] ?secret "(?P<secret>[^"\n]{1,256}+)";'),  # BIND
        (
            "encrypt",
            r'(?m)^ {0,8}encrypt ?= ?"(?!(?:true|false)")(?P<secret>[^"\n]{1,256}+)',
        ),  # Consul
        ("dns", r"\btls \{\s{1,40}dns \w{1,32} (?![{$])(?P<secret>\S{1,256}+)"),  # Caddy
        ("login", r"\b[A-Za-z]\d{1,6} LOGIN \S{1,128} (?P<secret>\S{1,256}+)"),  # IMAP
        ("lftp", r"\blftp .{0,80}?-u [^\s,]{1,64},(?P<secret>\S{1,256}+)"),
        ("sqlplus", r"sqlplus (?:-\w{1,8} )?\w{1,64}/(?P<secret>[^\s@]{1,128}+)"),
        (
            "$2 $apr1$ $6$ $5$ $argon",
            r"(?P<secret>\$(?:2[aby]|apr1|[56]|argon2i?d?)\$[\w./$=,+]{20,}+)",
        ),
        (":aa", r"\d{8}:(?P<secret>AA[\w-]{30,}+)"),  # Telegram
        (
            "hooks",
            r"(?:hooks\.slack\.com/\w{1,12}|/api/webhooks|/webhookb2)/(?P<secret>[\w/@-]{16,}+)",
        ),
        (
            "eyj akia asia aiza sg. ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xox sk- sk_live"
            " hvs. hf_ npm_",
            r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}"
            r"|SG\.[\w-]{20,32}+\.[\w-]{40,}+"
            r"|(?:gh[posu]_|github_pat_|glpat-|xox[abprs]-|sk[-_]|hvs\.|hf_|npm_)"
            r"(?=[\w-]{0,64}[A-Z])[\w-]{20,}+)",
        ),
    )
]


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    found = pattern.finditer(text)
    return (match.span("secret") for match in found if not NO_VALUE.fullmatch(match["secret"]))


# By the RE2 pattern that a text must match for each to be worth running.
SHAPE_FINDERS = [
    (f"(?i:{'|'.join(map(re.escape, words))})", partial(_spans, pattern))
    for words, pattern in _SHAPES
]
