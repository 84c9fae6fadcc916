# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory.problems import Findings, some
from ..plugin_utils.runner import output
from ..plugin_utils.runner.action import Action

OPTIONS: Json = {"notes": {"type": "dict", "default": {}}}
# More changes than this are counted, by role. Each was printed when it was made.
_MOST_LISTED = 10


class ActionModule(Action):
    def act(self) -> Json:
        events, changes, warnings = output.take_events(), Findings(), Findings()
        for part, host, sentence in events:
            (changes if part else warnings).add(self.with_inventory(sentence), host)
        listed = changes.lines()
        if len(listed) > _MOST_LISTED:
            parts = {
                part: [each.host for each in events if each.part == part]
                for part in dict.fromkeys(each.part for each in events)
            }
            listed = [f"{part}: {len(hosts)} on {some(sorted(set(hosts)))}" for part, hosts in parts.items() if part]
        sections = {
            "Changes (dry run)" if self.check_mode else "Changes": listed or "none",
            "Warnings": warnings.lines(),
            **self.options(OPTIONS)["notes"],
        }
        for title, body in sections.items():
            if body:
                output.say(f"{title}: {body}" if isinstance(body, str) else "\n  ".join([f"{title}:", *body]))
        return {}
