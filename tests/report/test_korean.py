import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from rca.catalog.locale import language_code, translator
from rca.catalog.locale.korean import joined
from rca.catalog.locale.phrasebook import PLACEHOLDER, Phrasebook
from rca.catalog.locale.translator import Translator
from rca.report import html, markdown
from rca.sources.fake.demo import demo_document
from testbed.direct import investigate
from testbed.phrases import translations, untranslated
from testbed.phrases.python import phrases_in
from tests.report.reading import Page, from_markdown, screen

PHRASES = {
    "Drive {entity} is full.": "드라이브 {entity}이(가) 가득 찼습니다.",
    "{0} on {1}": "{1}의 {0}",
    "{n} drive(s)": "드라이브 {n}개",
    "Disk is slow": "디스크가 느림",
    "storage": "스토리지",
    "It logs “{0}”.": "“{0}”을(를) 기록합니다.",
    "No sign of “{0}”": "“{0!t}” 징후 없음",
    "Secret {source} ({gap}) is missing.": "Secret {source}({gap})이(가) 없습니다.",
}


@pytest.fixture(scope="module")
def messages():
    return [(m.id, m.string) for m in translations("ko") if m.id and m.string not in ("", m.id)]


def test_every_phrase_has_a_translation():
    assert untranslated("ko") == {}, "run: python -m testbed.phrases --update"


def test_a_translation_has_the_blanks_of_its_phrase(messages):
    def blanks(text):
        return set(PLACEHOLDER.findall(text.replace("!t}", "}")))

    assert [english for english, korean in messages if blanks(english) != blanks(korean)] == []


def test_no_particle_after_a_blank_is_fixed_to_one_form(messages):
    fixed = re.compile(r"\}[”`]?(이|가|은|는|을|를|과|와|로|으로)(?![가-힣(])")
    assert [korean for _, korean in messages if fixed.search(korean)] == []


def test_every_phrase_is_recognised_once_it_is_filled_in(messages):
    say = translator("ko")
    filled = (PLACEHOLDER.sub("17", english.replace("(s)", "s")) for english, _ in messages)
    assert [text for text in filled if say.attempt(text).left] == []


@pytest.mark.parametrize(
    ("english", "korean"),
    [
        ("Drive /d1 on dn02 is full.", "드라이브 dn02의 /d1이 가득 찼습니다."),
        ("Drive sdb is full. Disk is slow (3 drives).",
         "드라이브 sdb가 가득 찼습니다. 디스크가 느림 (드라이브 3개)."),
        ("Disk is slow: 1 drive", "디스크가 느림: 드라이브 1개"),
        ("Disk is slow: sda on n1, sdb on n2", "디스크가 느림: n1의 sda, n2의 sdb"),
        ("Disk is slow: storage", "디스크가 느림: storage"),
        ("It logs “Disk is slow”.", "“Disk is slow”를 기록합니다."),
        ("No sign of “Disk is slow”", "“디스크가 느림” 징후 없음"),
        ("Secret token is missing.", "Secret token이 없습니다."),
        ("Secret db (url) is missing.", "Secret db(url)가 없습니다."),
        ("Nobody wrote this on purpose today.", "Nobody wrote this on purpose today."),
    ],
)  # fmt: skip
def test_a_sentence_is_translated_and_its_names_and_quotations_are_not(english, korean):
    assert Translator("ko", Phrasebook(PHRASES))(english) == korean


def test_a_line_of_a_log_is_never_reworded():
    say = Translator("ko", Phrasebook(PHRASES)).keeping(["E0102 failed on sda"])
    assert say("Disk is slow: failed on sda") == "디스크가 느림: failed on sda"


def test_a_count_is_translated_though_a_log_holds_it_too():
    say = Translator("ko", Phrasebook(PHRASES)).keeping(["waiting for 3 drives"])
    assert say("Disk is slow (3 drives)") == "디스크가 느림 (드라이브 3개)"


def test_a_message_is_known_for_a_quotation_though_its_line_escapes_it():
    say = Translator("ko", Phrasebook(PHRASES)).keeping([r'level=error msg="\"db\" on sda"'])
    assert say('"db" on sda') == '"db" on sda'


