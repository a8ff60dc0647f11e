"""Decides which stacks Terraform has to run on. Whatever can't be shown to be unchanged is due."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from kubegrant.base.parsing.text import source_bytes
from kubegrant.base.problems import KubegrantError
from kubegrant.expand.argocd.users import RBAC_CONFIG
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.expand.operators.published import PublishedSecret
from kubegrant.kube.cluster.client import Cluster
from kubegrant.kube.objects import Binding, Role, nested
from kubegrant.kube.owners import LIVE_LISTING, SPEC_PARTS
from kubegrant.live.argocd_users.inspection import inspect_tokens, namespaces_with_users
from kubegrant.live.argocd_users.status import UserStatus, are_fine
from kubegrant.live.declared import UNRESOLVED, Declared, declared_texts
from kubegrant.live.diff import DriftState
from kubegrant.live.drift.argocd import is_line_of_others
from kubegrant.live.drift.compare import Drift
from kubegrant.live.drift.run import DriftReport, find_drift
from kubegrant.live.receipts import ARGOCD, UNMARKED, Holdings, Receipt, long_digest
from kubegrant.live.revoke import PendingRevocations, find_revocations
from kubegrant.live.unresolved import unresolved_users
from kubegrant.sources.terraform.app_files import fingerprint
from kubegrant.sources.terraform.cdktf_out import CDKTF_METADATA, Stack
from kubegrant.sources.terraform.provider_resources import LOCAL_USER_TYPES

_EMPTY = "empty"  # in place of the digest of a stack that declares nothing
_INCOMPARABLE = ""  # and of one that has more than kubegrant's constructs
_OF_LIFECYCLE = "project"  # the names of the steps that every stack has start with this
_LIFECYCLE_TYPES = ("terraform_data", "external", "kubernetes_namespace_v1")
# Beside their objects, the constructs have only resources and data sources of these types.
_HELPER_TYPES = ("terraform_data", "external", "kubernetes_resources", *LOCAL_USER_TYPES)


@dataclass(frozen=True)
class StackSummary:
    """What a synthesized stack holds, as far as it decides whether to deploy it."""

    name: str
    digest: str
    has_users: bool  # or grants, in an Argo CD
    is_only_of_spec: bool  # all its constructs take their objects from a spec
    files: Mapping[str, str]  # that the app read to make it, each with its checksum then

    @classmethod
    def of(cls, stack: Stack, version: str) -> Self:
        """Returns the summary. `version` is kubegrant's, whose steps may do more in another release."""
        declared = [*map(Declared.read, declared_texts(stack.config).values())]
        records = (nested(stack.ledger, "providers") or {}).values()
        has_users = any(record["users"] for record in records) or any(part.argocd_grants for part in declared)
        addresses = {entry.address for part in declared for entry in part.entries}
        if not declared or _has_unresolved_values(stack) or _has_other_blocks(stack, addresses):
            digest = _INCOMPARABLE
        elif has_users or stack.config.get("output") or any(part.entries or part.unmanaged for part in declared):
            digest = long_digest([version, source_bytes(Path(stack.file)).decode()])
        else:
            digest = _EMPTY
        is_only_of_spec = all(owner.startswith("spec:") for part in declared for owner in part.stacks)
        return cls(stack.name, digest, has_users, is_only_of_spec, nested(stack.ledger, "app_files") or {})

    @property
    def is_comparable(self) -> bool:
        return self.digest != _INCOMPARABLE


def _has_unresolved_values(stack: Stack) -> bool:
    """Returns whether it has a value such as that of `file()`, which can change while the configuration does not."""
    return any(values for name, values in stack.config["locals"].items() if name.startswith(UNRESOLVED))


def _has_other_blocks(stack: Stack, declared_addresses: Collection[str]) -> bool:
    """Returns whether it has a resource or an input that kubegrant did not write. Only Terraform can compare those."""
    own_paths = tuple(f"{path}/" for path in nested(stack.ledger, "constructs") or ())

    def is_own(kind: str, name: str, block: Mapping[str, Any]) -> bool:
        if path := nested(block, CDKTF_METADATA, "metadata", "path"):
            is_shared_listing = kind == "kubernetes_resources" and path.endswith(f"/{LIVE_LISTING}{name}")
            return is_shared_listing or (kind in _HELPER_TYPES and path.startswith(own_paths))
        return kind in _LIFECYCLE_TYPES and name.startswith(_OF_LIFECYCLE)

    return bool(stack.config.get("module") or stack.config.get("variable")) or any(
        f"{kind}.{name}" not in declared_addresses and not is_own(kind, name, block)
        for section in ("resource", "data")
        for kind, blocks in stack.config.get(section, {}).items()
        for name, block in blocks.items()
    )


