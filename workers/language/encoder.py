"""A small pretrained encoder, which gives phrases of like meaning like vectors."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from storage.errors import KnowItAllError, UnavailableError
from storage.index import arrayfile
from storage.index.arrays import Array
from workers.language.hub import EncoderFiles

_BATCH_TOKENS = 512  # The quickest size: a batch's states stay in the processor's cache.
_MOST_TOKENS = 32
_PROBE_SHAPE = (128, 4)  # phrases, and tokens in each


def _session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Each worker has one core.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _feed(session: onnxruntime.InferenceSession, ids: Array) -> dict[str, Array]:
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return {wanted.name: given[wanted.name] for wanted in session.get_inputs()}


def _with_fixed_scales(weights: str, probe: Array) -> bytes:
    """A model that, if it is an int8 one, rounds every batch as it rounds the probe.

    As published it scales each batch by that batch's own range, so a phrase's vector would depend
    on the phrases beside it, and results on the order of work.
    """
    import onnx  # slow to import

    model = onnx.load(weights)
    graph = model.graph
    nodes = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    names = [name for node in nodes for name in node.output[1:]]
    if not names:
        return bytes(model.SerializeToString())
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = _session(model.SerializeToString())
    values = session.run(names, _feed(session, probe))
    del graph.output[-len(names) :]
    graph.initializer.extend(map(onnx.numpy_helper.from_array, values, names))
    # Constants would be folded into their neighbours, which onnxruntime then cannot fuse.
    graph.input.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, []) for name in names[::2]
    )
    for node in nodes:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
    return bytes(model.SerializeToString())


def _prepared(files: EncoderFiles, probe: Array, folder: Path | None) -> bytes:
    """The model with fixed scales. That takes a second, so a folder may keep it."""
    if folder is None:
        return _with_fixed_scales(files.weights, probe)
    suffix = f".{files.stamp}-rounded"
    for path in folder.glob(f"*{suffix}"):
        with suppress(UnavailableError):
            return arrayfile.read(path)["model"].tobytes()
    model = _with_fixed_scales(files.weights, probe)
    arrayfile.write(folder, suffix, {"model": np.frombuffer(model, np.uint8)})
    return model


class SentenceEncoder:
    """A sentence encoder in ONNX format, whose tokens' states are averaged."""

    def __init__(self, files: EncoderFiles, folder: Path | None) -> None:
        onnxruntime.disable_telemetry_events()
        tokenizers.set_max_threads(1)
        try:
            tokenizer = tokenizers.Tokenizer.from_file(files.vocabulary)
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            size = self._tokenizer.get_vocab_size()
            probe = np.random.RandomState(0).randint(size, size=_PROBE_SHAPE, dtype=np.int64)
            probe[:, [0, -1]] = self._tokenizer.encode("").ids
            self._session = _session(_prepared(files, probe, folder))
        except OSError:  # A full disk is no fault of the model's.
            raise
        except Exception as error:  # The three libraries raise nothing narrower.
            raise KnowItAllError(f"{files.weights} is not a usable encoder: {error}") from error

    def encode(self, phrases: Sequence[str]) -> Array:
        """A vector of length 1 for each phrase. It does not depend on the other phrases."""
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(list(phrases))]
        by_length = defaultdict(list)
        for number, tokens in enumerate(ids):
            by_length[len(tokens)].append(number)
        order, parts = [], []
        for length, numbers in by_length.items():
            step = _BATCH_TOKENS // length
            for at in range(0, len(numbers), step):
                batch = np.array([ids[number] for number in numbers[at : at + step]], np.int64)
                parts.append(self._session.run(None, _feed(self._session, batch))[0].mean(1))
            order += numbers
        vectors: Array = np.concatenate(parts)[np.argsort(order)]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


load = lru_cache(maxsize=1)(SentenceEncoder)
