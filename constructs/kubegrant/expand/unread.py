"""What a part of a spec might declare, though it can't be read. That is neither granted nor revoked."""

import re
from collections.abc import Container
from dataclasses import dataclass

from kubegrant.problems import Problem
from kubegrant.rbac.objects import Binding, ObjectKey, Subject


@dataclass(frozen=True)
class Everything:
    """Stands for a value that can't be read."""

    def __contains__(self, value: object) -> bool:
        return True


ANY = Everything()


@dataclass(frozen=True)
class Matching:
    """The names that match a regular expression."""

    expression: str

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(re.fullmatch(self.expression, name, re.DOTALL))


@dataclass(frozen=True, kw_only=True)
class PossibleGrants:
    """Any of these roles, for any of these subjects, in any of these namespaces."""

    roles: Container[object] = ANY  # each a RoleRef
    subjects: Container[object] = ANY  # each a canonical Subject
    namespaces: Container[object] = ANY  # "" is cluster-wide
    binding_names: Container[object] = ANY


@dataclass(frozen=True, kw_only=True)
class PossibleObjects:
    kinds: Container[object] = ANY
    namespaces: Container[object] = ANY
    names: Container[object] = ANY


@dataclass(frozen=True, kw_only=True)
class PossibleUsers:
    """Local users of the Argo CD in any of these namespaces."""

    namespaces: Container[object] = ANY
    names: Container[object] = ANY


Possible = PossibleGrants | PossibleObjects | PossibleUsers
ANYTHING = (PossibleGrants(), PossibleObjects(), PossibleUsers())


@dataclass(frozen=True)
class Unread:
    """A problem that keeps a part of the spec from being read, and all that the spec might declare without it."""

    problem: Problem
    possible: tuple[Possible, ...] = ANYTHING

    def may_grant(self, binding: Binding, subject: Subject) -> bool:
        """Returns whether it might give the binding's role to this canonical subject, in the binding's scope."""
        return any(
            isinstance(grants, PossibleGrants)
            and binding.role in grants.roles
            and binding.namespace in grants.namespaces
            and subject in grants.subjects
            and binding.name in grants.binding_names
            for grants in self.possible
        )

    def may_define(self, key: ObjectKey) -> bool:
        """Returns whether it might declare or change this role, or a binding by this very name."""
        return any(
            isinstance(objects, PossibleObjects)
            and key.kind in objects.kinds
            and key.namespace in objects.namespaces
            and key.name in objects.names
            for objects in self.possible
        )

    def may_declare_user(self, namespace: str, name: str) -> bool:
        """Returns whether it might declare this local user of the Argo CD in the namespace."""
        return any(
            isinstance(users, PossibleUsers) and namespace in users.namespaces and name in users.names
            for users in self.possible
        )
