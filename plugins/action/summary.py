# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from collections import defaultdict

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory.problems import Findings, first_few
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action

OPTIONS: Json = {"notes": {"type": "dict", "default": {}}}
# More changes than this are counted, by role. Each was printed when it was made.
_MOST_LISTED = 10


class ActionModule(Action):
    def act(self) -> Json:
        changes, warnings, by_part = Findings(), Findings(), defaultdict[str, list[str]](list)
        for part, host, sentence in output.take_events():
            (changes if part else warnings).add(self.with_inventory(sentence), host)
            by_part[part].append(host)
        if len(listed := changes.lines()) > _MOST_LISTED:
            listed = [
                f"{part}: {len(hosts)} change(s) on {first_few(sorted(set(hosts)))}"
                for part, hosts in by_part.items()
                if part
            ]
        sections = {
            "Changes (dry run)" if self.check_mode else "Changes": listed or "none",
            "Warnings": warnings.lines(),
            **self.options(OPTIONS)["notes"],
        }
        for title, body in sections.items():
            if body:
                output.say(f"{title}: {body}" if isinstance(body, str) else "\n  ".join([f"{title}:", *body]))
        return {"summary": sections}
