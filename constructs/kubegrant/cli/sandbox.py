"""kubegrant sandbox"""

import shlex
import signal
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from kubegrant.problems import KubegrantError
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.processes import interruptible, run_in_foreground
from kubegrant.sandbox.tools import pinned_tools


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    install = actions.add_parser("install", help="install the pinned tools into the user cache")
    install.add_argument(
        "--link", type=Path, metavar="DIR", help="also put cdktf, terraform, kubectl and node into DIR"
    )
    install.set_defaults(action=_install)
    start = actions.add_parser("start", help="run a sandbox until Ctrl-C")
    start.set_defaults(action=_start)
    command = actions.add_parser("run", help="run one command against a new sandbox, then stop it")
    command.add_argument("command", nargs=REMAINDER, metavar="-- COMMAND")
    command.set_defaults(action=_run)


def run(arguments: Namespace) -> int:
    with interruptible():
        status: int = arguments.action(arguments)
    return status


def _install(arguments: Namespace) -> int:
    tools = pinned_tools()
    if arguments.link:
        tools.link_into(arguments.link)
    return 0


def _start(arguments: Namespace) -> int:
    with start_sandbox() as sandbox:
        script = sandbox.folder / "activate"
        script.write_text(sandbox.activation_script())
        print(f"source {shlex.quote(str(script))}", flush=True)
        print(
            f"The sandbox is at {sandbox.cluster.server}. Run the line above in a new shell. Ctrl-C stops it.",
            file=sys.stderr,
        )
        while True:
            signal.pause()


def _run(arguments: Namespace) -> int:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not command:
        raise KubegrantError("no command; write one, as in `kubegrant sandbox run -- cdktf deploy '*'`")
    with start_sandbox() as sandbox:
        return run_in_foreground(command, sandbox.environment())
