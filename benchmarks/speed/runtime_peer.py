"""An exported encoder and head: `python runtime_peer.py onnxruntime|openvino FOLDER THREADS BATCH_TOKENS TEXT`.

It does less than `predict`: no normalising, dictionaries, CRF or output, only each word piece's best tag.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import local

import numpy as np
from tokenizers import Tokenizer

Network = Callable[[dict[str, np.ndarray]], np.ndarray]


def onnxruntime_network(folder: Path, threads: int) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "onnxruntime.onnx", options)
    return lambda inputs: session.run(None, inputs)[0]


def openvino_network(folder: Path, threads: int) -> Network:
    import openvino

    settings = {"NUM_STREAMS": threads, "INFERENCE_NUM_THREADS": threads}
    compiled, own = openvino.Core().compile_model(folder / "openvino.xml", "CPU", settings), local()

    def run(inputs: dict[str, np.ndarray]) -> np.ndarray:
        if not hasattr(own, "request"):
            own.request = compiled.create_infer_request()
        return own.request.infer(inputs)[0]

    return run


def main(runtime: str, folder: Path, threads: int, batch_tokens: int, text: Path) -> None:
    network = {"onnxruntime": onnxruntime_network, "openvino": openvino_network}[runtime](folder, threads)
    lines = text.read_text(encoding="utf-8").strip().split("\n")
    encodings = Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(lines)
    rows = sorted((encoding.ids[:500] for encoding in encodings), key=len, reverse=True)
    batches, start = [], 0
    while start < len(rows):
        batches.append(rows[start : (start := start + max(batch_tokens // len(rows[start]), 1))])

    def tag(batch: list[list[int]]) -> int:
        mask = np.arange(len(batch[0])) < np.array(list(map(len, batch)))[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(batch)
        return len(network({"ids": ids, "mask": mask.astype(np.int64)}).argmax(-1)[mask])

    # A batch for each thread is quicker than all threads on one batch.
    with ThreadPoolExecutor(threads) as pool:
        print(sum(pool.map(tag, batches)), "word pieces")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5]))
