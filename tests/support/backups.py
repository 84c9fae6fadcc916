"""The backup that the tests of a scenario share, and restore.yml."""

from tests.support.cluster import ARTIFACTS, run

BACKUP = ARTIFACTS.with_name("backups") / "cluster.tar.gz"


def restore(*arguments, snapshot=BACKUP, **settings):
    return run("playbooks/restore.yml", *arguments, **{"snapshot": str(snapshot), "confirm": True, **settings})
