"""kubegrant tokens"""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from kubegrant.cli.options import add_format, add_spec_file, loaded_spec
from kubegrant.cluster.client import Cluster
from kubegrant.expand.argocd_accounts import DEFAULT_OWNER
from kubegrant.expand.local_users import expand_accounts
from kubegrant.expand.outputs import Remarks
from kubegrant.problems import printable
from kubegrant.spec.argocd import ArgoCd
from kubegrant.tokens.live import Live
from kubegrant.tokens.planning import require_argocd
from kubegrant.tokens.status import Status, statuses


def add_arguments(parser: ArgumentParser) -> None:
    add_spec_file(parser)
    add_format(parser, "text", "json")


def run(arguments: Namespace) -> int:
    loaded = loaded_spec(arguments)
    instances = [each for each in loaded.spec.argocd if each.local_users is not None]
    found: list[Status] = []
    if instances:
        cluster = Cluster.connect(context=loaded.context)
        found = [status for instance in instances for status in _statuses(cluster, instance)]
    is_fine = all(status.is_fine for status in found)
    if arguments.format == "json":
        print(json.dumps({"ok": is_fine, "users": [asdict(each) | {"ok": each.is_fine} for each in found]}, indent=2))
    elif found:
        _print_table(found)
    else:
        print("there are no local users", file=sys.stderr)
    return 0 if is_fine else 1


def _statuses(cluster: Cluster, instance: ArgoCd) -> Iterator[Status]:
    accounts = Remarks().sift(expand_accounts(instance))
    live = Live.read(cluster, instance.namespace, (account.name for account in accounts))
    if accounts:
        require_argocd(live)
    owner = None if instance.mode == "operator" else instance.owner or DEFAULT_OWNER
    # Argo CD goes by the real clock, whatever KUBEGRANT_NOW says.
    return statuses(accounts, live, owner, int(time.time()))


def _print_table(found: Sequence[Status]) -> None:
    rows = [("NAMESPACE", "USER", "STATE", "EXPIRES", "SECRET")]
    rows += [(s.namespace, printable(s.user), s.state, s.expires or "-", s.secret or "-") for s in found]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
