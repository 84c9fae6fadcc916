"""The results of node_diagnose, by host, as text for a person."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...module_utils._model.base import masking, outcomes
from ...module_utils._model.base.errors import SITE
from ...module_utils._model.base.values import Json
from ..inventory.problems import Findings

_HEADINGS = ("NODE", "OUTCOME", "WAY", "RULE", "URL")


def text(results: Mapping[str, Json]) -> str:
    """The report: a table of all requests, then the causes of failures and what to do."""
    unreachable, causes, differences, limits = Findings(), Findings(), Findings(), Findings()
    rows, hosts_to_allow = [], set()
    for host, result in results.items():
        if "requests" not in result:
            unreachable.add(" ".join(masking.text(str(result.get("msg", "it gave no answer"))).split()), host)
            continue
        for row in result["requests"]:
            rows.append((host, row["outcome"], row["proxy"] or "direct", row["rule"], row["url"]))
            if row["detail"]:
                causes.add(f"{row['outcome']}: {row['detail']}", host)
        for entry in result["differences"]:
            differences.add(f"{entry['where']}: {entry['difference']}", host)
        for limit in result["no_proxy_limits"]:
            limits.add(limit, host)
        hosts_to_allow.update(result["hosts_to_allow"])
    count = count_problems(results)
    parts = (
        _table(rows),
        _section("Nodes that could not be asked", unreachable.lines()),
        _section("Why requests failed", causes.lines()),
        _section(f"What differs from the stored settings; {SITE} repairs it", differences.lines()),
        _section("Where a program cannot follow no_proxy", limits.lines()),
        _section("Hosts for the proxy's administrator to allow", sorted(hosts_to_allow)),
        f"{count or 'No'} problem{'' if count == 1 else 's'} found. Nothing was changed.",
    )
    return "\n\n".join(filter(None, parts))


def count_problems(results: Mapping[str, Json]) -> int:
    """Count the failed requests, the differences and the nodes that could not be asked."""
    return sum(
        sum(row["outcome"] != outcomes.OK for row in result["requests"]) + len(result["differences"])
        if "requests" in result
        else 1
        for result in results.values()
    )


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (_HEADINGS, *rows))
    return "\n".join(lines) if rows else ""


def _section(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n  {line}" for line in lines)
    return body and f"{title}:{body}"
