"""What a full disk is called. Every write to /dev/full fails as it would there."""

import os

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.system import files
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import message_of

ADVICE = "cannot be written: No space left on device. Free space on its disk, and run again."


def test_an_edit_names_the_file(tmp_path):
    (tmp_path / "hosts").symlink_to("/dev/full")
    with pytest.raises(OSError) as caught:
        files.edit(tmp_path / "hosts", "text")
    assert message_of(caught.value) == f"{tmp_path}/hosts {ADVICE}"


@pytest.mark.parametrize("size", [10, 2**20])
def test_a_replacement_names_the_file_and_leaves_the_old_one_alone(tmp_path, size):
    path = tmp_path / "record.json"
    path.write_text("old")
    with pytest.raises(OSError) as caught, open("/dev/full", "wb") as full, files.replacing(path, 0o600) as file:
        os.dup2(full.fileno(), file.fileno())
        file.write(b"x" * size)
    assert message_of(caught.value) == f"{path} {ADVICE}"
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_another_error_is_not_blamed_on_the_disk(tmp_path):
    with pytest.raises(OSError) as caught:
        files.edit(tmp_path, "text")
    assert message_of(caught.value) == f"[Errno 21] Is a directory: '{tmp_path}'"
