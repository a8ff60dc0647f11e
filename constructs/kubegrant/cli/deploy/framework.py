"""Runs `cdktf deploy` or `cdktn deploy` on synthesized stacks, one process for each.

One process for several would cut off every running stack when one fails.
"""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from kubegrant.base.problems import KubegrantError, printable
from kubegrant.cli.deploy.providers import fill_cache
from kubegrant.cli.deploy.targeting import targeting
from kubegrant.cli.progress import say
from kubegrant.kube.objects import nested
from kubegrant.live.revoke import PendingRevocations
from kubegrant.sources.terraform.cdktf_out import CDKTF_METADATA, Stack
from kubegrant.sources.terraform.synth import PYTHON_FOLDER

POLL_SECONDS = 0.1
_STACKS_AT_ONCE = 4  # each is a Node, a Terraform and a provider
_SECONDS_TO_STOP = 60
_FIRST_OF_CDKTN = (0, 22)  # cdktf ended with 0.21
_OPTIONS = ("--skip-synth", "--ignore-missing-stack-dependencies", "--auto-approve", "--no-color")
_QUIET = {"CI": "1", "TF_INPUT": "0"}  # it asks and draws nothing
_MANY_RESOURCES = 7_000
_LOG = "deploy.log"
_LINES_SHOWN = 60
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def start_deploys(
    stacks: Sequence[Stack],
    independent: Collection[str],
    readings: Mapping[str, PendingRevocations],
    pool: ThreadPoolExecutor,
    stop: threading.Event,
) -> dict[str, Future[None]]:
    """Starts to deploy each stack after those that it depends on. The pool needs a thread for each, and one more.

    A stack is left out if one of those fails, unless it is `independent`. A failure is a KubegrantError.
    `readings` has what the comparison found in each stack's cluster.
    """
    futures: dict[str, Future[None]] = {}
    turn = threading.Semaphore(_STACKS_AT_ONCE)
    cache = pool.submit(fill_cache, stacks if len(stacks) > 1 else ())

    def deploy_after(stack: Stack, earlier: dict[str, Future[None]]) -> None:
        wait([cache])
        failed = [name for name, future in earlier.items() if future.exception()]
        if failed and stack.name not in independent:
            raise KubegrantError(f"the stack {stack.name} was not deployed, since it comes after {failed[0]}")
        with turn, targeting(stack, None if stop.is_set() else readings.get(stack.name)) as variables:
            _deploy(stack, variables, stop)

    for stack in sorted(stacks, key=lambda stack: len(stack.after)):  # `after` has the indirect ones too
        earlier = {name: future for name, future in futures.items() if name in stack.after}
        futures[stack.name] = pool.submit(deploy_after, stack, earlier)
    return futures


def _deploy(stack: Stack, variables: Mapping[str, str], stop: threading.Event) -> None:
    if stop.is_set():
        raise KubegrantError(f"the stack {stack.name} was not deployed, since the command was stopped")
    path = os.pathsep.join((os.environ.get("PATH", os.defpath), PYTHON_FOLDER))
    framework = _framework_of(stack)
    program = shutil.which(framework, path=path)
    if program is None:
        remedy = "install it, as with `kubegrant sandbox install --deploy-only --link .venv/bin`"
        raise KubegrantError(f"there is no program `{framework}`; {remedy}")

    say(f"Deploying the stack {printable(stack.name)}")
    start, log = time.monotonic(), stack.folder / _LOG
    with log.open("wb") as output:
        process = subprocess.Popen(
            [program, "deploy", stack.name, *_OPTIONS],
            env={**({} if variables else _memory_settings(stack)), **os.environ, **variables, **_QUIET, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # on Ctrl-C, the framework would kill Terraform, which then keeps its lock
        )
        while process.poll() is None:
            if stop.wait(POLL_SECONDS):
                _stop(process)
    if process.returncode and stop.is_set():  # the framework takes an interrupted Terraform for a missing one
        raise KubegrantError(f"the stack {stack.name} was stopped part-way. Its log is {log}")
    if process.returncode:
        raise KubegrantError("\n".join([f"the stack {stack.name} failed. Its whole log is {log}", *_errors_in(log)]))
    say(f"Deployed the stack {printable(stack.name)} in {time.monotonic() - start:.0f} s")


def _memory_settings(stack: Stack) -> dict[str, str]:
    """Returns what keeps a whole plan of 10,000 resources under 1 GB. By default, Go lets its heap double."""
    resources = sum(map(len, stack.config.get("resource", {}).values()))
    return {"GOGC": "50"} if resources >= _MANY_RESOURCES else {}


def _framework_of(stack: Stack) -> str:
    version = re.findall(r"\d+", str(nested(stack.config, CDKTF_METADATA, "metadata", "version")))
    return "cdktn" if tuple(map(int, version)) >= _FIRST_OF_CDKTN else "cdktf"


def _stop(framework: subprocess.Popen[bytes]) -> None:
    """Interrupts Terraform once, so that it saves its state and releases its lock. The framework then ends too."""
    engine = Path(os.environ.get("TERRAFORM_BINARY_NAME") or "terraform").stem
    interrupted: set[psutil.Process] = set()
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while framework.poll() is None:
        with suppress(psutil.Error):  # a process may end at any moment
            children = psutil.Process(framework.pid).children(recursive=True)
            if os.name == "nt" or time.monotonic() > deadline:  # Windows can't interrupt one process
                framework.kill()
                for child in children:
                    child.kill()
            for child in {*children} - interrupted:
                if child.name() == engine:
                    interrupted.add(child)
                    child.send_signal(signal.SIGINT)
        time.sleep(POLL_SECONDS)


def _errors_in(log: Path) -> list[str]:
    """Returns the log from Terraform's first error on, or else its end."""
    text = _TERMINAL_CODE.sub("", log.read_text(encoding="utf-8", errors="replace"))
    lines = [f"  {line.rstrip()}" for line in text.expandtabs().splitlines() if line.strip()]
    first = next((index for index, line in enumerate(lines) if "Error: " in line), None)
    return lines[-_LINES_SHOWN:] if first is None else lines[first : first + _LINES_SHOWN]