@pytest.mark.parametrize(
    "expected",
    [
        *("노드가", "서비스를", "볼륨이", "파일로", "볼륨으로", "dn01이", "dn02가", "pool-0은"),
        *("node-7로", "node-3으로", "redis가", "nginx를", "postgres와", "login이", "web은"),
        *("mysql로", "api를", "DNS가", "URL로", "RAM이", "sdb가", "app이", "bucket을"),
        *("checkout이", "frontend가", "volume이", "80%가", "5 min이", "“refused”를", "v2 (old)가"),
    ],
)
def test_a_particle_suits_the_sound_before_it(expected):
    forms = {
        "이(가)": "이|가",
        "은(는)": "은|는",
        "을(를)": "을|를",
        "과(와)": "과|와",
        "(으)로": "으?로",
    }
    ((name, both),) = [
        (found[1], both)
        for both, either in forms.items()
        if (found := re.fullmatch(f"(.+?)({either})", expected))
    ]
    assert joined(name, both) == expected


@given(
    st.lists(
        st.sampled_from([*PHRASES, "{0!t}", ". ", ": ", ", ", " (", ")"]) | st.text(max_size=4)
    )
)
def test_any_text_can_be_put_to_it_and_english_is_left_alone(pieces):
    text = "".join(pieces)
    assert translator("en")(text) == text
    assert set(re.findall(r"\d", text)) - {"0", "1"} <= set(
        Translator("ko", Phrasebook(PHRASES))(text)
    )


def test_a_sentence_made_of_alternatives_gives_a_phrase_for_each():
    source = """
def reason(rest, n):
    "A docstring is not shown."
    but = f", but not {rest}" if rest else ""
    if rest.startswith("not shown either"):
        return f"It explains {counted(n, 'symptom')}{but}."
"""
    assert set(phrases_in(source)) == {
        "It explains {n} symptom(s), but not {0}.",
        "It explains {n} symptom(s).",
    }


@pytest.mark.parametrize(
    ("asked", "code"), [("", "en"), ("ko_KR", "ko"), ("Korean", "ko"), ("sv", None)]
)
def test_a_language_has_several_names(asked, code):
    assert language_code(asked) == code


def test_the_demo_reads_in_korean_in_every_format():
    state = investigate(demo_document("slow_drive"))
    stored = state.model_dump_json(exclude={"options"})
    state.options.language = "ko"
    page, lines = html.render(state), screen(state).splitlines()
    assert '<html lang="ko">' in page
    assert max(map(cell_len, lines)) <= 80
    for text in (Page(page).text, from_markdown(markdown.render(state)).text, " ".join(lines)):
        assert "느립니다" in text
        assert state.actions[0].command in text
        assert not re.search(r"\b(Evidence|Impact|Confidence|Do first)\b", text)
    assert state.model_dump_json(exclude={"options"}) == stored


@pytest.mark.parametrize(
    ("english", "korean"),
    [
        ("Requests fail (dn01, up to 100%).", "요청이 실패함 (dn01, 최대 100%)."),
        ("Requests fail (3 nodes, down to 5%).", "요청이 실패함 (노드 3개, 최저 5%)."),
        ("HIGH confidence", "신뢰도 높음"),
        ("up on dn01", "dn01의 up"),
        ("Change: Node dn02 joined the cluster.", "변경: Node dn02가 클러스터에 합류함."),
        ("Fault in the code: api", "코드 결함: api"),
        ("The registry has no image of that name and tag: api",
         "레지스트리에 그 이름과 태그의 이미지가 없음: api"),
    ],
)  # fmt: skip
def test_the_words_of_a_phrase_are_not_taken_for_names(english, korean):
    assert translator("ko")(english) == korean


def test_a_title_with_a_comma_is_translated_beside_its_entity():
    title = "The registry does not answer, or limits pulls"
    say = translator("ko")
    assert say(title) != title
    assert say(title) in say(f"{title} on shop/web.")