@dataclass(frozen=True)
class ClusterComparison:
    """One cluster, set against a spec or an app, and against what the last deploy left there."""

    holdings: Holdings
    drift: DriftReport
    tokens: Sequence[UserStatus] | None  # None if they can't be read, as before an operator has made its Argo CD

    @classmethod
    def read(cls, spec: LoadedSpec, cluster: Cluster) -> Self:
        """Returns the comparison, and changes nothing. Raises KubegrantError if any of it can't be read."""
        pending = find_revocations(spec, cluster)
        return cls(Holdings.read(pending), find_drift(spec, cluster, ignore_owned=True), _tokens_of(pending))

    def is_settled(self, version: str) -> bool:
        """Returns whether a spec has nothing to deploy, as far as that shows with no synth."""
        receipt = self.holdings.receipt
        if receipt is None or receipt.live != self.holdings.digests or self._access_differs or self._users_differ:
            return False
        code = {name: fingerprint(Path(name)) for name in receipt.files}
        return receipt.inputs == _digest_of_inputs(self.holdings.pending.spec, code, version)

    def due(self, stacks: Sequence[StackSummary]) -> set[str]:
        """Returns the names of the stacks to deploy. An empty one is among them only if it may have held anything."""
        receipt = self.holdings.receipt
        filled = {stack.name for stack in stacks if stack.digest != _EMPTY}
        with_users = {stack.name for stack in stacks if stack.has_users or stack.name == self._users_stack}
        due = {*with_users} if self._users_differ else set()
        if receipt is None:
            # Only the state of an app's stack knows of its other resources, and of those with `project=False`.
            is_new = self.holdings.is_empty and not self.holdings.pending.spec.stacks
            return due | (filled if is_new else {stack.name for stack in stacks})

        changed = self.changed_in_cluster
        changed |= {stack.name for stack in stacks if stack.digest != receipt.stacks.get(stack.name)}
        due |= {stack.name for stack in stacks if stack.name in changed or not stack.is_comparable}
        if ARGOCD in changed:
            due |= with_users
        if UNMARKED in changed or (self._access_differs and not changed & due):  # neither says which stack it is
            due |= filled
        return due

    def receipt_for(
        self, stacks: Sequence[StackSummary], untouched: Mapping[str, str], clusters: Sequence[str], version: str
    ) -> Receipt:
        """Returns the receipt of a deploy that has just succeeded.

        `untouched` has the digests from before it, for what it did not deploy. An edit made meanwhile must stay due.
        """
        spec = self.holdings.pending.spec
        code = {name: checksum for stack in stacks for name, checksum in stack.files.items()}
        is_plain = {stack.name for stack in stacks} == {*map(spec.stack_name, SPEC_PARTS)} and not spec.stacks
        is_plain = is_plain and all(stack.is_comparable and stack.is_only_of_spec for stack in stacks)
        return Receipt(
            inputs=_digest_of_inputs(spec, code, version) if is_plain else "",
            files=sorted(code) if is_plain else [],
            stacks={stack.name: stack.digest for stack in stacks},
            live={**self.holdings.digests, **untouched},
            clusters=clusters,
        )

    @property
    def access_of_others(self) -> list[Drift]:
        """The undeclared access that is not the project's, or not until it is adopted. No revocation reaches it."""
        pending = self.holdings.pending

        def is_in_rbac_of_others(drift: Drift) -> bool:
            live = pending.live.objects.get(drift.item.key)
            is_of_others = isinstance(live, Role | Binding) and not pending.claimant.has_marked(live)
            return is_of_others and drift.state is DriftState.UNDECLARED

        return [drift for drift in self.drift.found if is_line_of_others(drift) or is_in_rbac_of_others(drift)]

    @property
    def changed_in_cluster(self) -> set[str]:
        """The names of the stacks whose objects are not as the last deploy left them.

        ARGOCD stands among them for what is in an Argo CD, and UNMARKED for declared objects with no marker of ours.
        """
        receipt, live = self.holdings.receipt, self.holdings.digests
        if receipt is None:
            return set()
        return {name for name in {*live, *receipt.live} if live.get(name) != receipt.live.get(name)}

    @property
    def _users_stack(self) -> str:
        return self.holdings.pending.spec.stack_name("users")

    @property
    def _access_differs(self) -> bool:
        """Whether the project's roles, bindings or guards differ from the declared ones, whatever the receipt says."""
        pending = self.holdings.pending
        own = {*self.holdings.keys, *(item.key for item in pending.spec.blueprint.objects())}
        return bool(pending.revocations or pending.left) or any(drift.item.key in own for drift in self._own_drift)

    @property
    def _own_drift(self) -> list[Drift]:
        """The drift without the lines that others have in Argo CD's policy, which a deploy would leave there."""
        return [drift for drift in self.drift.found if not is_line_of_others(drift)]

    @property
    def _users_differ(self) -> bool:
        spec, users = self.holdings.pending.spec, self.holdings.pending.users
        is_unclear = users.left or users.errors or users.may_have_more or any(unresolved_users(spec))
        has_drift = any(drift.item.name == RBAC_CONFIG for drift in self._own_drift)
        return bool(users.revocations or is_unclear or has_drift) or self.tokens is None or not are_fine(self.tokens)


def _tokens_of(pending: PendingRevocations) -> list[UserStatus] | None:
    blueprint = pending.spec.blueprint
    namespaces = namespaces_with_users(blueprint)
    try:
        return inspect_tokens(blueprint, pending.cluster, pending.claimant, namespaces) if namespaces else []
    except KubegrantError:
        return None


def _digest_of_inputs(spec: LoadedSpec, code: Mapping[str, str], version: str) -> str:
    """Returns a digest of all that a spec's stacks are made from."""
    return long_digest([version, code, spec.project, spec.context, spec.retired, *_declarations_of(spec)])


def _declarations_of(spec: LoadedSpec) -> Iterator[str]:
    blueprint = spec.blueprint
    yield from (repr(getattr(blueprint, part.name)) for part in fields(blueprint) if part.compare)
    yield from (repr(part) for part in (blueprint.ledger.argocd, spec.spec.backend, spec.spec.expiry))
    yield from (repr([*item.data]) for item in blueprint.objects() if isinstance(item, PublishedSecret))
