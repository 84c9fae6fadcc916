"""labctl's command line."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from . import gateway, hosts, inventory, lab, layout, machine, programs
from .shell import LabError, say


def main() -> int:
    arguments = _parser().parse_args()
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    try:
        _dispatch(arguments)
    except LabError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("Interrupted. `labctl down` removes what was started.")
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="labctl", description="Real hosts on one machine, behind a proxy.")
    add = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND").add_parser
    up = add("up", help="build what is missing, then start the gateway and these bare nodes")
    up.add_argument("names", nargs="*", metavar="NAME", help="cp1 to cp9, w1 to w20")
    up.add_argument("--os", choices=layout.SUITES, default="debian13")
    up.add_argument("--vm", action="append", default=[], metavar="NAME", help="a Debian 13 virtual machine")
    add("inventory", help="print the path of an inventory of the running nodes")
    add("run", help="run a command as the controller").add_argument("command", nargs=argparse.REMAINDER)
    on = add("on", help="run a command as root on a host")
    on.add_argument("name")
    on.add_argument("command", nargs=argparse.REMAINDER)
    publish = add("publish", help="serve a file at an upstream URL, behind the proxy")
    publish.add_argument("file", type=Path)
    publish.add_argument("url")
    add("proxy-log", help="print squid's access log")
    add("stop", help="power a host off; its disk stays").add_argument("name")
    add("start", help="power a host on").add_argument("name")
    add("remove", help="remove a node with its disk, so that `up` makes a blank one").add_argument("name")
    add("down", help="remove every host, namespace and mount; keep the downloads")
    add("doctor", help="say why this machine cannot run the lab, if it cannot")
    add("tools", help="install the programs that tests run as plain processes")
    return parser


def _dispatch(arguments: argparse.Namespace) -> None:
    if arguments.verb not in ("doctor", "down"):
        machine.require_root()
    match arguments.verb:
        case "up":
            lab.up(arguments.names, arguments.os, arguments.vm)
        case "inventory":
            hosts.existing(layout.GATEWAY)
            print(inventory.refresh())
        case "run" | "on" if not arguments.command:
            raise LabError(f"`labctl {arguments.verb}` needs a command to run.")
        case "run":
            _become(lab.as_controller(*arguments.command))
        case "on":
            _become(hosts.running(arguments.name).command(*arguments.command))
        case "publish":
            with lab.exclusive():
                gateway.publish(arguments.file, arguments.url)
        case "proxy-log":
            sys.stdout.write(gateway.access_log())
        case "stop":
            lab.stop(arguments.name)
        case "start":
            lab.start(arguments.name)
        case "remove":
            lab.remove(arguments.name)
        case "down":
            lab.down()
        case "doctor":
            lab.doctor()
        case "tools":
            with lab.exclusive():
                programs.install_tools()


def _become(command: list[str]) -> None:
    os.execvp(command[0], command)
