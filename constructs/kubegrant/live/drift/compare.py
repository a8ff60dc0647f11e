"""Finds how a cluster's access differs from what a spec declares.

An object is judged by what it grants. Its name and labels alone never make it declared or built in.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from kubegrant.authorizer.explain import rule_text
from kubegrant.authorizer.policy import Policy
from kubegrant.clock import Expiry
from kubegrant.expand.outputs import Unmanaged
from kubegrant.live.drift.overdue import OverdueGrants
from kubegrant.problems import Notice, Place
from kubegrant.rbac.added_keys import Section, changes_access
from kubegrant.rbac.aggregation import EffectiveRule
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Resource, Role, RoleRef, Subject, namespace_key
from kubegrant.rbac.ownership import owner_of
from kubegrant.rbac.permissions import Origin, Permission, PermissionSet, as_rules, permissions_in
from kubegrant.rbac.requests import canonical
from kubegrant.rbac.rules import Rule


class State(StrEnum):
    """The direction of a difference. Reports print the value."""

    UNDECLARED = "undeclared"  # the cluster has it, and the spec does not
    MISSING = "missing"  # the spec has it, and the cluster does not


class DefinedBy(Enum):
    """Who says what an object should hold."""

    SPEC = auto()
    KUBERNETES = auto()  # it is in the bootstrap policy
    NEITHER = auto()


@dataclass(frozen=True, kw_only=True)
class Drift:
    """One difference in one object. `role`, `subjects` and `rules` hold only the part that differs."""

    state: State
    item: KubeObject
    message: str
    defined_by: DefinedBy = DefinedBy.SPEC
    role: RoleRef | None = None
    subjects: tuple[Subject, ...] = ()
    rules: tuple[Rule, ...] = ()
    owner: str = ""  # the tool that its labels or annotations name, if neither the spec nor Kubernetes defines it
    place: Place | None = None  # in the spec
    expired: Expiry | None = None  # for undeclared subjects whose grant is overdue


def drift(declared: Policy, live: Policy) -> list[Drift]:
    """Returns every difference, the undeclared ones first."""
    compared = (
        *_undeclared_subjects(declared, live),
        *_missing_subjects(declared, live),
        *_undeclared_rules(declared, live),
        *_missing_rules(declared, live),
        *_undeclared_keys(declared, live),
        *_undeclared_aggregation(declared, live),
    )
    found = [
        *_missing_namespaces(declared, live),
        *(_attributed(each, declared, live) for each in compared),
        *_missing_external_roles(declared, live),
    ]
    return sorted(found, key=lambda each: (each.state is not State.UNDECLARED, each.item.key))


def uncompared_roles(declared: Policy, live: Policy) -> Iterator[Notice]:
    """Yields a warning for each role that the spec grants without defining it. A change to its rules is not drift."""
    for role, binding in _external_roles(declared).items():
        if role in live.objects:
            message = f"the rules of {live.objects[role]} are not compared"
            yield Notice(binding.place, message, "unless another tool manages it, declare it with `adopt: true`")


def _undeclared_subjects(declared: Policy, live: Policy) -> Iterator[Drift]:
    """Yields a difference for each binding's undeclared subjects, and apart from those for each overdue expiry."""
    overdue_in = OverdueGrants(declared.specs).bound_by
    for binding in live.bindings:
        subjects = _subjects_only_in(binding, declared.objects.get(binding.key))
        overdue = overdue_in(binding) if subjects else {}
        by_expiry: dict[Expiry | None, list[Subject]] = defaultdict(list)
        for subject in subjects:
            by_expiry[overdue.get(subject)].append(subject)
        for expiry, same in by_expiry.items():
            message = f"grants {binding.role} to {_subjects_text(same)}"
            yield Drift(
                state=State.UNDECLARED,
                item=binding,
                message=f"{message}, although that expired at {expiry}" if expiry else message,
                role=binding.role,
                subjects=tuple(same),
                expired=expiry,
            )


