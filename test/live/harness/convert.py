"""Downloads a SmolLM2 model and writes it as an 8-bit GGUF file: convert.py REPOSITORY REVISION OUT

conda-forge's llama.cpp has no converter, and llama.cpp's own needs PyTorch.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from huggingface_hub import hf_hub_download

Q8_0 = gguf.GGMLQuantizationType.Q8_0
NOT_ON_OFFER = 3


def download(repository, revision, folder):
    try:
        for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]:
            hf_hub_download(repository, name, revision=revision, local_dir=folder)
    except Exception as error:
        # The client wraps some refusals in an error about its own cache.
        response = getattr(error, "response", getattr(error.__cause__, "response", None))
        if response is None or response.status_code not in (401, 403, 404):
            raise
        print(f"{repository} is not on offer: HTTP {response.status_code}.", file=sys.stderr)
        sys.exit(NOT_ON_OFFER)


def add_shape(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave(weights, heads):
    """Rotary embedding pairs a head's two halves in these files, and neighbouring rows in llama.cpp."""
    first, second = np.split(np.arange(len(weights)).reshape(heads, -1), 2, axis=1)
    return weights[np.stack([first, second], axis=-1).ravel()]


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with SafetensorsLocal(folder / "model.safetensors") as tensors:
        for source, tensor in tensors.items():
            stored_as = gguf.GGMLQuantizationType[tensor.dtype]
            weights = gguf.dequantize(tensor.mmap_bytes(), stored_as).reshape(tensor.shape)
            if heads := rotated.get(source.split(".")[-2]):
                weights = interleave(weights, heads)
            name = names.get_name(source, try_suffixes=[".weight"])
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


repository, revision, out = sys.argv[1:]
with TemporaryDirectory(dir=Path(out).parent) as name:
    folder = Path(name)
    download(repository, revision, folder)
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
