"""What a lookup needs of Ansible's private names."""

from __future__ import annotations

from typing import cast

from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar


def templating(lookup: LookupBase) -> tuple[Templar, DataLoader]:
    return cast(Templar, lookup._templar), cast(DataLoader, lookup._loader)
