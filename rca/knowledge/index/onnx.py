"""A sentence embedding model, run in process with ONNX Runtime."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Padding, Tokenizer, Truncation

from rca.errors import RcaError
from rca.knowledge.index.store import Encode, Vectors

_FILES = ("onnx/model.onnx", "tokenizer.json")
_MAX_TOKENS = 256


def encoder(model: str) -> Encode:
    folder = _folder(model)
    weights = next((p for p in (folder / "onnx", folder) if (p / "model.onnx").is_file()), None)
    if not weights or not (folder / "tokenizer.json").is_file():
        raise RcaError(f"{folder} must hold tokenizer.json, and model.onnx or onnx/model.onnx")
    editable = Tokenizer.from_file(folder / "tokenizer.json")
    editable.truncation = Truncation(max_length=_MAX_TOKENS)
    editable.padding = Padding(pad_id=editable.padding.pad_id if editable.padding else 0)
    tokenizer = editable.compile()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Threads that spin between calls take the cores from the search that follows.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(
        weights / "model.onnx", options, providers=["CPUExecutionProvider"]
    )
    pooling = folder / "1_Pooling/config.json"
    first_token = pooling.is_file() and json.loads(pooling.read_bytes())["pooling_mode_cls_token"]

    def batch(texts: Sequence[str]) -> Vectors:
        encoded = tokenizer.encode_batch(texts)
        mask = np.array([e.attention_mask for e in encoded], np.int64)
        inputs = {
            "input_ids": np.array([e.ids for e in encoded], np.int64),
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(mask),
        }
        tokens = session.run(None, {i.name: inputs[i.name] for i in session.get_inputs()})[0]
        return np.asarray(tokens[:, 0] if first_token else (tokens * mask[..., None]).sum(axis=1))

    def encode(texts: Sequence[str]) -> Vectors:
        # A batch costs as much as its longest text, so texts of like length go together.
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
        batches = (batch([texts[i] for i in order[at : at + 4]]) for at in range(0, len(order), 4))
        return np.concatenate(list(batches))[np.argsort(order)]

    return encode


def _folder(model: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if model.count("/") != 1 or model.startswith(("/", ".", "~")):
        raise RcaError(f"the embedding model {model} is neither a folder nor OWNER/NAME")

    from huggingface_hub.constants import HF_HUB_CACHE, HF_HUB_ETAG_TIMEOUT

    # Read directly: the hub's client is slow to import, and waits on the network for updates.
    cached = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    for folder in sorted(cached.glob("snapshots/*")):
        if all((folder / name).exists() for name in _FILES):
            return folder

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # With no internet this fails at once, where a download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(model, _FILES[0]), timeout=HF_HUB_ETAG_TIMEOUT)
        return [Path(hf_hub_download(model, name)) for name in _FILES][-1].parent
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        cause = " ".join(str(error).split())[:150]
        raise RcaError(
            f"cannot download the embedding model {model} ({cause}); "
            "knowledge.embedding.model may name a folder that holds it"
        ) from error
