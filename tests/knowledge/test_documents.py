import io
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from rca.errors import InputError
from rca.knowledge.index.roles import section_role, topic
from rca.knowledge.ingest.documents import Metadata, parse
from rca.knowledge.ingest.sections import CHUNK_LENGTH, split
from tests.knowledge.site import LICENCE

MARKDOWN = "# Fan alarm\n\n## Symptoms\n\nThe fan is loud.\n\n## Fix\n\nReplace the fan.\n"


def chunks(name, data):
    data = data.encode() if isinstance(data, str) else data
    return split(Path(name), *parse(Path(name), data, Metadata()))


def pdf(*lines):
    writer = PdfWriter()
    page = writer.add_blank_page(600, 800)
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(k): NameObject(v) for k, v in names.items()})
    fonts = DictionaryObject({NameObject("/F"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    stream = ContentStream(None, writer)
    drawn = (f"BT /F {s} Tf 50 {750 - 40 * n} Td ({t}) Tj ET" for n, (s, t) in enumerate(lines))
    stream.set_data("\n".join(drawn).encode())
    page.replace_contents(stream)
    writer.write(file := io.BytesIO())
    return file.getvalue()


SAME = {
    "plain.md": MARKDOWN,
    "windows.md": b"\xef\xbb\xbf" + MARKDOWN.replace("\n", "\r\n").encode(),
    "wiki.md": MARKDOWN.replace(" ", "\xa0").replace("\n", " \n"),
    "notepad.md": MARKDOWN.encode("utf-16"),
    "underlined.md": "Fan alarm\n==\nSymptoms\n--\nThe fan is loud.\n\nFix\n--\nReplace the fan.",
    "label.md": "---\nTitle: Fan alarm\n---\n**Symptoms:** The fan is loud.\nFix: Replace the fan.",
    "text.txt": "Fan alarm\n\nSymptoms:\nThe fan is loud.\n\nFix\nReplace the fan.\n",
    "page.html": "<title>Fan alarm</title><style>p{}</style><nav>Home</nav><h2>Symptoms</h2>"
    "<p>The <a href=x>fan</a> is loud.<h2>Fix</h2><p>Replace the fan.</p><script>x()</script>",
    "print.pdf": pdf(
        (20, "Fan alarm"),
        (14, "Symptoms"),
        (10, "The fan is loud."),
        (14, "Fix"),
        (10, "Replace the fan."),
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_gives_the_same_sections(name):
    passages = [chunk.passage for chunk in chunks(name, SAME[name])]
    assert [(p.title, p.section, p.content, p.document_type) for p in passages] == [
        ("Fan alarm", "Symptoms", "The fan is loud.", "troubleshooting"),
        ("Fan alarm", "Fix", "Replace the fan.", "troubleshooting"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.md", b"caf\xe9 \xff\xff\xff", "save it as UTF-8"),
        ("a.md", "---\ntitle: a: b\n---\ntext", "front matter"),
        ("a.md", "---\ndocument_type: poem\n---\ntext", "document_type"),
        ("a.txt", b"binary\0data", "not a text file"),
        ("a.pdf", b"<html>", "not a readable PDF"),
        ("a.pdf", pdf(), "OCR"),
        ("a.docx", b"PK", "not a readable Word document"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "password"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("a.doc", b"{\\rtf1 text}", "save it as .docx"),
        ("a.hwp", b"HWP", "not one of"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(name, data, said):
    with pytest.raises(InputError, match=f"{name}: .*{said}"):
        chunks(name, data)


def test_front_matter_stays_text():
    front = "---\nproduct: [MinIO AIStor]\nversion: 1.30\nDocument-Type: Postmortem\n---\nText."
    (chunk,) = chunks("a.md", front)
    assert chunk.labels.model_dump() == {
        "product": ["aistor", "minio"],
        "component": [],
        "version": ["1.30"],
        "document_type": ["incident"],
    }


def test_a_comment_in_a_code_block_is_no_heading():
    (chunk,) = chunks("a.md", "# Title\n\n```sh\n# a comment\nls\n```\n")
    assert (chunk.passage.section, chunk.passage.content) == ("", "```sh\n# a comment\nls\n```")


def test_korean_saved_by_a_mac_reads_the_same():
    text = "# 팬\n\n## 조치 방법\n\n교체합니다."
    assert chunks("a.md", unicodedata.normalize("NFD", text)) == chunks("a.md", text)


def test_each_problem_of_a_manual_keeps_its_own_cause_and_steps():
    nested = (text.replace("# ", "### ") for text in (LICENCE, MARKDOWN))
    found = chunks("a.md", "# Manual\n\n## Troubleshooting\n\n" + "\n".join(nested))
    licence, fan = found[0], found[-1]
    assert licence.passage.explanation == "A second host has checked out the only licence seat."
    assert [section_role(name) for name, _ in licence.remedies] == ["verification", "mitigation"]
    assert (fan.passage.explanation, topic(fan.passage.section)) == ("", "Fan alarm")
    assert [text for _, text in fan.remedies] == ["Replace the fan."]


@pytest.mark.parametrize(
    ("section", "role"),
    [
        ("3. Root cause analysis", "cause"),
        ("How to fix it", "mitigation"),
        ("Diagnosis > Slow disk", "verification"),
        ("재발 방지", "prevention"),
        ("DNS resolution fails", None),
        ("Troubleshooting > Health checks fail", None),
    ],
)
def test_a_heading_gives_its_role(section, role):
    assert section_role(section) == role


@given(st.lists(st.tuples(st.sampled_from(["", "- ", "> ", "    ", "1. "]), st.integers(1, 700))))
def test_splitting_loses_no_word_and_keeps_chunks_short(blocks):
    text = "\n\n".join(start + "word " * count for start, count in blocks)
    contents = [chunk.passage.content for chunk in chunks("a.md", text)]
    assert " ".join(contents).split() == text.split()
    assert all(len(content) <= CHUNK_LENGTH + 2 for content in contents)