def _missing_subjects(declared: Policy, live: Policy) -> Iterator[Drift]:
    for binding in _bindings_of_spec(declared):
        actual = live.objects.get(binding.key)
        if subjects := _subjects_only_in(binding, actual):
            start = "does not grant" if actual else "does not exist, and would grant"
            message = f"{start} {binding.role} to {_subjects_text(subjects)}"
            yield Drift(state=State.MISSING, item=binding, message=message, role=binding.role, subjects=subjects)


def _subjects_only_in(binding: Binding, other: KubeObject | None) -> tuple[Subject, ...]:
    """Returns the subjects to which `binding` gives its role, and `other` does not."""
    subjects = set(map(canonical, binding.subjects))
    if isinstance(other, Binding) and other.role == binding.role:
        subjects -= set(map(canonical, other.subjects))
    return tuple(sorted(subjects))


def _undeclared_rules(declared: Policy, live: Policy) -> Iterator[Drift]:
    """Yields what declared and built-in roles allow beyond their definitions.

    It is reported for the role in which the rule is written, and not again for each role that aggregates that one.
    """
    extra: dict[ObjectKey, set[Permission]] = defaultdict(set)
    aggregated_into: dict[ObjectKey, set[str]] = defaultdict(set)
    for role in declared.roles:
        actual = live.objects.get(role.key)
        if not isinstance(actual, Role):
            continue
        expected = PermissionSet(_permissions_of(role, declared))
        for rule in live.aggregation.rules_of(actual):
            if unexpected := {each for each in _permissions_in([rule], live) if not expected.covers(each)}:
                extra[rule.written_in.key] |= unexpected
                if len(rule.path) > 1:
                    aggregated_into[rule.written_in.key].add(role.name)
    for key, permissions in extra.items():
        rules = as_rules(frozenset(permissions))
        message = f"allows {_rules_text(rules)}"
        if aggregated_into[key]:
            message += f" (aggregated into {', '.join(sorted(aggregated_into[key]))})"
        yield Drift(state=State.UNDECLARED, item=live.objects[key], message=message, rules=rules)


def _undeclared_keys(declared: Policy, live: Policy) -> Iterator[Drift]:
    """Yields each label or annotation that changes access, if a managed namespace has it and the spec does not."""
    for namespace in (each for each in declared.resources if each.kind == "Namespace"):
        if not (actual := live.objects.get(namespace.key)):
            continue
        sections: list[tuple[Section, Mapping[str, str], Mapping[str, str]]] = [
            ("labels", actual.labels, namespace.labels),
            ("annotations", actual.annotations, namespace.annotations),
        ]
        for section, present, wanted in sections:
            for key, value in sorted(present.items()):
                if wanted.get(key) != value and changes_access(section, key, value):
                    message = f"has the {section.removesuffix('s')} {key}={value}, which changes access"
                    yield Drift(state=State.UNDECLARED, item=actual, message=message)


def _undeclared_aggregation(declared: Policy, live: Policy) -> Iterator[Drift]:
    """Yields each declared role that an undeclared one aggregates, because of a label that the spec does not give it.

    Where the aggregated role is declared or built in, `_undeclared_rules` reports what it gains.
    """
    others = [each for each in live.roles if each.aggregates and each.key not in declared.objects]
    for role in declared.roles:
        actual = live.objects.get(role.key)
        if role.namespace or declared.is_built_in(role) or not actual:
            continue
        for other in others:
            selected = [any(each.matches(item.labels) for each in other.aggregates) for item in (actual, role)]
            if selected == [True, False]:
                message = f"has a label by which it is aggregated into {other.name}"
                yield Drift(state=State.UNDECLARED, item=actual, message=message)


