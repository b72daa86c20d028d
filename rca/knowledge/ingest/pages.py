"""Web pages, Confluence's exports and Word documents, all by way of HTML."""

import email
import email.policy
import io
import zipfile
from itertools import chain
from typing import TYPE_CHECKING, Any

from rca.knowledge.ingest.tables import as_sections
from rca.parsing import text_of

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

Read = tuple[dict[str, Any], str]  # what the file states of itself, and its Markdown

MAX_UNPACKED_TEXT = 100 << 20

_NOT_CONTENT = "title, script, style, nav, footer, noscript, template, svg, xml"
_WORD_97 = b"\xd0\xcf\x11\xe0"  # also how a .docx with a password begins


def html(data: bytes) -> Read:
    from bs4 import BeautifulSoup
    from bs4.dammit import EncodingDetector

    declared = (EncodingDetector.find_declared_encoding(data, is_html=True) or "").lower()
    # Korean pages say EUC-KR and use all of CP949, as browsers allow.
    own = declared in ("", "euc-kr", "ks_c_5601-1987")
    return _read(BeautifulSoup(text_of(data) if own else data, "html.parser"))


def word_export(data: bytes) -> Read:
    """Confluence's "Export to Word" writes a web page in a MIME message, and names it `.doc`."""
    if data.startswith(_WORD_97):
        raise ValueError("a Word 97 document; save it as .docx")
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return html(data)
    page = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
    if page is None or not isinstance(content := page.get_payload(decode=True), bytes):
        raise ValueError("not Confluence's export or a web archive; save it as .docx")
    return html(content)


def docx(data: bytes) -> Read:
    import mammoth
    from bs4 import BeautifulSoup

    if data.startswith(_WORD_97):
        raise ValueError("it has a password, or is a Word 97 document; save it as a plain .docx")
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(p.file_size for p in parts if "/media/" not in p.filename) > MAX_UNPACKED_TEXT:
            raise ValueError(f"over {MAX_UNPACKED_TEXT >> 20} MB when unpacked")
        converted = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map="p[style-name='Title'] => title:fresh",
            convert_image=lambda _: [],
        )
    except Exception as error:  # on a damaged file, mammoth raises errors of any class
        raise ValueError(f"not a readable Word document ({error})") from None
    return _read(BeautifulSoup(converted.value, "html.parser"))


def _read(page: "BeautifulSoup") -> Read:
    stated = {str(tag["name"]): tag.get("content") for tag in page.select("meta[name]")}
    title = page.title.get_text(" ", strip=True) if page.title else ""
    content: Tag = page
    # Confluence puts the space's name before the title, and breadcrumbs and credits round the text.
    if page.select_one("#title-heading") and (main := page.select_one("#main-content")):
        title, content = title.partition(" : ")[2] or title, main
    for tag in content.select(_NOT_CONTENT):
        tag.extract()
    return stated | {"title": title or stated.get("title")}, _markdown(content)


def _markdown(content: "Tag") -> str:
    from markdownify import MarkdownConverter

    class Converter(MarkdownConverter):
        def convert_table(self, el: "Tag", text: str, parent_tags: set[str]) -> str:
            """A cell may hold lists and code, which a row of a Markdown table would flatten."""
            rows = [[*map(cell, row)] for row in _cells(el)]
            sections = as_sections(rows)
            if not sections and el.find("table"):  # it only lays out the page
                sections = "\n\n".join(chain.from_iterable(rows))
            return f"\n\n{sections or text.strip()}\n\n"

    converter = Converter(
        heading_style="ATX", escape_underscores=False, escape_asterisks=False, strip=["a", "img"]
    )

    def cell(tag: "Tag") -> str:
        return converter.convert(tag.decode_contents()).strip()

    for table in content.select("table table table table"):  # each level doubles the work
        table.name = "div"
    return converter.convert_soup(content)


def _cells(table: "Tag") -> list[list["Tag"]]:
    """A cell that is merged down over several rows stands in each of them."""
    rows = [
        list(row.find_all(("td", "th"), recursive=False))
        for row in table.select(":scope > tr, :scope > * > tr")
    ]
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            span = str(cell.get("rowspan", ""))
            if span.isdecimal() and int(span) > 1 and number + 1 < len(rows):
                cell["rowspan"] = str(int(span) - 1)
                rows[number + 1].insert(column, cell)
    return rows
