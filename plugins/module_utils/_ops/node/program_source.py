"""Where a call gets its programs: from their sites, or from the offline bundle."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..._host.releases import staging
from ..._model import offline
from ..._model.base import urls
from ..._model.offline import Offer
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases.versions import Download
from ..plan import Options, Plan
from ..proxy import node_proxy


@dataclass(frozen=True)
class ProgramSource:
    settings: ProxySettings
    pinned: Mapping[str, str]
    bundle: Offer | None

    @classmethod
    def of(cls, options: Options, pinned: Mapping[str, str]) -> ProgramSource:
        return cls(node_proxy.for_one_call(options), pinned, options.get("offline_bundle"))

    def title(self, download: Download) -> str:
        """The program, its version and where it comes from, for the sentence of a change."""
        place = "the offline bundle" if self.bundle else urls.public(self.settings.mirrored(download.url))
        return f"{download.component} {download.version} from {place}"

    def expect(self, result: Plan, downloads: Iterable[Download]) -> None:
        """Tell the plan that its steps will stage these."""
        if self.bundle:
            result.ask_for(self.bundle, map(self.digest, downloads))

    def first_urls(self, downloads: Iterable[Download]) -> list[str]:
        """The small files with which these downloads begin."""
        return [] if self.bundle else [self.settings.mirrored(each.checksum_url) for each in downloads]

    def digest(self, download: Download) -> str:
        if not self.bundle:
            return staging.expected_digest(download, self.pinned, self.settings)
        if download.url not in self.bundle["programs"]:
            raise offline.lacks(download.url)
        return self.bundle["programs"][download.url]

    def stage(self, download: Download, digest: str | None = None, folder: Path | None = None) -> None:
        """Bring the download onto this host, and check it."""
        digest = digest or self.digest(download)
        if self.bundle:
            staging.take(download, Path(self.bundle["folder"], digest), folder)
        else:
            staging.stage(download, digest, self.pinned, self.settings, folder)
