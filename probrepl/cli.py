"""The command line: arguments, a pipe or the prompt, and the exit status."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NoReturn

from probrepl import __version__
from probrepl.settings import FORMATS, MOST_DIGITS, Settings

if TYPE_CHECKING:
    from probrepl.results import Outcome

FAILED, INTERRUPTED = 1, 130


def start() -> NoReturn:
    """The `probrepl` command. It saves 12 ms by leaving without taking the interpreter apart."""
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # already reported by `main`
            stream.flush()
    os._exit(status)


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return Run(arguments).all()
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:  # of the output; a reader that has seen enough, such as `head`, is no failure
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        print(f"error: Cannot write the answers: {error.strerror}.", file=sys.stderr)
        return FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="probrepl",
        description="Type a probability as a textbook prints it; get the exact answer and its working.",
        epilog="example: probrepl dentist -e 'explain P(Cavity | toothache)'",
    )
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="a sample, table or network to load, or a .prob script to run",
    )
    add(
        "-e",
        "--eval",
        action="append",
        default=[],
        metavar="STATEMENT",
        help="run this and leave; may be repeated",
    )
    add("-i", "--interactive", action="store_true", help="stay at the prompt after a script or -e")
    add("-f", "--format", choices=FORMATS, default="table", help="of the answers (default: table)")
    add(
        "--digits",
        type=int,
        choices=range(1, MOST_DIGITS + 1),
        default=6,
        metavar="N",
        help="significant digits",
    )
    add("--exact", action="store_true", help="insist on fractions, however long")
    add("--keep-going", action="store_true", help="go on after a statement fails")
    add("--version", action="version", version=f"probrepl {__version__}")
    return parser


def _arrivals(file: BinaryIO) -> Iterator[list[str]]:
    """As many whole lines at a time as can be had without waiting."""
    assert isinstance(file, io.BufferedIOBase)
    while data := file.read1():
        data += b"" if data.endswith(b"\n") else file.readline()
        yield io.StringIO(data.decode("utf-8-sig", "surrogateescape"), newline=None).readlines()


class Run:
    """One run of the program."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads cost more than they save here
        gc.disable()  # imports make many objects and no garbage
        from probrepl.render.output import Output
        from probrepl.session import Interpreter

        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        self.arguments = arguments
        self.session = Interpreter(Settings(arguments.format, arguments.digits, arguments.exact))
        self.output = Output()
        self.failed = self.stopped = self.answered = False

    def all(self) -> int:
        arguments = self.arguments
        scripts = [name for name in arguments.files if name.lower().endswith(".prob")]
        for name in arguments.files:
            self._feed(
                self._script(Path(name)) if name in scripts else self._load(name), aside=name not in scripts
            )
        if arguments.eval:
            self._feed(self._run(["\n".join(arguments.eval).split("\n")]))
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        # A script that asks nothing is a model, and piped questions are about it.
        is_done = arguments.eval or (scripts and (self.answered or at_terminal))
        if at_terminal and (arguments.interactive or not (is_done or self.stopped)):
            from probrepl.repl.prompt import converse

            converse(self.session, self.output)
            return 0
        if sys.stdin and (arguments.interactive or not is_done):
            self._feed(self._run(_arrivals(sys.stdin.buffer)))
        return FAILED if self.failed else 0

    def _run(self, arrivals: Iterable[list[str]], path: Path | None = None) -> Iterator[Outcome]:
        return self.session.follow(arrivals, path, self.arguments.keep_going)

    def _load(self, name: str) -> Iterator[Outcome]:
        quote = "'" if '"' in name else '"'
        return self.session.run([f":load {quote}{name}{quote}"])

    def _script(self, path: Path) -> Iterator[Outcome]:
        try:
            file = path.open("rb")
        except OSError:
            yield from self._load(str(path))  # a sample, or else the usual message
            return
        with file:
            yield from self._run(_arrivals(file), path)

    def _feed(self, outcomes: Iterator[Outcome], aside: bool = False) -> None:
        """Show the outcomes. What is `aside` the user did not type, so nothing goes on without it."""
        from probrepl.results import Failure, Quit, Status

        for outcome in () if self.stopped else outcomes:
            result = outcome.result
            self.output.show(outcome, self.session.state.settings, aside=aside)
            self.answered |= not isinstance(result, Status)
            self.failed |= isinstance(result, Failure)
            self.stopped = isinstance(result, Quit) or (
                isinstance(result, Failure) and (aside or not self.arguments.keep_going)
            )
