"""squid's settings, shared by the gateway and by the tests that run it as a plain process."""

from __future__ import annotations

from pathlib import Path

from .shell import run


def accounts_file(accounts: dict[str, str]) -> str:
    return "".join(
        f"{user}:{run('openssl', 'passwd', '-apr1', '-stdin', stdin=password)}" for user, password in accounts.items()
    )


def common_settings(helper: Path | str, accounts: Path | str, log: Path | str) -> str:
    """Demand a password and cache nothing. The log has squid's usual columns, then the port that was asked."""
    return f"""\
auth_param basic program {helper} {accounts}
auth_param basic casesensitive on
acl users proxy_auth REQUIRED
http_access allow users
logformat with_port %ts.%03tu %6tr %>a %Ss/%03>Hs %<st %rm %ru %[un %Sh/%<a %mt %>lp
access_log stdio:{log} with_port
cache deny all
cache_mem 0 MB
max_filedescriptors 4096
dns_timeout 1 second
pinger_enable off
shutdown_lifetime 0 seconds
visible_hostname proxy
"""
