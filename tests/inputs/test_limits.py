import io
import subprocess
import sys
import tarfile
import zipfile

import pytest

from rca.errors import InputError
from rca.parsing import MAX_DUMPED_BYTES, MAX_WRITTEN_BYTES, MB
from rca.sources.files.reading import read_input

REPLY = b'{"data":{"resultType":'
UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from rca.errors import InputError
from rca.sources.files.reading import open_source, read_input
from rca.state.raw import Scope
resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in map(Path, sys.argv[1:]):
    try:
        (document,) = read_input(path)
        raw = open_source(path, document).collect(Scope(incident=document.incident))
        print(sum(1 for _ in raw.logs), "lines")
    except InputError as error:
        print(error)
"""


def tar(path, name, **header):
    """An archive of one header, which may claim content that is not there."""
    member = tarfile.TarInfo(name)
    for field, value in header.items():
        setattr(member, field, value)
    path.write_bytes(member.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    return path


def sparse(path, size, start=b"start"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path


@pytest.mark.slow
def test_input_past_a_limit_is_refused_within_little_memory(tmp_path, folder):
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30))
    written = folder(
        {
            "aliases.yaml": "\n".join(["a0: &a0 [x]", *levels]),
            "deep.yaml": "- " * 500_000,
            "many.json": {"logs": ["a"] * 100_001},
            "deep.json": "[" * 500_000,
        }
    )
    cases = {
        written / "aliases.yaml": "aliases expand to more than",
        written / "deep.yaml": "nested more than",
        written / "many.json": "more than 100,000 items",
        written / "deep.json": "nested too deeply",
        sparse(tmp_path / "big.json", MAX_WRITTEN_BYTES * 100): "larger than the limit of 32 MB",
        sparse(tmp_path / "a/metrics.json", MAX_DUMPED_BYTES + 1, REPLY).parent: "of 256 MB",
        tar(tmp_path / "bomb.tar", "a/b/logs.txt", size=2000 * MB): "expands past the limit",
        tar(tmp_path / "header.tar", "x", type=b"L", size=2000 * MB): "an impossible size",
        # Below the limits: one line that is larger than the memory allowed.
        sparse(tmp_path / "b/shop/api/logs.txt", 300 * MB).parents[2]: "1 lines",
    }
    command = [sys.executable, "-c", UNDER_A_CAP, *cases]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, expected in zip(lines, cases.values(), strict=True):
        assert expected in line


@pytest.mark.parametrize("name", ["../nodes.json", "dump/../../nodes.json", "/etc/nodes.json"])
def test_a_tar_may_not_point_outside(tmp_path, name):
    with pytest.raises(InputError, match=r"a\.tar: .* points outside"):
        read_input(tar(tmp_path / "a.tar", name))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("target", ["../../outside", "/outside"])
def test_a_link_out_of_a_tar_is_named_and_not_followed(tmp_path, folder, collect, kind, target):
    link = tarfile.TarInfo("dump/app.log")
    link.type, link.linkname = kind, target
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(folder({"nodes.json": {"items": []}}), "dump")
        archive.addfile(link)
    raw = collect(tmp_path / "a.tar")
    assert "app.log" in raw.coverage.gaps[0].detail
    assert raw.logs == []


@pytest.mark.parametrize("name", ["../nodes.json", "..\\nodes.json", "C:\\nodes.json"])
def test_a_zip_may_not_point_outside(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "{}")
    with pytest.raises(InputError, match="points outside"):
        read_input(tmp_path / "a.zip")


def test_a_link_out_of_a_folder_is_named_and_not_followed(folder, collect):
    dump, private = folder({"nodes.json": {"items": []}}), folder({"key": "x"}, "private")
    (dump / "logs.txt").symlink_to(private / "key")
    raw = collect(dump)
    assert "logs.txt: a link that points outside" in raw.coverage.gaps[0].detail
    assert raw.logs == []


def test_a_link_in_an_archive_is_not_passed_over_in_silence(tmp_path, collect):
    with pytest.raises(InputError, match="is a link"):
        collect(tar(tmp_path / "a.tar", "a/b/logs.txt", type=tarfile.LNKTYPE, linkname="a/c"))


@pytest.mark.parametrize("form", ["", "gz", "xz"])
def test_an_archive_cut_short_is_refused(tmp_path, collect, form):
    packed, content = io.BytesIO(), " ".join(map(str, range(20_000))).encode()
    with tarfile.open(fileobj=packed, mode=f"w:{form}") as archive:
        member = tarfile.TarInfo("a/b/logs.txt")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    path = tmp_path / f"a.tar.{form}".rstrip(".")
    path.write_bytes(packed.getvalue()[: packed.tell() // 2])
    with pytest.raises(InputError, match="damaged"):
        collect(path)


def test_a_tar_that_ends_between_two_files_is_refused(tmp_path):
    path = tar(tmp_path / "a.tar", "nodes.json")
    path.write_bytes(path.read_bytes()[: tarfile.BLOCKSIZE])
    with pytest.raises(InputError, match="ends too soon"):
        read_input(path)


@pytest.mark.parametrize("name", ["missing.json", "missing.tar.gz", "missing.zip"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: No such file"):
        read_input(tmp_path / name)
