"""One construct for each of the five stacks. Deploy all five, even when empty: a stack that is gone revokes nothing."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from constructs import Construct

from kubegrant.base import settings
from kubegrant.base.problems import KubegrantError
from kubegrant.expand.access.adopted import Adopted
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.expand.operators.release import ReleaseInstall
from kubegrant.expand.outputs import Unmanaged
from kubegrant.kube.objects import Binding, KubeObject, ObjectKey, Role
from kubegrant.kube.owners import Owner
from kubegrant.live.ownership import spec_place
from kubegrant.proof import enforce_checks
from kubegrant.sources.loading import load
from kubegrant.terraform.argocd.grants import GrantWriter
from kubegrant.terraform.argocd.user_resources import LocalUserWriter
from kubegrant.terraform.arguments import note_call_sites
from kubegrant.terraform.base import DependsOn, KubeConstruct, announce
from kubegrant.terraform.connection import connect
from kubegrant.terraform.framework import App, TerraformProvider, TerraformStack
from kubegrant.terraform.operators import OperatorInstaller
from kubegrant.terraform.project import ProjectLifecycle


class _FromSpec(KubeConstruct):
    """The base of the constructs that take their objects from a loaded spec."""

    _part: ClassVar[str]  # the usual name of its stack

    def __init__(
        self,
        scope: Construct,
        id: str,
        spec: LoadedSpec,
        *,
        provider: TerraformProvider | None = None,
        depends_on: DependsOn = (),
    ) -> None:
        stack_id = TerraformStack.of(scope).node.id
        self._owner_stack = Owner.in_spec(
            "", self._part, "" if stack_id == spec.stack_name(self._part) else stack_id
        ).stack
        super().__init__(scope, id, provider=provider, depends_on=depends_on, project=spec.project)
        if spec.unresolved_source is not None:
            spec = load(self._source_of(spec.unresolved_source), cluster=spec.cluster)
        note_call_sites(self._stack, "", spec.spec._source)  # a spec that was a dict has no lines of its own
        self._build(spec)
        if isinstance(self._lifecycle, ProjectLifecycle):
            self._lifecycle.spec_place = spec_place(spec.cluster, spec.spec.backend, Path.cwd())
            if self._part in ("access", "operators"):
                for key in _may_have_moved(spec):
                    self._lifecycle.leave_to_another_stack(key)

    def _build(self, spec: LoadedSpec) -> None:
        raise NotImplementedError


class Crds(_FromSpec):
    """Creates the spec's CustomResourceDefinitions, including those of its operators. Deploy it first.

    For example:

        Crds(stack, "crds", load("kubegrant.yaml"))
    """

    _part = "crds"

    def _build(self, spec: LoadedSpec) -> None:
        self._add_all(spec.blueprint.crds)


class Access(_FromSpec):
    """Creates the spec's namespaces, roles and bindings.

        Access(stack, "access", load("kubegrant.yaml"))

    It also prints the spec's warnings and runs its checks. A check that fails raises SpecError.
    """

    _part = "access"

    def _build(self, spec: LoadedSpec) -> None:
        self._warn(spec.blueprint.notices)
        if not settings.is_only_to_read(App.of(self).outdir):
            announce(enforce_checks(spec))
        self._record_grants(spec.spec, spec.blueprint.ledger)
        self._add_all(spec.blueprint.access)
        self._cluster.namespaces += spec.spec.namespaces
        self._let_go_of_unused_job_namespace(spec.spec.expiry)


class Operators(_FromSpec, OperatorInstaller):
    """Creates each operator's ServiceAccount, roles, Lease, Deployment and admission policy, or its release.

        Operators(stack, "operators", load("kubegrant.yaml"))

    Deploy it after `Crds` and `Access`, which create the operators' CRDs and namespaces.
    """

    _part = "operators"

    def _build(self, spec: LoadedSpec) -> None:
        for install in spec.blueprint.operators:
            if isinstance(install, ReleaseInstall):
                self._install_release(install)
            else:
                self._install(install)


class Instances(_FromSpec):
    """Creates the spec's custom resources: its RolloutManagers and ArgoCDs, and those of its releases.

        Instances(stack, "instances", load("kubegrant.yaml"))

    Terraform can plan them only once their CRDs exist, so put this in a later stack than `Crds`.
    """

    _part = "instances"

    def _build(self, spec: LoadedSpec) -> None:
        self._add_all(spec.blueprint.instances)
        self._record.argocd += [granted for granted in spec.blueprint.ledger.argocd if granted.is_operated]


class Users(_FromSpec, LocalUserWriter, GrantWriter):
    """Creates the spec's Argo CD local users, their tokens and its grants, and revokes those that it no longer has.

    For example:

        Users(stack, "users", load("kubegrant.yaml"))
    """

    _part = "users"

    def _build(self, spec: LoadedSpec) -> None:
        self._write_users(spec.blueprint.users, "revoke_argocd")
        self._write_grants([granted for granted in spec.blueprint.ledger.argocd if not granted.is_operated])


# All five exist even when they are empty. Terraform never runs on a stack that is gone, so it would revoke nothing.
STACKS = {"crds": Crds, "access": Access, "operators": Operators, "instances": Instances, "users": Users}


def add_stacks(app: Construct, specs: Sequence[LoadedSpec]) -> dict[str, TerraformStack]:
    """Adds the five stacks of each cluster to the app, in the order in which they are deployed. Returns them by name.

    For example:

        add_stacks(app, load_clusters("kubegrant.yaml"))
    """
    only = os.environ.get(settings.STACKS, "").split()
    stacks = {stack.node.id: stack for spec in specs for stack in _stacks_of_cluster(app, spec, only)}
    if missing := sorted({*only} - {*stacks}):
        raise KubegrantError(f"{settings.STACKS} names {', '.join(missing)}, but there is no such stack")
    return stacks


def _stacks_of_cluster(app: Construct, spec: LoadedSpec, only: Sequence[str]) -> list[TerraformStack]:
    stacks, filled = {}, set()
    # A cluster is taken down in reverse, so that an operator outlives its custom resources.
    for part, construct in reversed(STACKS.items()) if spec.retired else STACKS.items():
        if not only or spec.stack_name(part) in only:
            stacks[part] = TerraformStack(app, spec.stack_name(part))
            connect(stacks[part], spec)
            if construct(stacks[part], part, spec).resources:
                filled.add(part)
    # Empty stacks only remove what is their own, so they need no order. But two of them may write to one Argo CD.
    is_access_alone = filled == {"access"} and not spec.retired
    in_turn = [stack for part, stack in stacks.items() if not is_access_alone or part in ("instances", "users")]
    for earlier, later in pairwise(in_turn):
        later.add_dependency(earlier)
    return [*stacks.values()]


def _may_have_moved(spec: LoadedSpec) -> Iterator[ObjectKey]:
    """Yields the objects that the stacks `access` and `operators` can each declare, so that they can change stacks."""
    for install in spec.blueprint.operators:
        yield from (item.key for item in install.objects if isinstance(item, Role | Binding) or _is_account(item))
    yield from (item.key for item in spec.blueprint.access if isinstance(item, Role | Adopted) or _is_account(item))


def _is_account(item: KubeObject | Unmanaged) -> bool:
    return item.kind == "ServiceAccount"
