"""The base of our lookups."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, cast

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar

from ...module_utils._model.base.errors import PortsideError, message_of
from ...module_utils._model.base.values import Json


class Lookup(LookupBase):
    @abstractmethod
    def look_up(self, terms: list[str], variables: Json, options: Json) -> list[Any]:
        """The lookup's values."""

    def run(self, terms: list[str], variables: Json | None = None, **kwargs: Any) -> list[Any]:
        try:
            return self.look_up(terms, variables or {}, kwargs)
        except PortsideError as error:
            raise AnsibleError(message_of(error)) from None

    @property
    def templating(self) -> tuple[Templar, DataLoader]:
        return cast(Templar, self._templar), cast(DataLoader, self._loader)
