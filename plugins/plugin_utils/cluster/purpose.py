"""What a play is for, told by the roles of ours that it has."""

from __future__ import annotations

from ...module_utils._model.base.values import Json

_PREFIX = "portside.k8s."
_OF_ROLE = {"restore": "restore", "removal": "remove", "upgrade": "upgrade"}
_OPERATING = {"backup", "certificates"}


def of(task_vars: Json) -> str:
    if told := task_vars.get("k8s_purpose"):  # by a playbook of ours that has no role to tell it by
        return str(told)

    def ours(variable: str) -> set[str]:
        return {str(name).removeprefix(_PREFIX) for name in task_vars.get(variable, []) if name.startswith(_PREFIX)}

    # A role that a task includes is not among the play's. As others may follow it, it gets the full plan.
    listed = ours("ansible_play_role_names") - {"plan"}
    for role in _OF_ROLE:
        if role in listed | ours("ansible_parent_role_names"):
            return _OF_ROLE[role]
    return "operate" if listed and listed <= _OPERATING else "site"
