"""Calling functions in a fresh Python, for a forked process that cannot use Polars itself."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from termloom._errors import TermloomError


def call_in_helper(function: Callable[..., Any], *arguments: Any) -> Any:
    """What a module-level function gives, when this process's helper calls it."""
    helper = _helper(os.getpid())
    assert helper.stdin and helper.stdout
    pickle.dump((function, arguments), helper.stdin)
    helper.stdin.flush()
    value, error = pickle.load(helper.stdout)
    if error:
        raise error
    return value


@cache
def _helper(owner: int) -> subprocess.Popen[bytes]:
    """It ends when its `owner` does. An executor's workers would instead keep the owner from ending."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the owner's to handle
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # whatever a library prints must not mix with the replies
    while requests.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(requests)
        try:
            pickle.dump((function(*arguments), None), replies)
        except TermloomError as error:
            pickle.dump((None, error), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
