import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants

from gcb.errors import EncoderError
from gcb.text.encoder import ENGLISH, TextEncoder, _snapshot

PARTS = ["modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "tokenizer.json"]


@pytest.fixture
def copy_of(monkeypatch, tmp_path):
    """Moves to an offline hub cache that holds only the English encoder for one runtime."""

    def copy(runtime):
        snapshot = _snapshot(ENGLISH, None, runtime, download=True)
        repository = snapshot.parents[1]
        shutil.copytree(repository, tmp_path / repository.name, symlinks=True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        return tmp_path / snapshot.relative_to(repository.parent)

    return copy


@pytest.mark.parametrize("has_file_list", [True, False])
@pytest.mark.parametrize("part", PARTS)
def test_offline_a_partial_encoder_is_refused(copy_of, part, has_file_list):
    snapshot = copy_of("torch")
    (snapshot / part).unlink()
    if not has_file_list:
        shutil.rmtree(snapshot.parents[1] / "trees")
    for download in (True, False):
        with pytest.raises(EncoderError, match="only in part"):
            _snapshot(ENGLISH, snapshot.name, "torch", download=download)


def test_online_a_partial_encoder_is_completed(copy_of, monkeypatch):
    snapshot = copy_of("torch")
    (snapshot / "1_Pooling" / "config.json").unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert _snapshot(ENGLISH, snapshot.name, "torch", download=True) == snapshot
    assert (snapshot / "1_Pooling" / "config.json").is_file()


@pytest.mark.parametrize("part", PARTS[:2])
def test_a_folder_that_lacks_a_step_is_refused(copy_of, part):
    snapshot = copy_of("torch")
    (snapshot / part).unlink()
    with pytest.raises(EncoderError, match=f"lacks {Path(part).parts[0]}"):
        TextEncoder.named(str(snapshot))


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_offline_any_whole_copy_of_the_encoder_will_do(copy_of, runtime):
    snapshot = copy_of(runtime)
    shutil.rmtree(snapshot.parents[1] / "refs", ignore_errors=True)  # as if fetched by revision
    (snapshot.parent / ("0" * 40)).mkdir()  # a later download that was interrupted
    assert TextEncoder.named() == TextEncoder(ENGLISH, snapshot.name, runtime)
