"""The importer that a node uses for the shared payload."""

import importlib
import sys
import traceback

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.system import importer

NAME = "sent.folder.inner.greeting"


@pytest.fixture
def call(monkeypatch, tmp_path):
    """Import a text as a new call to a node would, and keep what was compiled."""
    monkeypatch.setattr(importer, "FOLDER", str(tmp_path / "compiled"))

    def imported(source):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "meta_path", list(sys.meta_path))
            patch.setattr(importer, "_compiled", {})
            importer.install(importer.pack({NAME: source, "sent.folder.names": "NAME = 'wörld'"}))
            try:
                found = importlib.import_module(NAME)
            finally:
                for name in [name for name in sys.modules if name.partition(".")[0] == "sent"]:
                    del sys.modules[name]
            importer.keep_compiled()
        return found

    return imported


def test_a_file_is_compiled_once_and_again_when_its_text_changes(call, monkeypatch):
    compiled = []

    def counting(source, *arguments, **keywords):
        compiled.append(source)
        return compile(source, *arguments, **keywords)

    monkeypatch.setattr(importer, "compile", counting, raising=False)
    hello, goodbye = (f"from ..names import NAME\nTEXT = '{word} ' + NAME" for word in ("Hello", "Goodbye"))
    assert [call(source).TEXT for source in (hello, hello, goodbye)] == ["Hello wörld", "Hello wörld", "Goodbye wörld"]
    assert compiled == [hello, "NAME = 'wörld'", goodbye]


def test_a_folder_that_cannot_be_written_fails_no_call(call, tmp_path):
    (tmp_path / "compiled").write_text("a file")
    assert call("ANSWER = 42").ANSWER == 42


def test_a_traceback_shows_the_line(call):
    with pytest.raises(ZeroDivisionError) as caught:
        call("ZERO = 0\nANSWER = 1 / ZERO\n")
    assert "ANSWER = 1 / ZERO" in "".join(traceback.format_tb(caught.tb))
