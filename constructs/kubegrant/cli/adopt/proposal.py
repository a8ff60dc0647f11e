"""Proposes the spec that takes over what a policy has, and writes it as YAML or JSON."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

from kubegrant.access.bootstrap_policy import BootstrapPolicy
from kubegrant.access.policy import Policy
from kubegrant.base.problems import Notice
from kubegrant.base.unknowns import Unknown, has_unknowns
from kubegrant.cli.adopt.entries import Data, Skipped, refusal_of, subject_entry
from kubegrant.cli.adopt.metadata import grant_reaching, resource_entry, without_refused_annotations
from kubegrant.cli.adopt.rbac_manager import Conversion, convert_definitions, is_definition
from kubegrant.expand.access.exemptions import Exemptions
from kubegrant.expand.blueprint import LoadedSpec
from kubegrant.kube.added_keys import changes_access
from kubegrant.kube.managers import KUBERNETES, RBAC_MANAGER, manager_of
from kubegrant.kube.names import BUILT_IN_NAMESPACES, DEFAULT_SERVICE_ACCOUNT, KUBE_SYSTEM
from kubegrant.kube.objects import Binding, KubeObject, ObjectKey, Resource, Role
from kubegrant.kube.patterns import is_pattern
from kubegrant.kube.rules import COMMON_VERBS, SPECIAL_VERBS, URL_VERBS, Rule
from kubegrant.sources.kubernetes.bootstrap_snapshot import built_in
from kubegrant.sources.loading import load
from kubegrant.spec.writing import spec_yaml

_HEADER = "# Deploy this once as it stands. What is removed before that is never adopted, and so never revoked.\n"
_ENTRIES_CHECKED_AT_ONCE = 50  # each check loads a spec, which costs much more than one entry in it

# The section of the spec that takes over each kind of object.
SECTIONS = {
    "Namespace": "namespaces",
    "ServiceAccount": "service_accounts",
    "ClusterRole": "cluster_roles",
    "Role": "roles",
    "ClusterRoleBinding": "adopted",
    "RoleBinding": "adopted",
}


@dataclass(frozen=True)
class Proposal:
    """The sections of a new spec, with what was left out of it."""

    sections: Data
    skipped: tuple[Skipped, ...]
    notices: tuple[Notice, ...]
    left_to_kubernetes: int


def propose(
    policy: Policy,
    specs: Sequence[LoadedSpec] = (),
    unwanted: Collection[ObjectKey] = (),
    *,
    whole: Policy | None = None,
) -> Proposal:
    """Returns a spec that adopts the policy's objects, and has grants in place of its RBACDefinitions.

    `specs` are those that are to include it. `unwanted` objects are passed over. `whole` is what the policy is a part
    of, since an unmanaged binding outside that part may need what is in it.
    """
    conversion = convert_definitions(policy)
    exemptions = Exemptions([entry for spec in specs for entry in spec.spec.unmanaged], (whole or policy).objects)
    proposer = _Proposer(policy, specs, conversion, exemptions)
    for item in sorted(candidates_in(policy), key=lambda item: (item.namespace, item.name)):
        if item.key not in unwanted:
            proposer.consider(item)

    found = {section: proposer.entries_of(section) for section in dict.fromkeys(SECTIONS.values())}
    found["namespaces"] = [*_selected_entries(conversion), *found["namespaces"]]
    sections: Data = {section: found[section] for section in SECTIONS.values() if found[section]}
    if conversion.rbac_roles:
        sections["rbac_roles"] = dict(sorted(conversion.rbac_roles.items()))
    sections.setdefault("adopted", [])

    skipped = [*proposer.skipped, *conversion.skipped]
    for gap in policy.gaps:
        if not (gap.about and is_definition(gap.about)):  # those were converted, or skipped above
            skipped.append(Skipped(str(gap.place), gap.reason))
    return Proposal(sections, tuple(skipped), tuple(conversion.notices), proposer.left_to_kubernetes)


def candidates_in(policy: Policy) -> list[KubeObject]:
    """Returns the objects of the sources that are of a kind which can be adopted."""
    of_sources = (item for item in policy.objects.values() if not policy.is_built_in(item))
    return [item for item in of_sources if item.key.qualified_kind in SECTIONS]


def as_yaml(proposal: Proposal) -> str:
    return _HEADER + spec_yaml(proposal.sections)


def as_json(proposal: Proposal) -> str:
    """Returns the spec with what was skipped. It is still a valid spec, which ignores keys that start with `x-`."""
    skipped = [{"object": left_out.what, "reason": left_out.reason} for left_out in proposal.skipped]
    return json.dumps(proposal.sections | {"x-skipped": skipped}, indent=2) + "\n"


def summary(proposal: Proposal) -> str:
    """Returns a line such as `12 adopted, 3 converted, 1 skipped, 140 left to Kubernetes`."""
    converted = sum(len(grants) for grants in proposal.sections.get("rbac_roles", {}).values())
    entries = chain.from_iterable(proposal.sections.get(section, ()) for section in {*SECTIONS.values()})
    adopted = sum(not entry.get("existing") for entry in entries)
    line = f"{adopted} adopted, {converted} converted, {len(proposal.skipped)} skipped"
    return f"{line}, {proposal.left_to_kubernetes} left to Kubernetes" if proposal.left_to_kubernetes else line


class _Proposer:
    """Gives each object an entry, or lists it as skipped, or counts it as Kubernetes' own."""

    def __init__(
        self, policy: Policy, specs: Sequence[LoadedSpec], conversion: Conversion, exemptions: Exemptions
    ) -> None:
        self._to_adopt: dict[str, list[tuple[KubeObject, Data]]] = defaultdict(list)  # by section
        self.skipped: list[Skipped] = []
        self.left_to_kubernetes = 0
        self._policy = policy
        self._bootstrap = BootstrapPolicy(policy)
        self._built_in_keys = {item.key for item in built_in().objects}
        self._exemptions = exemptions
        self._needed_by_unmanaged = exemptions.needs_of_named_bindings()
        if conversion.selected:
            specs = [*specs, load({"namespaces": _selected_entries(conversion), "rbac_roles": conversion.rbac_roles})]
        self._declared = {part.key for spec in specs for part in spec.blueprint.parts()}
        grants = (grant for spec in specs for of_role in spec.spec.rbac_roles.values() for grant in of_role)
        self._selecting_grants = [
            grant for grant in grants if grant.namespace_selector or any(map(is_pattern, grant.namespaces or ()))
        ]

    def consider(self, item: KubeObject) -> None:
        owner = self._owner_of(item)
        if owner == KUBERNETES and not self._has_additions(item):
            self.left_to_kubernetes += 1
        elif reason := self._why_not_ours(item, owner):
            # A cluster has hundreds of roles and accounts that are other tools', and only bindings give access.
            if isinstance(item, Binding) or owner == KUBERNETES:
                self.skipped.append(Skipped(str(item), reason))
        elif binding := self._needed_by_unmanaged.get(item.key):  # to drop it later could lock the deployer out
            self.skipped.append(Skipped(str(item), f"{binding} needs it, and is unmanaged"))
        elif reason := self._why_unfit(item, entry := _entry_of(item)):
            self.skipped.append(Skipped(str(item), reason))
        else:
            self._to_adopt[SECTIONS[item.kind]].append((item, entry))

    def entries_of(self, section: str) -> list[Data]:
        """Returns the entries of the considered objects that a spec may hold, and lists the others as skipped."""
        entries: list[Data] = []
        found = self._to_adopt[section]
        for start in range(0, len(found), _ENTRIES_CHECKED_AT_ONCE):
            batch = found[start : start + _ENTRIES_CHECKED_AT_ONCE]
            if refusal_of({section: [entry for _, entry in batch]}):
                entries += filter(None, (self._allowed_part(item, entry) for item, entry in batch))
            else:
                entries += (entry for _, entry in batch)
        return entries

    def _owner_of(self, item: KubeObject) -> str:
        manager = manager_of(item, self._policy.metadata_of(item))
        if item.key in self._built_in_keys or (item.kind == "Namespace" and item.name in BUILT_IN_NAMESPACES):
            return KUBERNETES
        # The accounts of Kubernetes' controllers have no mark, so any in kube-system may be one.
        if item.kind == "ServiceAccount" and (item.name == DEFAULT_SERVICE_ACCOUNT or item.namespace == KUBE_SYSTEM):
            return manager or KUBERNETES
        return manager

    def _has_additions(self, item: KubeObject) -> bool:
        """Returns whether one of Kubernetes' objects gives access that somebody may have added, and would miss."""
        if isinstance(item, Binding):
            return not all(self._bootstrap.makes(item, subject) for subject in item.subjects)
        return any(changes_access(item.kind, "annotations", key, text) for key, text in item.annotations.items())

    def _why_not_ours(self, item: KubeObject, owner: str) -> str:
        """Returns who else has the object, or "" if nobody does."""
        if self._policy.is_declared_in_a_spec(item.key) or (isinstance(item, Resource) and item.key in self._declared):
            return "the spec declares it already"
        if owner == RBAC_MANAGER:
            return "it belongs to rbac-manager, so only its RBACDefinition can be converted"
        if owner == KUBERNETES and item.namespace == KUBE_SYSTEM and item.kind == "ServiceAccount":
            return "it may belong to Kubernetes; if it is yours, list it under `service_accounts` with `adopt: true`"
        if owner:
            return f"it belongs to {owner}"
        scope = self._exemptions.of_object(item)
        return f"it is unmanaged: {scope.reason}" if scope else ""

    def _allowed_part(self, item: KubeObject, entry: Data) -> Data | None:
        """Returns as much of the entry as a spec may hold, and lists the rest as skipped."""
        section = SECTIONS[item.kind]
        if (reason := refusal_of({section: [entry]})) and isinstance(item, Resource):
            entry, refused = without_refused_annotations(item, entry)
            self.skipped += refused
            reason = refusal_of({section: [entry]})
        if reason:
            self.skipped.append(Skipped(str(item), reason))
        return None if reason else entry

    def _why_unfit(self, item: KubeObject, entry: Data) -> str:
        """Returns why an object that nobody manages can't be adopted, or "" if it can."""
        if self._policy.metadata_of(item).get("deletionTimestamp"):
            return "it is being deleted"
        if isinstance(item, Binding):
            if not item.subjects:
                return "it has no subject"
            subjects = (text for subject in item.subjects for text in (subject.name, subject.namespace))
            texts = (item.name, item.namespace, item.role.name, *subjects)
            if unknown := next((text for text in texts if isinstance(text, Unknown)), None):
                return f"a part of it is not known: {unknown}"
        if has_unknowns(entry):
            return "a part of it is not known"
        if item.kind == "Namespace" and (grant := grant_reaching(entry, self._selecting_grants)):
            return f"the grant at {grant.at()} would then reach it; declare it yourself if that is meant"
        return self._policy.doubt_about(item)


