import pytest

from rca.knowledge.index.chunk import CUT
from rca.knowledge.search.matching import describes, is_about
from rca.knowledge.search.steps import steps_for
from rca.state import Entity, Hypothesis, Passage


def passage(content, section="Symptoms", **more):
    return Passage(
        id="RAG-001", document_id="d", title="T", section=section, content=content, **more
    )


@pytest.mark.parametrize(
    ("observed", "document"),
    [
        ("ledger 8812 checksum mismatch in segment 4", "`ledger <n> checksum mismatch in segment`"),
        ("query failed: ORA-00257", "Oracle reports ORA-00257."),
        ("hsm_session_pool_free", "The metric hsm_session_pool_free falls to zero."),
        ("PoolQuotaExhausted", "이벤트에 PoolQuotaExhausted가 보입니다."),
        ("keytab expired for principal", "The principal's keytab has expired."),
        ("라이선스 좌석이 만료되었습니다", "로그에 라이선스 좌석 만료 메시지가 보입니다."),
    ],
)
def test_a_quotation_a_name_or_a_retelling_describes(observed, document):
    assert describes(passage(document), observed)


@pytest.mark.parametrize(
    ("observed", "document"),
    [
        ("dial tcp 10.0.0.1:80: connection refused", "LDAP logs `dial tcp: connection refused`."),
        ("rpc error: context deadline exceeded", "You see rpc error: context deadline exceeded."),
        ("open /x: no such file or directory", "It says no such file or directory."),
        ("E0301 cache sync slow", "E0301 is how the line begins."),
        ("HTTP500 from upstream", "An HTTP500 is returned."),
        ("invoice export failed for tenant acme", "Invoices are printed each month."),
    ],
)
def test_words_that_any_failure_has_describe_nothing(observed, document):
    assert not describes(passage(document), observed)


def test_a_metric_that_a_step_says_to_look_at_is_not_a_symptom():
    assert not describes(passage("Graph hsm_pool_free.", "Diagnosis"), "hsm_pool_free")


@pytest.mark.parametrize(
    ("title", "phrase", "same"),
    [
        ("KubePodCrashLooping", "A container is in a crash loop", True),
        ("Runbook: slow disks", "One drive is very slow", True),
        ("Kube Pod Not Ready", "A node is not Ready", False),
        ("Node Network Errors", "Error updating node status: use of closed network socket", False),
    ],
)
def test_a_title_is_about_a_phrase_only_when_they_say_the_same(title, phrase, same):
    assert is_about(passage("").model_copy(update={"title": title}), phrase) == same


def steps(content, section):
    entity = Entity(kind="pod", name="p")
    hypothesis = Hypothesis(id="HYP-001", description="", layer="os", entity=entity)
    found = [passage(content, section, hypothesis_id="HYP-001", source="/a.md")]
    return [(a.type, a.action, a.command) for a in steps_for(hypothesis, found)]


def test_steps_keep_their_order_and_their_commands():
    content = (
        "1. Drain it: `kubectl drain n1`\n2. Then\n   reboot:\n\n```\n$ sync\nok\n$ reboot\n```"
    )
    assert steps(content, "Fix") == [
        ("mitigation", "Drain it: “kubectl drain n1”", "kubectl drain n1"),
        ("mitigation", "Then reboot:", "sync\nreboot"),
    ]


@pytest.mark.parametrize("content", ["- Step.\n" * 20, f"- Stop the database.\n\n{CUT}"])
def test_a_long_procedure_is_pointed_to_and_never_half_told(content):
    assert steps(content, "Fix") == [("mitigation", 'Follow "T > Fix" in /a.md.', "")]


def test_a_quoted_error_or_a_forbidden_command_is_not_offered_to_run():
    assert steps("Logs say `seat lease revoked`.", "Symptoms")[0][2] == ""
    assert steps("- Look for `seat lease revoked` in the log.", "Diagnosis")[0][2] == ""
    assert steps("- Never run `rm -rf /data`.", "Fix")[0][2] == ""
