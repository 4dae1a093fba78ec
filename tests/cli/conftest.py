import json
from typing import NamedTuple

import pytest

from depbench.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def analyse(capsys):
    """Run a command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