def _missing_rules(declared: Policy, live: Policy) -> Iterator[Drift]:
    """Yields the roles that the spec declares or grants, and that the cluster lacks in whole or in part."""
    of_spec = (each for each in declared.roles if not declared.is_built_in(each))
    granted = filter(None, map(declared.role_of, _bindings_of_spec(declared)))
    for role in {each.key: each for each in (*of_spec, *granted)}.values():
        actual = live.objects.get(role.key)
        if not isinstance(actual, Role):
            yield Drift(state=State.MISSING, item=role, message="does not exist")
            continue
        # The authorizer goes by the stored rules, even where the aggregation controller has not caught up.
        stored = PermissionSet(_permissions_in((EffectiveRule(rule, (actual,)) for rule in actual.rules), live))
        if rules := as_rules(frozenset(each for each in _permissions_of(role, declared) if not stored.covers(each))):
            yield Drift(state=State.MISSING, item=role, message=f"does not allow {_rules_text(rules)}", rules=rules)


def _missing_external_roles(declared: Policy, live: Policy) -> Iterator[Drift]:
    for key, binding in _external_roles(declared).items():
        if live.role_of(binding) is None:
            role = Role(name=key.name, namespace=key.namespace)
            message = "does not exist, so bindings to it grant nothing"
            yield Drift(state=State.MISSING, item=role, message=message, place=binding.place)


def _missing_namespaces(declared: Policy, live: Policy) -> Iterator[Drift]:
    if "Namespace" not in live.complete_kinds:
        return
    created = {each.name: each.place for each in declared.resources if each.kind == "Namespace"}
    for name, place in (_needed_namespaces(declared) | created).items():
        actual = live.objects.get(namespace_key(name))
        if actual and live.metadata_of(actual).get("deletionTimestamp"):
            message = "is being deleted, so an apply would fail on it"
        elif actual:
            continue
        elif name in created:
            message = "does not exist"
        else:
            message = "does not exist and the spec does not create it, so an apply would fail on it"
        namespace = Resource(api_version="v1", type="Namespace", name=name)
        yield Drift(state=State.MISSING, item=namespace, message=message, place=place)


def _needed_namespaces(declared: Policy) -> dict[str, Place]:
    """Returns the namespaces that the spec puts something in, each with the place in the spec to show for it."""
    needed: dict[str, Place] = {}
    for blueprint in (spec.blueprint for spec in declared.specs):
        needed |= {each.namespace: each.place for each in blueprint.objects() if each.namespace}
        needed |= {instance.namespace: user.place for instance in blueprint.users for user in instance.users}
        left_in_place = (each for each in blueprint.access if isinstance(each, Unmanaged) and not each.delete)
        needed |= {each.name: each.place for each in left_in_place if each.name in needed}
    return needed


def _attributed(found: Drift, declared: Policy, live: Policy) -> Drift:
    """Returns the difference with who defines its object, and with the object's owner or its place in the spec."""
    expected = declared.objects.get(found.item.key)
    if expected is None:
        return replace(found, defined_by=DefinedBy.NEITHER, owner=owner_of(found.item, live.metadata_of(found.item)))
    if declared.is_built_in(expected):
        return replace(found, defined_by=DefinedBy.KUBERNETES)
    return replace(found, defined_by=DefinedBy.SPEC, place=expected.place)


def _external_roles(declared: Policy) -> dict[ObjectKey, Binding]:
    """Returns the roles that the spec grants and does not define, each with the first binding to it."""
    return {each.role_key: each for each in reversed(_bindings_of_spec(declared)) if declared.role_of(each) is None}


def _bindings_of_spec(declared: Policy) -> list[Binding]:
    return [each for each in declared.bindings if not declared.is_built_in(each)]


def _permissions_of(role: Role, policy: Policy) -> dict[Permission, Origin]:
    return _permissions_in(policy.aggregation.rules_of(role), policy)


def _permissions_in(rules: Iterable[EffectiveRule], policy: Policy) -> dict[Permission, Origin]:
    return permissions_in(rules, policy.catalogue, in_namespace=False)


def _subjects_text(subjects: Iterable[Subject]) -> str:
    return ", ".join(map(str, subjects))


def _rules_text(rules: Iterable[Rule]) -> str:
    return "; ".join(map(rule_text, rules))
