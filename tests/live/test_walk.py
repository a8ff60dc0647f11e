"""A seeded walk that mixes edits of the spec with faults, on real control planes.

Each step edits the spec, commits a fault, edits the spec again and deploys. The API server must then answer every
question as the spec does. WALK_STEPS and WALK_SEED choose a longer or another walk.
"""

import json
import os
import random
import re
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from kubegrant.live.live import KINDS

from kubegrant import load
from kubegrant.clock import format_time
from kubegrant.cluster.client import path_of
from kubegrant.cluster.connection import ClusterError
from kubegrant.live.revoke import find_revocations, revoke
from kubegrant.proof import Proof
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.processes import SandboxError, eventually
from tests.support.manifests import TO_VIEW, group, rule
from tests.support.stacks import app_of

PROJECT = "walk"
STACKS = ("access", "operators")
NAMESPACES = ("shop", "cart", "pay")
ROLES = ("view", "edit", "plain", "bundle", "mover")
# Neither `view` nor `edit` may read these.
RESOURCES = ("nodes", "persistentvolumes", "podtemplates")
IN_BUNDLE = {"in-bundle": "true"}

# Each subject as a grant names it, and as a question does.
SUBJECTS = (
    *(({"group_name": name}, {"user": "somebody", "groups": [name]}) for name in ("devs", "ops", "intruders")),
    ({"user": "ann"}, {"user": "ann"}),
    ({"service_account": "default/robot"}, {"user": "system:serviceaccount:default:robot"}),
    (None, {"user": "system:serviceaccount:operators:mover"}),
)
IN_NAMESPACES = (("list", "pods"), ("create", "pods"), ("list", "podtemplates"))
REQUESTS = [*product(("", *NAMESPACES), IN_NAMESPACES), ("", ("list", "nodes")), ("", ("list", "persistentvolumes"))]
QUESTIONS = list(product(range(len(SUBJECTS)), REQUESTS))


class File:
    """The spec, as somebody keeps editing it."""

    def __init__(self, chance):
        self.chance = chance
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.namespaces = set(NAMESPACES)
        self.grants = {}  # (role, subject's index, namespace) -> its end, or None
        self.rules = {name: self._some_rules() for name in ("plain", "part", "mover", "bundle")}
        self.choices = dict.fromkeys(("packed", "aggregated", "has part", "feeds view", "operator"), False)
        for _ in range(8):
            self._add_grant()

    def edit(self):
        edits = (self._add_grant, self._remove_grant, self._flip) * 2 + (self._change_rules, self._namespace)
        for edit in self.chance.choices(edits, k=3):
            edit()

    def spec(self):
        roles = {name: {"name": name, "rules": rules} for name, rules in self.rules.items()}
        roles["part"]["labels"] = IN_BUNDLE
        if self.choices["aggregated"]:
            roles["bundle"] = {"name": "bundle", "aggregates": [IN_BUNDLE]}
        if self.choices["feeds view"]:
            roles["plain"]["aggregate_to"] = ["view"]
        if not self.choices["has part"]:
            del roles["part"]
        operator = {"namespace": "operators", "image": "mover:1", "wait": False}
        operators = [roles.pop("mover") | operator] if self.choices["operator"] else []
        granted = {}
        for (role, subject, namespace), end in self.grants.items():
            if role in (*roles, "view", "edit") and namespace in ("", *self.namespaces):
                scope = {"namespaces": [namespace]} if namespace else {"cluster_wide": True}
                expiry = {"expires": format_time(end)} if end else {}
                granted.setdefault(role, []).append(SUBJECTS[subject][0] | scope | expiry)
        return {
            "project": PROJECT,
            "namespaces": [{"name": name} for name in sorted(self.namespaces)],
            "cluster_roles": list(roles.values()),
            "operators": operators,
            "rbac_roles": granted,
            "bindings": {"layout": "packed" if self.choices["packed"] else "flat"},
        }

    def _some_rules(self):
        return [rule("list", each) for each in self.chance.sample(RESOURCES, self.chance.randint(1, 2))]

    def _add_grant(self):
        pick = self.chance.choice
        end = pick([None, None, self.now + timedelta(days=self.chance.randint(1, 3))])
        self.grants[pick(ROLES), pick([0, 1, 3, 4]), pick(("", *NAMESPACES, *NAMESPACES))] = end

    def _remove_grant(self):
        if len(self.grants) > 4:
            del self.grants[self.chance.choice(list(self.grants))]

    def _change_rules(self):
        self.rules[self.chance.choice(list(self.rules))] = self._some_rules()

    def _flip(self):
        self.choices[self.chance.choice(list(self.choices))] ^= True

    def _namespace(self):
        self.namespaces ^= {self.chance.choice(NAMESPACES)}


