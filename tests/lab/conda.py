"""Install conda-forge packages into a folder, with no conda: conda.py FOLDER SPEC..."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str]) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).absolute(), sys.argv[2:]))
    os._exit(0)  # rattler's native threads can outlive the interpreter and crash its shutdown
