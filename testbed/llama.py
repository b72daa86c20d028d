"""A real `llama-server` with a SmolLM2 model, converted once from the published weights."""

import json
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from testbed.servers import answers, free_port, running

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@contextmanager
def llama_server(prefix, model, log):
    """The base URL of a server with an 8,192-token context."""
    port = free_port()
    command = [prefix / "bin/llama-server", "--model", model, "--ctx-size", 8192, "--parallel", 1]
    command += ["--threads", 2, "--host", "127.0.0.1", "--port", port]
    with running(command, log, lambda: answers(f"http://127.0.0.1:{port}/health")):
        yield f"http://127.0.0.1:{port}/v1"


def model_file(repository):
    """The model as a GGUF file in the user's cache."""
    from huggingface_hub import hf_hub_download

    path = user_cache_path("rca-agent") / "models" / f"{Path(repository).name}-q8_0.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            files = [Path(hf_hub_download(repository, name)) for name in _FILES]
            _convert(files[0].parent, path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
    return path


def _convert(folder, path):
    import gguf

    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    renamed = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(folder / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            weights = weights[_rotary_order(len(weights), count)]
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        target = renamed.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(path):
    """The bfloat16 tensors of a safetensors file, as float32."""
    import gguf

    with gguf.utility.SafetensorsLocal(path) as tensors:
        for name, tensor in tensors.items():
            values = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
            yield name, values.reshape(tensor.shape)


def _rotary_order(rows, heads):
    """llama.cpp rotates neighbouring rows of a head; the weights pair row i with row i + half."""
    half = rows // heads // 2
    starts = range(0, rows, 2 * half)
    return [start + i + offset for start in starts for i in range(half) for offset in (0, half)]