def _selected_entries(conversion: Conversion) -> list[Data]:
    """Returns the namespaces that the converted grants select, with the labels that they go by."""
    selected = sorted(conversion.selected.items())
    return [{"name": name, "existing": True} | ({"labels": labels} if labels else {}) for name, labels in selected]


def _entry_of(item: KubeObject) -> Data:
    if isinstance(item, Resource):
        return resource_entry(item)
    if isinstance(item, Role):
        return _role_entry(item)
    assert isinstance(item, Binding)
    scope = {"namespace": item.namespace} if item.namespace else {"cluster_wide": True}
    subjects = [subject_entry(subject) for subject in item.subjects]
    return {"name": item.name, **scope, "role": item.role.as_written(), "subjects": subjects}


def _role_entry(role: Role) -> Data:
    """Returns the role's entry. It has every label, since an aggregated role may select by any of them."""
    entry: Data = {"name": role.name, "namespace": role.namespace, "adopt": True, "labels": dict(role.labels)}
    if role.aggregates:
        entry["aggregates"] = [selector.manifest() for selector in role.aggregates]
    else:
        entry["rules"] = [_rule_entry(rule) for rule in role.rules]
    return {key: value for key, value in entry.items() if value}


def _rule_entry(rule: Rule) -> Data:
    known_verbs = URL_VERBS if rule.non_resource_urls else COMMON_VERBS + SPECIAL_VERBS
    return rule.manifest() | ({"custom_verbs": True} if {*rule.verbs} - {*known_verbs, "*"} else {})
