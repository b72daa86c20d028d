"""The recordings of a real MinIO, and the incidents rebuilt from public reports."""

import json
import shutil

from testbed.direct import investigate
from testbed.scoring import is_right


def wrong(labels_file, path_of):
    labels = json.loads(labels_file.read_text(encoding="utf-8"))
    assert labels
    return [
        id_
        for id_, label in labels.items()
        if not is_right(investigate(path_of(id_, label)), label)
    ]


def test_every_recording_is_diagnosed(shared, tmp_path):
    shutil.unpack_archive(shared / "data/minio-lab-dev.tar.xz", tmp_path, filter="data")
    labels = shared / "data/minio-lab-dev.labels.json"
    assert wrong(labels, lambda id_, _: tmp_path / "dev" / id_) == []


def test_every_field_report_is_diagnosed(shared):
    labels = shared / "data/field-reports.labels.json"
    assert wrong(labels, lambda _, label: shared / "data/field-reports" / label["file"]) == []
