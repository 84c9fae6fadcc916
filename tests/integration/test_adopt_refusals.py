"""What adopt.yml refuses before it contacts a host."""

import pytest

from tests.support.playbooks import playbook

ALONE = "[control_plane]\ncp1 ansible_ssh_executable=/bin/false\n"


@pytest.mark.parametrize(
    ("inventory", "variables", "words"),
    [
        ("[masters]\ncp1\n", {}, "The group control_plane is missing or empty"),
        (ALONE, {"portside_takeover": True}, "Did you mean portside_take_over?"),
        (ALONE, {"portside_take_over": "maybe"}, "portside_take_over: 'maybe' is neither true nor false"),
        (ALONE, {"portside_adopt_output": "{folder}/hosts.ini"}, "exists, and portside.k8s.adopt did not write it"),
        (ALONE, {"portside_adopt_output": "{folder}"}, "is a folder"),
        (ALONE, {"portside_adopt_output": "s3://bucket/adopted.yml"}, "a path on the controller, not a URL"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(tmp_path, inventory, variables, words):
    (path := tmp_path / "hosts.ini").write_text(inventory)
    given = {name: str(value).format(folder=tmp_path) for name, value in variables.items()}
    done = playbook("portside.k8s.adopt", "-i", path, variables=given, cwd=tmp_path).failed_with(words)
    assert "UNREACHABLE" not in done.output
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], inventory)
