"""What the entries of `unmanaged` cover. Whether an object is the project's own is for the caller to say."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kubegrant.base.problems import Place
from kubegrant.expand.access.subjects import subject_as_written
from kubegrant.kube.objects import Binding, KubeObject, ObjectKey, Subject
from kubegrant.kube.patterns import fits
from kubegrant.kube.requests import canonical
from kubegrant.risks.argocd_policy import read_line
from kubegrant.spec.exemptions import Exemption


class ExemptScope(NamedTuple):
    """One name or pattern of an entry."""

    namespace: str  # a pattern, or "" for ClusterRoleBindings
    binding: str | None  # a pattern, or None for the whole namespace
    subjects: frozenset[Subject] | None  # None for anyone
    reason: str
    place: Place

    def __str__(self) -> str:
        if self.binding is None:
            return f"the namespace {self.namespace}"
        return f"the binding {self.namespace}/{self.binding}" if self.namespace else f"the binding {self.binding}"


def scopes_of(entries: Sequence[Exemption]) -> Iterator[ExemptScope]:
    for entry in entries:
        listed = (canonical(subject_as_written(subject)) for subject in entry.subjects or ())
        subjects = None if entry.subjects is None else frozenset(listed)
        if entry.binding:
            namespace, _, name = entry.binding.rpartition("/")
            yield ExemptScope(namespace, name, subjects, entry.reason, entry.at("binding"))
        for index, namespace in enumerate(entry.namespaces):
            yield ExemptScope(namespace, None, subjects, entry.reason, entry.at("namespaces", index))


class ExemptLines(NamedTuple):
    """One line or pattern of an entry that has `argocd`."""

    namespace: str
    pattern: str
    reason: str
    place: Place


def exempt_lines(entries: Sequence[Exemption]) -> Iterator[ExemptLines]:
    for entry in entries:
        if entry.argocd and entry.lines is None:
            yield ExemptLines(entry.argocd, "*", entry.reason, entry.at("argocd"))
        for index, line in enumerate(entry.lines or ()):
            yield ExemptLines(entry.argocd or "", str(read_line(line)), entry.reason, entry.at("lines", index))


class Exemptions:
    """The entries, applied to the objects of one cluster."""

    def __init__(self, entries: Sequence[Exemption], objects: Mapping[ObjectKey, KubeObject]) -> None:
        self.scopes = tuple(scopes_of(entries))
        self._objects = objects

    def of_subject(self, binding: Binding, subject: Subject) -> ExemptScope | None:
        """Returns the scope that covers what the binding gives this subject, if there is one."""
        return next((scope for scope in self.scopes if self.covers(scope, binding, subject)), None)

    def of_object(self, item: KubeObject) -> ExemptScope | None:
        """Returns a scope if all of the object is covered: each subject of a binding, or else its whole namespace."""
        if isinstance(item, Binding) and item.subjects:
            scopes = [self.of_subject(item, subject) for subject in item.subjects]
            return scopes[0] if all(scopes) else None
        namespace = item.name if item.kind == "Namespace" else item.namespace
        whole = (scope for scope in self.scopes if scope.binding is None)
        return next((scope for scope in whole if fits(namespace, scope.namespace)), None)

    def needs_of_named_bindings(self) -> dict[ObjectKey, Binding]:
        """Returns the roles and ServiceAccounts of the bindings that an entry names, each with such a binding."""
        named = [scope for scope in self.scopes if scope.binding is not None]
        needs = {}
        for binding in (item for item in self._objects.values() if isinstance(item, Binding)):
            for subject in map(canonical, binding.subjects):
                if any(self.covers(scope, binding, subject) for scope in named):
                    needs[binding.role_key] = binding
                    if subject.kind == "ServiceAccount":
                        needs[ObjectKey(subject.kind, subject.namespace, subject.name)] = binding
        return needs

    def covers(self, scope: ExemptScope, binding: Binding, subject: Subject) -> bool:
        subject = canonical(subject)
        if scope.subjects is not None and subject not in scope.subjects:
            return False
        if scope.binding is not None and not fits(binding.name, scope.binding):
            return False
        if scope.namespace:
            return fits(binding.namespace, scope.namespace)
        return not binding.namespace or subject in self._subjects_of_namesake(binding)

    def _subjects_of_namesake(self, binding: Binding) -> set[Subject]:
        """Returns the subjects of the ClusterRoleBinding that has a RoleBinding's name.

        An installer often gives both one name. But the name alone must not do, since the admin of any namespace could
        hide a binding under it.
        """
        namesake = self._objects.get(ObjectKey("ClusterRoleBinding", "", binding.name))
        return {*map(canonical, namesake.subjects)} if isinstance(namesake, Binding) else set()
