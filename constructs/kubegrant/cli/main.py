"""Finds the subcommand, and turns errors into messages.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments) -> exit status`. Only the one that is
asked for is imported, so every command starts at once.
"""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from kubegrant.problems import KubegrantError, SpecError

NO_ANSWER = 2

# Name -> module, summary.
COMMANDS = {
    "validate": ("validate", "report every problem in the file"),
    "render": ("render", "print the Kubernetes objects that the file stands for"),
    "can-i": ("can_i", "say whether a subject may do something, and why"),
    "who-can": ("who_can", "list the subjects that may do something"),
    "access": ("access", "show a subject's verbs by resource"),
    "verify": ("verify", "run a table of expected answers"),
    "audit": ("audit", "find dangerous grants, broken references and escalation paths"),
    "review": ("review", "tell who gains and loses what by a change"),
    "plan": ("plan", "plan every stack against the cluster, and review the plans"),
    "report": ("report", "write an HTML page for an access review"),
    "tokens": ("tokens", "list the state and expiry of each Argo CD user's token"),
    "import": ("adopt", "print a spec that adopts the bindings that a cluster has"),
    "drift": ("drift", "list live access that is not declared, and declared access that is missing"),
    "init": ("init", "write a new project"),
    "schema": ("schema", "print the file's JSON Schema, for editors"),
    "sandbox": ("sandbox", "run a real control plane on this machine"),
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # results are piped into files
    words = sys.argv[1:] if argv is None else list(argv)
    arguments = _parser(words[0] if words else "").parse_args(words)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except KubegrantError as error:
        for line in error.problems if isinstance(error, SpecError) else [error]:
            print(f"error: {line}", file=sys.stderr)
        return NO_ANSWER
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it exits
        return 128 + signal.SIGPIPE
    except Exception:
        sys.excepthook(*sys.exc_info())  # a bug. Python's own status would be 1, which here means "no"
        return NO_ANSWER
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kubegrant", description="Kubernetes access as code.", allow_abbrev=False)
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:
            module = import_module(f"kubegrant.cli.{module_name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser
