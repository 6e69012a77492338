import errno
import pickle

import pytest

from framewitness import ErrorCode, FramewitnessError, examine
from framewitness.errors import code_of, sentence
from framewitness.isolation import Worker
from framewitness.pipeline.live import follow
from framewitness.records import Options


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device", "a.pdf"), "disk_full", "Cannot use a.pdf: no space left"),
        (OSError(errno.EACCES, "Permission denied", "a.pdf"), "file_access", "permission denied"),
        (ModuleNotFoundError(name="dask"), "missing_dependency", "This needs dask"),
        (MemoryError(), "out_of_memory", "not enough memory"),
        (KeyError("a\nb"), "unexpected", "KeyError"),
    ],
)
def test_any_exception_has_a_code_and_a_sentence(error, code, words):
    assert code_of(error) == code and words in sentence(error)


def test_a_code_survives_the_way_from_another_process(tmp_path):
    assert pickle.loads(pickle.dumps(FramewitnessError("Full.", ErrorCode.DISK_FULL))).code == ErrorCode.DISK_FULL
    worker = Worker()
    with pytest.raises(FramewitnessError, match="does not exist") as failure:
        list(worker.stream(follow, tmp_path / "gone.mp4", Options(), False))
    worker.close()
    assert failure.value.code == ErrorCode.NOT_FOUND


def test_a_file_that_is_no_calibration_is_refused(faceless_clip, tmp_path):
    (tmp_path / "mine.json").write_text('[{"brief": 1}]')
    with pytest.raises(FramewitnessError, match="run `framewitness calibrate`") as failure:
        examine(faceless_clip, calibration=tmp_path / "mine.json")
    assert failure.value.code == ErrorCode.CALIBRATION_MISMATCH
