"""Works out what a project holds in a cluster beyond what it declares. No result ever grants anything."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from kubegrant.authorizer.explain import rule_text
from kubegrant.authorizer.index import AccessIndex
from kubegrant.authorizer.policy import Policy, combine
from kubegrant.authorizer.source import RBAC_KINDS, Source
from kubegrant.expand.access.expiry_jobs import is_job_for, job_name
from kubegrant.rbac.aggregation import EffectiveRule
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Role, Subject
from kubegrant.rbac.permissions import PermissionSet, as_rules, permissions_in
from kubegrant.rbac.requests import canonical

_MAX_LISTED = 10


@dataclass(frozen=True)
class Revocation:
    """One change to one live object."""

    item: KubeObject
    description: str  # what follows the object's name: "no longer grants ClusterRole edit to User ann"
    patch: Mapping[str, Any] | None = None  # a merge patch. None: the object is deleted
    subjects: Collection[Subject] = ()  # those that a binding loses

    def __str__(self) -> str:
        return f"{self.item} {self.description}"


def revocations(
    declared: Iterable[KubeObject],
    live: Collection[KubeObject],
    is_ours: Callable[[KubeObject], bool],
    *,
    spare_replaced: bool = False,
) -> list[Revocation]:
    """Returns what to take from the live objects that `is_ours`, so that they grant no more than the declared ones.

    With `spare_replaced`, access stays if the declared objects grant it too, under another name or in another layout.
    Its replacement does not exist until the next deploy. The job that is to end such access keeps its rights too.
    """
    return _Comparison(declared, live, is_ours, spare_replaced).revocations()


class _Comparison:
    def __init__(
        self,
        declared: Iterable[KubeObject],
        live: Collection[KubeObject],
        is_ours: Callable[[KubeObject], bool],
        spare_replaced: bool,
    ) -> None:
        self._declared = {each.key: each for each in declared}
        self._ours = [each for each in live if is_ours(each)]
        self._live_roles = {each.key: each for each in live if isinstance(each, Role)}
        self._spare_replaced = spare_replaced
        self._spared_roles: set[ObjectKey] = set()  # undeclared roles through which a spared binding grants
        self._permissions = cache(self._permissions_in)

    def revocations(self) -> list[Revocation]:
        # Bindings come first, because they decide which undeclared roles are spared.
        found: list[Revocation | None] = [*self._of_bindings()]
        found += [self._of_role(each) for each in self._ours if isinstance(each, Role)]
        others = (each for each in self._ours if not isinstance(each, Binding | Role))
        found += [Revocation(each, "is deleted") for each in others if each.key not in self._declared]
        return [each for each in found if each]

    @cached_property
    def _after(self) -> Policy:
        """The declared objects, with the live roles that they may use. No one else's binding is in it."""
        ours = {each.key for each in self._ours}
        # What an aggregated role stores may be out of date, so its rules are worked out again.
        others = (replace(r, rules=()) if r.aggregates else r for key, r in self._live_roles.items() if key not in ours)
        objects = (*others, *self._declared.values())
        after = Source(name="the project", kind="spec", objects=objects, complete_kinds=RBAC_KINDS)
        return combine(Source(name="nothing", kind="built-in"), [after])

    @cached_property
    def _index(self) -> AccessIndex:
        return AccessIndex(self._after)

    def _of_bindings(self) -> list[Revocation]:
        bindings = [each for each in self._ours if isinstance(each, Binding)]
        found = {each.key: revocation for each in bindings if (revocation := self._of_binding(each))}
        if self._spare_replaced and found:
            undeclared = (each for each in bindings if each.key not in self._declared)
            spared = [each for each in undeclared if each.key not in found or found[each.key].patch]
            for job in filter(None, map(self._binding_of_job_for, spared)):
                found.pop(job.key, None)
                self._spared_roles.add(job.role_key)
        return [*found.values()]

    def _binding_of_job_for(self, binding: Binding) -> Binding | None:
        """Returns the ClusterRoleBinding of the job that deletes this binding, if it still does only that."""
        name = job_name(binding)
        job = self._our_cluster_bindings.get(name)
        role = self._live_roles.get(job.role_key) if job else None
        return job if job and role and is_job_for(binding, job, role) else None

    @cached_property
    def _our_cluster_bindings(self) -> dict[str, Binding]:
        return {each.name: each for each in self._ours if isinstance(each, Binding) and not each.namespace}

    def _of_binding(self, binding: Binding) -> Revocation | None:
        declared = self._declared.get(binding.key)
        is_same = isinstance(declared, Binding) and declared.role == binding.role
        wanted = {*map(canonical, declared.subjects)} if isinstance(declared, Binding) and is_same else set()
        revoked = {
            subject
            for subject in binding.subjects
            if canonical(subject) not in wanted and not self._is_granted_anyway(binding, canonical(subject))
        }
        kept = [each for each in binding.subjects if each not in revoked]
        loss = f"no longer grants {binding.role} to {_listed(sorted(revoked))}"
        if not kept and (revoked or not declared):
            return Revocation(binding, f"is deleted, and {loss}" if revoked else "is deleted", subjects=revoked)
        return Revocation(binding, loss, {"subjects": [each.manifest() for each in kept]}, revoked) if revoked else None

    def _is_granted_anyway(self, binding: Binding, subject: Subject) -> bool:
        if not self._spare_replaced:
            return False
        held = list(self._index.held_by(subject, binding.namespace))
        if any(each.binding.role_key == binding.role_key for each in held):
            return True
        role = self._live_roles.get(binding.role_key)
        if not role or not role.rules or not held:
            return False
        if not self._is_within(role, [self._permissions(each.role.rules) for each in held]):
            return False
        self._spared_roles.add(role.key)
        return True

    def _of_role(self, role: Role) -> Revocation | None:
        declared = self._declared.get(role.key)
        if isinstance(declared, Role):
            changes = [
                *self._selectors(role, declared),
                *self._labels(role, declared.labels),
                *self._rules(role, declared),
            ]
        elif self._spare_replaced and self._is_replaced_where_aggregated(role):
            return None
        elif role.key in self._spared_roles:
            changes = [*self._labels(role, {})]
        else:
            return Revocation(role, "is deleted")
        if not changes:
            return None
        patch = {key: value for _, part in changes for key, value in part.items()}
        return Revocation(role, ", and ".join(description for description, _ in changes), patch)

    def _selectors(self, role: Role, declared: Role) -> Iterator[tuple[str, dict[str, Any]]]:
        kept = [each.manifest() for each in role.aggregates if each in declared.aggregates]
        if len(kept) < len(role.aggregates):
            rule = {"clusterRoleSelectors": kept} if kept else None
            yield "loses an aggregation selector that is not declared", {"aggregationRule": rule}

    def _labels(self, role: Role, declared: Mapping[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yields the removal of labels through which the role is aggregated, where its declared ones would not be."""
        wanted = self._aggregating(role, declared)
        extra = [each for each in self._aggregating(role, role.labels) if each not in wanted]
        selectors = [selector for each in extra for selector in each.aggregates]
        keys = {key for each in selectors for key in (*dict(each.labels), *(term.key for term in each.expressions))}
        removed = sorted(key for key in keys & role.labels.keys() if role.labels[key] != declared.get(key))
        remaining = {key: value for key, value in role.labels.items() if key not in removed}
        # A selector may ask for a label to be absent. Then to remove it would be to grant.
        is_narrower = all(each in self._aggregating(role, role.labels) for each in self._aggregating(role, remaining))
        if removed and is_narrower:
            yield f"loses the label {_listed(removed)}", {"metadata": {"labels": dict.fromkeys(removed)}}

    def _rules(self, role: Role, declared: Role) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yields the change to those permissions that the role both has and is declared to have."""
        wanted_rules = self._after.aggregation.rules_of(declared)
        if {*role.rules} <= {each.rule for each in wanted_rules}:
            return
        has, wanted = self._stored_permissions(role), self._permissions(wanted_rules)
        if extra := frozenset(each for each in has.origins if not wanted.covers(each)):
            # The second half is what remains of a wildcard that the declared rules have narrowed.
            both = (has.origins.keys() - extra) | {each for each in wanted.origins if has.covers(each)}
            patch = {"rules": [rule.manifest() for rule in as_rules(frozenset(both))]}
            yield f"no longer allows {_listed([rule_text(rule) for rule in as_rules(extra)])}", patch

    def _is_replaced_where_aggregated(self, role: Role) -> bool:
        """Returns whether the role feeds others, and only with permissions that those are to keep."""
        fed = [self._after.objects.get(each.key) for each in self._aggregating(role, role.labels)]
        return bool(fed) and all(
            isinstance(each, Role)
            and self._is_within(role, [self._permissions(self._after.aggregation.rules_of(each))])
            for each in fed
        )

    def _aggregating(self, role: Role, labels: Mapping[str, str]) -> list[Role]:
        """Returns the live roles that would select this one if it had those labels."""
        others = (each for each in self._aggregated_roles if each.key != role.key and not role.namespace)
        return [each for each in others if any(selector.matches(labels) for selector in each.aggregates)]

    @cached_property
    def _aggregated_roles(self) -> list[Role]:
        return [role for role in self._live_roles.values() if role.aggregates]

    def _is_within(self, role: Role, covers: Sequence[PermissionSet]) -> bool:
        return all(any(cover.covers(each) for cover in covers) for each in self._stored_permissions(role).origins)

    def _stored_permissions(self, role: Role) -> PermissionSet:
        return self._permissions(tuple(EffectiveRule(rule, (role,)) for rule in role.rules))

    def _permissions_in(self, rules: tuple[EffectiveRule, ...]) -> PermissionSet:
        return PermissionSet(permissions_in(rules, self._after.catalogue, in_namespace=False))


def _listed(items: Sequence[object]) -> str:
    more = f", and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(map(str, items[:_MAX_LISTED])) + more
