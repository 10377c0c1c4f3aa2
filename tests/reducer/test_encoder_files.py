import socket
import subprocess
import sys

import huggingface_hub
import numpy as np
import onnx
import pytest

from sayso_core.errors import InvalidInputError, UnavailableError
from sayso_reducer.encoder import Encoder, fetch_model, files
from sayso_reducer.encoder.files import ENGLISH, VOCABULARY

WEIGHTS = ENGLISH.weights


def test_a_given_folder_is_used():
    assert fetch_model(fetch_model()) == fetch_model()


def test_a_given_folder_must_hold_every_file(tmp_path):
    (tmp_path / VOCABULARY).touch()
    with pytest.raises(InvalidInputError, match=f"lacks {WEIGHTS}. Set SAYSO_ENCODER_DIR"):
        fetch_model(tmp_path)


def test_other_weights_are_refused(tmp_path):
    (tmp_path / VOCABULARY).symlink_to(fetch_model() / VOCABULARY)
    (tmp_path / WEIGHTS).parent.mkdir()
    (tmp_path / WEIGHTS).write_bytes(b"another model")
    with pytest.raises(InvalidInputError, match=f"{WEIGHTS} has the wrong checksum"):
        Encoder(tmp_path)


def test_without_a_network_it_fails_at_once_and_names_the_setting(tmp_path, monkeypatch):
    waits = []

    def no_network(*_, **__):
        raise socket.gaierror("no network")

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    monkeypatch.setattr("time.sleep", waits.append)
    monkeypatch.setattr(files, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    huggingface_hub.close_session()  # Drop any open connection.
    with pytest.raises(UnavailableError, match=f"SAYSO_ENCODER_DIR .* {VOCABULARY} and {WEIGHTS}"):
        fetch_model()
    assert not waits


def test_finding_a_cached_model_imports_nothing_slow():
    fetch_model()
    script = (
        "import sys; from sayso_reducer.encoder import fetch_model; fetch_model();"
        "print({'huggingface_hub', 'numpy', 'tokenizers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_weights_leave_room_for_cpus_that_add_products_in_16_bits():
    tensors = onnx.load(fetch_model() / WEIGHTS).graph.initializer
    arrays = {t.name: onnx.numpy_helper.to_array(t) for t in tensors if "MatMul" in t.name}
    matrices = [array.astype(int) for name, array in arrays.items() if name.endswith("quantized")]
    assert len(matrices) == 36
    assert max(np.abs(matrix).max() for matrix in matrices) <= 64
    assert not any(array.any() for name, array in arrays.items() if name.endswith("zero_point"))