class Walk:
    def __init__(self, seed, deployment, other_cluster, folder, monkeypatch):
        self.chance = random.Random(seed)
        self.file = File(self.chance)
        self.deployment, self.sandbox, self.other_cluster = deployment, deployment.sandbox, other_cluster
        self.folder, self.monkeypatch = folder, monkeypatch
        self.backup = []
        self.counts = Counter()
        self.monkeypatch.setenv("KUBEGRANT_NOW", format_time(self.file.now))

    def step(self, fault):
        self.counts[fault.__name__] += 1
        self.file.edit()
        fault()
        self.file.edit()
        wanted = self.answers_of_file()
        self.counts["yes answers to take away"] += len(self.answers_of_server() - wanted)
        self.deploy()
        self.expect(lambda found: {"left over": found - wanted, "lost": wanted - found})
        self.counts["answers compared"] += len(QUESTIONS)
        self.backup = self.backup or self.our_objects()

    def deploy(self):
        self.load()
        for stack in STACKS:
            try:
                self.deployment.run(stack, "apply", "-auto-approve")
            except SandboxError as error:
                # Kubernetes can write back an aggregated role while it is replaced. The next deploy takes it over.
                if 'clusterroles.rbac.authorization.k8s.io "bundle" already exists' not in str(error):
                    raise
                self.counts["deploys repeated"] += 1
                self.deployment.run(stack, "apply", "-auto-approve")

    def load(self):
        self.deployment.load(app_of(self.file.spec(), self.folder, STACKS))

    def expect(self, faults_in):
        """Fails unless the server's answers come to have no faults. Aggregation and the authorizer lag behind."""
        with suppress(SandboxError):
            return eventually(lambda: not any(faults_in(self.answers_of_server()).values()), seconds=20)
        pytest.fail(f"{faults_in(self.answers_of_server())} for {json.dumps(self.file.spec())}")

    def answers_of_server(self):
        return self._allowed(self.sandbox.can)

    def answers_of_file(self):
        proof = Proof(load(self.file.spec()))
        return self._allowed(lambda *question, **details: bool(proof.can(*question, **details)))

    def _allowed(self, can):
        return {
            (subject, namespace, asked)
            for subject, (namespace, asked) in QUESTIONS
            if can(*asked, namespace=namespace, **SUBJECTS[subject][1])
        }

    def our_objects(self):
        kinds = ("ClusterRole", "RoleBinding", "ClusterRoleBinding")
        ours = {"labelSelector": f"kubegrant/project={PROJECT}"}
        return [each for kind in kinds for each in self.sandbox.cluster.items(path_of(*KINDS[kind]), **ours)]

    # The faults.

    def kill_the_apply(self):
        self.load()
        command = [self.sandbox.tools["terraform"], "apply", "-auto-approve", "-no-color", "-parallelism=2"]
        options = {"cwd": self.deployment.folder / "access", "env": self.deployment.environment(), "text": True}
        lines_to_live = self.chance.randint(1, 6)
        with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True, **options) as apply:
            for line in apply.stdout:
                lines_to_live -= bool(re.search(r"^kubernetes_.*: (Creat|Destr|Modif)", line))
                if not lines_to_live:
                    os.killpg(apply.pid, signal.SIGKILL)
                    self.counts["applies cut short"] += 1
                    break

    def lose_state(self):
        for stack in self.chance.sample(STACKS, self.chance.randint(1, 2)):
            state = self.deployment.folder / stack / "terraform.tfstate"
            state.write_text("") if self.chance.random() < 0.5 else state.unlink()

    def deploy_to_the_wrong_cluster(self):
        with self.monkeypatch.context() as patch:
            patch.setenv("KUBECONFIG", str(self.other_cluster.kubeconfig))
            patch.setattr(self.deployment, "sandbox", self.other_cluster)
            with pytest.raises(SandboxError, match="belongs to another cluster"):
                self.deploy()

    def edit_by_hand(self):
        of_roles = (
            {"rules": [rule("*", "*")]},
            {"rules": None},
            {"metadata": {"labels": self.chance.choice([TO_VIEW, IN_BUNDLE])}},
            {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": TO_VIEW}]}},
            {"aggregationRule": None},
        )
        objects = self.our_objects()
        for item in self.chance.sample(objects, min(4, len(objects))):
            intruder = [group("intruders")]
            of_bindings = [{"subjects": each} for each in (None, intruder, [*intruder, *item.get("subjects", ())])]
            if change := self.chance.choice([*(of_bindings if "roleRef" in item else of_roles), None]):
                self.sandbox.cluster.patch(_path_of(item), change)
            else:
                self.sandbox.cluster.request("DELETE", _path_of(item))

    def restore_a_backup(self):
        for item in self.backup:
            if self.sandbox.cluster.find(_path_of(item)):
                self.sandbox.cluster.request("DELETE", _path_of(item))
            kept = ("name", "namespace", "labels", "annotations")
            metadata = {key: value for key, value in item["metadata"].items() if key in kept}
            collection = path_of(*KINDS[item["kind"]], metadata.get("namespace", ""))
            with suppress(ClusterError):  # the aggregation controller may have been quicker
                self.sandbox.cluster.create(collection, item | {"metadata": metadata})
        self.backup = []

    def move_the_clock(self):
        self.file.now += timedelta(days=2)
        self.monkeypatch.setenv("KUBEGRANT_NOW", format_time(self.file.now))

    def revoke_first(self):
        before, wanted = self.answers_of_server(), self.answers_of_file()
        revoke(find_revocations(load(self.file.spec()), self.sandbox.cluster))
        self.expect(lambda found: {"left over": found - wanted, "granted": found - before})


def _path_of(item):
    metadata = item["metadata"]
    return path_of(*KINDS[item["kind"]], metadata.get("namespace", ""), metadata["name"])


@pytest.mark.filterwarnings("ignore::kubegrant.proof.ProofWarning")
def test_after_every_deploy_the_server_answers_as_the_spec_does(kube_sandbox, kube_deployment, tmp_path, monkeypatch):
    with start_sandbox() as other_cluster:
        walk = Walk(int(os.environ.get("WALK_SEED", 1)), kube_deployment, other_cluster, tmp_path, monkeypatch)
        faults = [
            walk.kill_the_apply,
            walk.lose_state,
            walk.deploy_to_the_wrong_cluster,
            walk.edit_by_hand,
            walk.restore_a_backup,
            walk.move_the_clock,
            walk.revoke_first,
        ]
        walk.deploy()
        walk.backup = walk.our_objects()
        for number in range(int(os.environ.get("WALK_STEPS", len(faults)))):
            if number % len(faults) == 0:
                walk.chance.shuffle(faults)
            fault = faults[number % len(faults)]
            print(f"step {number + 1}: {fault.__name__}", flush=True)
            walk.step(fault)
    print(dict(walk.counts))
    assert walk.counts["yes answers to take away"]
