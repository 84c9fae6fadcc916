"""What keeps `make test` under 20 minutes on a fresh machine."""

import os

import pytest

slow = pytest.mark.skipif(not os.environ.get("PORTSIDE_TEST_ALL"), reason="`make test-all` runs it")
