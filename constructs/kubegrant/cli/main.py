"""Finds the command, runs it, and turns errors into messages.

Each command is a module with `HELP`, `add_arguments(parser)` and `run(arguments)`, which returns the exit status. Only
the module that is asked for is imported, so that every command starts at once.
"""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from kubegrant.cli.help import Help
from kubegrant.cli.output import kubegrant_version, print_failure
from kubegrant.cli.streams import discard_unwritable_output, prepare_streams

NO_ANSWER = 2
_SIGPIPE = 13  # Windows has no such signal


class Command(NamedTuple):
    module: str
    summary: str  # for the list of commands


COMMANDS = {
    "validate": Command("validate", "report every problem in the spec"),
    "render": Command("render", "print the Kubernetes objects that the spec stands for"),
    "can-i": Command("can_i", "say whether a subject may do something, and why"),
    "who-can": Command("who_can", "list the subjects that may do something"),
    "access": Command("access", "show everything that a subject may do"),
    "grants": Command("grants", "list who has which role where, until when, and why"),
    "usage": Command("usage", "show from audit logs which grants are used, and suggest least roles"),
    "verify": Command("verify", "run checks: questions with the answers they must have"),
    "audit": Command("audit.command", "find dangerous grants, broken references and escalation paths"),
    "review": Command("review.command", "show who gains and loses what by a change"),
    "plan": Command("review.plan", "plan every stack against the cluster, and review the plans"),
    "report": Command("report.command", "write an HTML page for an access review"),
    "edit": Command("edit.command", "write a grant into the spec, or take entries out of it"),
    "tokens": Command("tokens", "show the state of each Argo CD local user's token"),
    "import": Command("adopt.command", "print a spec that adopts existing bindings"),
    "deploy": Command("deploy.command", "make each cluster match the spec"),
    "drift": Command("drift", "compare the cluster's access with the spec"),
    "revoke": Command("revoke", "take away at once what the spec no longer grants"),
    "init": Command("init", "write a new project, or add pipelines to an app"),
    "schema": Command("schema", "print the spec's JSON Schema, for editors"),
    "sandbox": Command("sandbox", "run a real control plane on this machine"),
}

_HELP = Help(
    description="""Kubernetes access as code. You declare who may do what in a spec, kubegrant.yaml, and cdktf
        applies it. These commands check the spec, answer questions about access, review changes, and deploy them.

        Results go to stdout. Warnings, errors and progress go to stderr. A terminal gets colour, unless the variable
        NO_COLOR is set.""",
    examples={
        "Start a project": "kubegrant init access",
        "Ask what the spec allows": "kubegrant can-i list pods --as-group shop-developers -n team-shop",
        "See a command's options, examples and exit codes": "kubegrant review --help",
    },
    exit_codes={
        0: "The command succeeded, or the answer is yes.",
        1: """The answer is no, or the command found what it looks for, such as drift or a failed check. For `deploy`
            and `revoke`, you answered no.""",
        2: """There is no answer: the input is wrong, the cluster can't be reached, or the answer is unknown. For
            `revoke`, something could not be read or revoked.""",
        3: """`revoke` found nothing of the project in a cluster: it is the wrong one, or was never deployed to. Or
            `deploy --dry-run` found something to do.""",
        4: "`deploy --dry-run` found something to do, and also undeclared access of others.",
        130: "You stopped the command with Ctrl-C.",
        141: "The reader of the output closed the pipe, as `head` does.",
    },
)


class _PrintVersion(argparse.Action):
    """`--version`. argparse's own action needs the version in advance, and looking it up would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"kubegrant {kubegrant_version()}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line, by default this process's, and returns its exit status.

    Whatever goes wrong gives NO_ANSWER. Python's own status for a failure is 1, which here means "no".
    """
    gc.set_threshold(100_000)  # many grants make many objects and no garbage; this saves a sixth of the time
    try:
        prepare_streams()
        return _run(sys.argv[1:] if argv is None else list(argv))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + _SIGPIPE
    except Exception as error:
        with suppress(OSError):  # stderr may be what failed
            print_failure(error)
        return NO_ANSWER
    finally:
        discard_unwritable_output()


def _run(words: list[str]) -> int:
    if len(words) == 2 and words[0] == "step":  # only Terraform runs this, so no help lists it
        import_module("kubegrant.live.steps").main(words[1])
        return 0
    try:
        arguments = _parser(words[0] if words else "").parse_args(words)
    except SystemExit:  # after --help, --version or a wrong option
        sys.stdout.flush()
        raise
    status: int = arguments.run(arguments)
    sys.stdout.flush()
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Returns a parser that lists every command, but knows the options of the chosen one only."""
    parser = argparse.ArgumentParser(prog="kubegrant", allow_abbrev=False)
    parser.add_argument(
        "--version", action=_PrintVersion, nargs=0, default=argparse.SUPPRESS, help="show kubegrant's version and exit"
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.summary, allow_abbrev=False)
        if name == chosen:
            module = import_module(f"kubegrant.cli.{command.module}")
            module.HELP.add_to(subparser)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    _HELP.add_to(parser)
    return parser
