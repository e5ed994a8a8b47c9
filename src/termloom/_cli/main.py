"""The `termloom` command."""

from __future__ import annotations

import errno
import gc
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NoReturn

from termloom._cli.parser import build_parser
from termloom._cli.terminal import printable
from termloom._errors import TermloomError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build_parser()
    try:
        given = vars(parser.parse_args(arguments))
        if given["command"] is None:
            parser.print_help()
            return 0
        from termloom._cli import commands
        from termloom._store import being_read

        command = given.pop("command")
        # Live edits must not take a run's stages away from under a command. The server itself makes those edits.
        with being_read(given["run"]) if "run" in given and command != "serve" else nullcontext():
            getattr(commands, command)(**given)
        sys.stdout.flush()
    except TermloomError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail("Interrupted. The same command goes on from here.", 130)
    except BrokenPipeError:
        sys.stdout = sys.stderr  # or Python would try to flush it again on the way out
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _fail("The disk is full. Free some space, and the same command goes on from here.", 1)
        return _fail(f"{error.filename or 'A file'}: {error.strerror or error}.", 2)
    except MemoryError:
        return _fail("Out of memory. Try fewer --workers, or a smaller --fit-sample.", 1)
    return 0


def launch() -> NoReturn:
    """The program, as opposed to a call from Python."""
    if os.environ.get("TERMLOOM_LOG"):
        logging.basicConfig(format="%(relativeCreated)6d ms  %(message)s")
        logging.getLogger("termloom").setLevel(logging.DEBUG)
    gc.set_threshold(2_000_000)  # a run makes millions of small objects, and few cycles
    status = main()
    gc.freeze()  # or Python would spend half a second collecting them on the way out
    sys.exit(status)


def launch_start_page() -> NoReturn:
    """The program for a double click. On Windows it has no terminal, and so no streams to print to."""
    from termloom._serve.server import reopen_start_page

    if sys.stdout is None or sys.stderr is None:
        sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 - it lasts as long as the program
    sys.exit(0 if reopen_start_page() else main(["serve"]))


def _fail(message: str, status: int) -> int:
    print(f"termloom: {printable(message)}", file=sys.stderr)
    return status
