# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory.problems import Findings
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action

OPTIONS: Json = {"notes": {"type": "dict", "default": {}}}
# More changes than this are counted. Each was printed when it was made.
_MOST_LISTED = 10


class ActionModule(Action):
    def act(self) -> Json:
        changes, warnings, counts = Findings(), Findings(), dict[str, int]()
        for kind, host, sentence in output.take_events():
            (changes if kind == "change" else warnings).add(self.with_inventory(sentence), host)
            if kind == "change":
                counts[host] = counts.get(host, 0) + 1
        listed = changes.lines()
        if len(listed) > _MOST_LISTED:
            changes = Findings()
            for host, count in counts.items():
                changes.add(f"{count} change{'s' * (count > 1)}", host)
        sections = {
            "Would change" if self.check_mode else "Changed": changes.lines() or "nothing",
            "Warnings": warnings.lines(),
            **self.options(OPTIONS)["notes"],
        }
        for title, body in sections.items():
            if body:
                output.say(f"{title}: {body}" if isinstance(body, str) else "\n  ".join([f"{title}:", *body]))
        return {}
