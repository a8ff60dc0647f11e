"""A seeded walk that mixes edits of the spec with faults, on a real control plane that has neighbours in it.

Each step edits the spec, commits a fault, edits the spec again and deploys. After every command, whether it failed or
not, the neighbours' objects must be as they were. After the deploy, the API server must answer every question as the
spec does. Terraform and `kubegrant deploy` take turns at the deploy, so the command's short cuts meet each fault.

WALK_STEPS and WALK_SEED choose a longer or another walk, and WALK_LOG a file for its progress.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest

from kubegrant import load
from kubegrant.base.clock import format_time
from kubegrant.base.settings import STATE_DIR
from kubegrant.cli.deploy import targeting
from kubegrant.kube.cluster.client import path_of
from kubegrant.kube.cluster.connection import ClusterError
from kubegrant.live.objects import KINDS
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.processes import SandboxError, eventually
from tests.support.files import saved
from tests.support.gateway import DROP_AFTER, DROP_BEFORE, HTML_NOT_FOUND, PASS, Answer, gateway_to
from tests.support.manifests import TO_VIEW, group, rule
from tests.support.walk import (
    IN_BUNDLE,
    NAMESPACES,
    PROJECT,
    QUESTIONS,
    File,
    Neighbours,
    allowed_by,
    allowed_by_spec,
    objects_of,
    path_of_item,
    rbac_roles,
)

STACKS = ("access", "operators")
SHORT_WALK = 7  # CI's steps, which take their faults from the end of the list
# The aggregation controller wrote a role's old rules after Terraform had deleted it, or had made it anew.
LATE_AGGREGATION = re.compile(r'clusterroles\S+ "\S+" already exists|the project: ClusterRole \S+ does not allow')
COUNTED_KINDS = ("ClusterRole", "RoleBinding", "ClusterRoleBinding", "ServiceAccount", "CronJob", "Deployment")


class Walk:
    def __init__(self, seed, repository, other_cluster, monkeypatch):
        self.chance = random.Random(seed)
        self.file = File(self.chance)
        self.ours, self.second, self.copy = map(repository, ("ours", "second", "copy"))
        self.deployment, self.sandbox = self.ours.deployment, self.ours.deployment.sandbox
        self.cluster, self.other_cluster, self.monkeypatch = self.sandbox.cluster, other_cluster, monkeypatch
        self.neighbours = Neighbours(self.cluster)
        self.backup = []
        self.counts = Counter()
        self.monkeypatch.setattr(self.deployment, "_state_file", self.state_file)
        self.monkeypatch.setenv("KUBEGRANT_IN_SANDBOX", "1")
        self.monkeypatch.setenv("KUBEGRANT_NOW", format_time(self.file.now))

    def state_file(self, stack):
        """Returns where a spec's app keeps the state, so that Terraform and the command share it."""
        return self.deployment.folder / f"terraform.{stack}.tfstate"

    def step(self, fault, *, by_command):
        self.counts[fault.__name__] += 1
        self.file.edit()
        fault()
        self.check_neighbours()
        self.file.edit()
        wanted = self.wanted()
        self.counts["yes answers to take away"] += len(allowed_by(self.sandbox.can) - wanted)
        self.deploy(by_command=by_command)
        self.expect(lambda found: {"left over": found - wanted, "lost": wanted - found})
        self.counts["answers compared"] += len(QUESTIONS)
        # The second project's grants could hide one of ours that stayed.
        declared = Counter(
            item.kind for item in load(self.file.spec()).blueprint.objects() if item.kind in COUNTED_KINDS
        )
        assert Counter(item["kind"] for item in objects_of(self.cluster, PROJECT, COUNTED_KINDS)) == declared
        self.backup = self.backup or objects_of(self.cluster, PROJECT)

    def deploy(self, *, by_command=False):
        if self.neighbours.has_role(self.file.plain_name):
            assert "belongs to Helm" in self.ours.refusal(self.file.spec())
            self.counts["names refused"] += 1
            self.check_neighbours()
            self.file.rename_plain()
        self.ours.load(self.file.spec(), STACKS)
        if by_command:
            self.counts["deploys by the command"] += 1
            self.retrying(self.run_command, self.deployment, *STACKS)
            self.check_neighbours()
            return
        owners = {
            item["metadata"]["annotations"]["kubegrant/owner"]
            for item in objects_of(self.cluster, PROJECT, COUNTED_KINDS)
        }
        has_operator = self.file.choices["operator"] or any("/spec:operators/" in owner for owner in owners)
        for stack in STACKS if has_operator else ("access",):
            self.apply(self.deployment, stack)
            self.check_neighbours()

    def apply(self, deployment, stack):
        self.retrying(partial(deployment.run, stack, "apply", "-auto-approve"), deployment, stack)

    def run_command(self):
        """Runs `kubegrant deploy` on the same state. It leaves unchanged bindings out of its plan, however few."""
        project = self.deployment.folder / "project"
        if not project.exists():
            self.ours.cli("init", project)
        saved(project, self.file.spec(), "kubegrant.yaml")
        with self.monkeypatch.context() as patch:
            patch.chdir(project)
            patch.setattr(targeting, "MIN_BINDINGS", 1)
            patch.setenv(STATE_DIR, str(self.deployment.folder))
            patch.setenv("CDKTF_OUTPUT", str(project / "cdktf.out"))
            patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
            status, *printed = self.ours.cli("deploy", "--yes")
        if status not in (0, 1):  # the neighbours' hand-made bindings are drift
            raise SandboxError(" ".join("".join(printed).replace("│", "").split()))

    def retrying(self, deploy, deployment, *stacks):
        """Deploys the stacks, after doing what an error, or the manual, tells its user to do."""
        try:
            deploy()
        except SandboxError as error:
            self.check_neighbours()
            stack = next((stack for stack in stacks if f"the stack {stack} failed" in str(error)), stacks[0])
            if addresses := re.findall(r"`terraform state rm (\S+)`", str(error)):
                self.counts["deletions from state refused"] += len(addresses)
                deployment.run(stack, "state", "rm", *addresses)
            elif addresses := re.findall(r"Unexpected Identity Change.*? with (kubernetes_\S+),", str(error)):
                self.counts["half-written resources forgotten"] += len(addresses)  # the provider's read had failed
                deployment.run(stack, "state", "rm", *addresses)
            elif LATE_AGGREGATION.search(str(error)):
                self.counts["aggregated roles that came back"] += 1
            else:
                raise
            deploy()

    def attempt(self, *arguments):
        """Runs Terraform on the stack `access` under conditions in which it may fail."""
        try:
            self.deployment.run("access", *arguments)
        except SandboxError as error:
            assert "Traceback" not in str(error) and "Cycle" not in str(error)
            self.counts["runs that failed"] += 1
            return False
        return True

    def check_neighbours(self):
        self.counts["neighbours compared"] += self.neighbours.check()

    def wanted(self):
        return allowed_by_spec(self.file.spec(self.neighbours.grants))

    def expect(self, faults_in):
        """Fails unless the server's answers come to have no faults. Aggregation and the authorizer lag behind."""
        with suppress(SandboxError):
            return eventually(lambda: not any(faults_in(allowed_by(self.sandbox.can)).values()), seconds=20)
        pytest.fail(f"{faults_in(allowed_by(self.sandbox.can))} for {json.dumps(self.file.spec())}")

    def revoke(self, spec, expected_statuses, *, wanted):
        """Runs `revoke`. Unless it fails, the server must allow no more than before, nor than `wanted`."""
        before = allowed_by(self.sandbox.can)
        status, printed = self.ours.revoke(spec)
        assert status in expected_statuses, printed
        # A binding of ours grants whatever a neighbour's role of that name has, until a deploy renames it.
        if status == expected_statuses[0] and not self.neighbours.has_role(self.file.plain_name):
            self.expect(lambda found: {"left over": found - wanted, "granted": found - before})

    @contextmanager
    def through_a_failing_gateway(self):
        chance = random.Random(self.chance.random())  # requests come in no fixed order
        failures = [DROP_BEFORE, DROP_AFTER, HTML_NOT_FOUND, Answer(500), Answer(504, headers={"Retry-After": "0"})]
        with gateway_to(self.sandbox) as gateway, self.monkeypatch.context() as patch:
            gateway.decide = lambda method, path: (
                chance.choice(failures) if chance.random() < (0.01 if method == "GET" else 0.3) else PASS
            )
            patch.setenv("KUBECONFIG", str(gateway.kubeconfig))
            yield

    # The faults.

    def kill_the_apply(self):
        self.ours.load(self.file.spec())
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
            state = self.state_file(stack)
            state.write_text("") if self.chance.random() < 0.5 else state.unlink(missing_ok=True)

    def deploy_to_the_wrong_cluster(self):
        with self.monkeypatch.context() as patch:
            patch.setenv("KUBECONFIG", str(self.other_cluster.kubeconfig))
            patch.setattr(self.deployment, "sandbox", self.other_cluster)
            with pytest.raises(SandboxError, match="belongs to another cluster"):
                self.ours.deploy(self.file.spec())

    def edit_by_hand(self):
        of_roles = (
            {"rules": [rule("*", "*")]},
            {"rules": None},
            {"metadata": {"labels": self.chance.choice([TO_VIEW, IN_BUNDLE])}},
            {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": TO_VIEW}]}},
            {"aggregationRule": None},
        )
        objects = objects_of(self.cluster, PROJECT)
        for item in self.chance.sample(objects, min(4, len(objects))):
            intruder = [group("intruders")]
            of_bindings = [
                {"subjects": subjects} for subjects in (None, intruder, [*intruder, *item.get("subjects", ())])
            ]
            if change := self.chance.choice([*(of_bindings if "roleRef" in item else of_roles), None]):
                self.cluster.patch(path_of_item(item), change)
            else:
                self.cluster.request("DELETE", path_of_item(item))

    def restore_a_backup(self):
        for item in (item for item in self.backup if not self.neighbours.owns(path_of_item(item))):
            if self.cluster.find(path_of_item(item)):
                self.cluster.request("DELETE", path_of_item(item))
            kept = ("name", "namespace", "labels", "annotations")
            metadata = {key: value for key, value in item["metadata"].items() if key in kept}
            collection = path_of(*KINDS[item["kind"]], metadata.get("namespace", ""))
            with suppress(ClusterError):  # the aggregation controller may have been quicker
                self.cluster.create(collection, item | {"metadata": metadata})
        self.backup = []

    def move_the_clock(self):
        self.file.now += timedelta(days=2)
        self.monkeypatch.setenv("KUBEGRANT_NOW", format_time(self.file.now))

    def revoke_first(self):
        self.revoke(self.file.spec(), [0], wanted=self.wanted())

    def revoke_with_a_broken_file(self):
        spec, wanted = self.file.spec(), self.wanted()
        grants = [grant for grants in spec["rbac_roles"].values() for grant in grants]
        unreadable = self.chance.choice(grants) if grants else {}
        unreadable["expires"] = "4h"
        before = allowed_by(self.sandbox.can)
        status, printed = self.ours.revoke(spec)
        assert status == (2 if grants else 0), printed
        unreadable.pop("expires")
        wanted |= allowed_by_spec(self.file.spec(self.neighbours.grants) | {"rbac_roles": spec["rbac_roles"]})
        self.expect(lambda found: {"left over": found - wanted, "granted": found - before})

    def the_second_project_deploys(self):
        """It makes grants that ours has, or has had."""
        same = [grant for grant in self.file.grants if grant[0] in ("view", "edit") and grant[2]]
        self.neighbours.grants = [("view", 1, "shop"), *self.chance.sample(same, min(2, len(same)))]
        granted = rbac_roles((*grant, None) for grant in self.neighbours.grants)
        layout = self.file.spec()["bindings"]
        before = {path_of_item(item): item for item in objects_of(self.cluster, PROJECT, ("RoleBinding",))}
        self.second.load({"project": "second", "rbac_roles": granted, "bindings": layout})
        self.apply(self.second.deployment, "access")
        self.neighbours.note_second_project()
        assert {path: self.cluster.find(path) for path in before} == before

    def the_copy_deploys_and_revokes(self):
        before, emptied = objects_of(self.cluster, PROJECT, COUNTED_KINDS[1:]), {"project": PROJECT, "rbac_roles": {}}
        assert "another Terraform state" in self.copy.refusal(emptied)
        assert self.copy.revoke(emptied)[0] == 2
        assert [item["metadata"]["uid"] for item in objects_of(self.cluster, PROJECT, COUNTED_KINDS[1:])] == [
            item["metadata"]["uid"] for item in before
        ]

    def others_take_names_and_add_labels(self):
        """They take one name that the state lists, and one that the spec has just drawn."""
        ours = objects_of(self.cluster, PROJECT, ("RoleBinding", "Namespace"))
        for item in self.chance.sample(ours, min(2, len(ours))):
            self.neighbours.label(item)
        wanted = [item for item in load(self.file.spec()).blueprint.objects() if item.kind == "RoleBinding"]
        names = [("RoleBinding", item.name, item.namespace) for item in self.chance.sample(wanted, min(2, len(wanted)))]
        if self.chance.random() < 0.5:
            self.file.rename_plain()
        for kind, name, namespace in (*names, ("ClusterRole", self.file.plain_name, "")):
            path = path_of(*KINDS[kind], namespace, name)
            if not self.neighbours.owns(path):
                if self.cluster.find(path):
                    self.cluster.request("DELETE", path)
                self.neighbours.squat(kind, name, namespace)

    def apply_a_saved_plan(self):
        self.ours.load(self.file.spec())
        if self.attempt("plan", "-out=tfplan"):
            self.chance.choice([self.edit_by_hand, self.restore_a_backup, self.others_take_names_and_add_labels])()
            self.attempt("apply", "tfplan")

    def revoke_during_the_apply(self):
        self.ours.load(self.file.spec())
        with ThreadPoolExecutor(1) as pool:
            applying = pool.submit(self.attempt, "apply", "-auto-approve")
            while not applying.done():
                time.sleep(0.7)
                assert self.ours.revoke(self.file.spec())[0] in (0, 2)
            applying.result()

    def the_server_fails(self):
        with self.through_a_failing_gateway():
            self.revoke(self.file.spec(), [0, 2], wanted=self.wanted())
            self.check_neighbours()
            self.file.edit()
            self.ours.load(self.file.spec())
            if self.attempt("apply", "-auto-approve"):
                self.counts["deploys through a failing server"] += 1


@pytest.mark.filterwarnings("ignore::kubegrant.proof.ProofWarning")
def test_access_is_the_specs_and_the_neighbours_are_untouched(kube_sandbox, repository, monkeypatch, tmp_path):
    kube_sandbox.apply(*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in NAMESPACES))
    with start_sandbox() as other_cluster:
        walk = Walk(int(os.environ.get("WALK_SEED", 1)), repository, other_cluster, monkeypatch)
        faults = [
            walk.deploy_to_the_wrong_cluster,
            walk.edit_by_hand,
            walk.lose_state,
            walk.move_the_clock,
            walk.restore_a_backup,
            walk.revoke_first,
            walk.the_second_project_deploys,
            walk.kill_the_apply,
            walk.revoke_with_a_broken_file,
            walk.the_copy_deploys_and_revokes,
            walk.others_take_names_and_add_labels,
            walk.apply_a_saved_plan,
            walk.revoke_during_the_apply,
            walk.the_server_fails,
        ]
        walk.deploy()
        walk.backup = objects_of(kube_sandbox.cluster, PROJECT)
        walk.the_second_project_deploys()
        coming = []
        with Path(os.environ.get("WALK_LOG") or tmp_path / "walk.log").open("a", buffering=1) as log:
            for number in range(int(os.environ.get("WALK_STEPS", SHORT_WALK))):
                coming = coming or (walk.chance.sample(faults, len(faults)) if number else [*faults])
                print(f"step {number + 1}: {coming[-1].__name__}", file=log)
                walk.step(coming.pop(), by_command=bool(number % 2))
            print(dict(walk.counts), file=log)
    assert walk.counts["yes answers to take away"]
    assert walk.counts["neighbours compared"]
