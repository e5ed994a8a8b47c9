import gc
import sys
from types import SimpleNamespace

import pytest
from helpers import DEMO, demo_notes
from hypothesis import HealthCheck, Phase, settings

import termloom
from termloom._cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    phases=[Phase.explicit, Phase.generate],
    deadline=None,
    max_examples=15,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(200_000)  # small fits then look less often for cycles among the word lists


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Python 3.14 has no gensim, so a test of a setting that needs it is skipped there."""
    try:
        return (yield)
    except termloom.TermloomError as error:
        if "needs gensim" in str(error) and sys.version_info >= (3, 14):
            pytest.skip("gensim is not installed")
        raise


@pytest.fixture(scope="session")
def notes():
    return demo_notes()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A saved run of the sample notes, which no test may change."""
    return termloom.fit(DEMO, tmp_path_factory.mktemp("demo") / "run", group_by="specialty", date_column="date")


@pytest.fixture
def cli(capsys):
    def command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return command


@pytest.fixture
def refused(cli):
    """Runs a command that must fail as a user's mistake, and gives its one message."""

    def command(*arguments):
        done = cli(*arguments)
        assert done.status == 2, done.err
        assert "Traceback" not in done.err
        [message] = [line for line in done.err.splitlines() if line.startswith("termloom: ")]
        return message

    return command


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file
