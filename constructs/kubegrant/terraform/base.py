"""What all of kubegrant's constructs share: reading arguments, and turning objects into ordered resources."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from constructs import Construct

from kubegrant.expand.access.adopted import Adopted
from kubegrant.expand.access.expiry_jobs import ExpiringBinding
from kubegrant.expand.addresses import address_of, under_provider
from kubegrant.expand.outputs import KeptKind, Unmanaged, clashes
from kubegrant.problems import Diagnostics, Notice, Place, Problem, SpecError, quoted
from kubegrant.rbac.objects import Binding, IfTaken, KubeObject, ObjectKey, Role, namespace_key
from kubegrant.rbac.owners import Owner, marked
from kubegrant.spec.base import Model, from_python
from kubegrant.spec.document import Spec
from kubegrant.spec.references import references_in
from kubegrant.terraform import deletion_guard
from kubegrant.terraform.added_fields import keep_added_fields, keep_added_keys
from kubegrant.terraform.backends import keep_state_in_sandbox
from kubegrant.terraform.blocks import reference
from kubegrant.terraform.connection import default_provider
from kubegrant.terraform.framework import (
    DefaultTokenResolver,
    ITerraformDependable,
    StringConcat,
    TerraformProvider,
    TerraformResource,
    TerraformStack,
    Tokenization,
    refuse_other_framework,
)
from kubegrant.terraform.imports import adopt
from kubegrant.terraform.project import ProjectBlocks, blocks_of
from kubegrant.terraform.provider_workarounds import apply_workarounds, options_for
from kubegrant.terraform.referred_objects import ReferredObjects
from kubegrant.terraform.role_imports import import_role
from kubegrant.terraform.stack_registry import StackEntry, order_aggregation, registry_of
from kubegrant.terraform.translation import is_manifest, is_typed, resource_for, resource_type_for, resource_type_of
from kubegrant.unknowns import with_tokens

M = TypeVar("M", bound=Model)
T = TypeVar("T")


class KubeConstruct(Construct):
    """The base of kubegrant's constructs.

    A subclass checks its arguments with `_read`, passes them to a function of `expand`, takes the objects from that
    with `_accept`, and gives them to `_add_all`.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        provider: TerraformProvider | None = None,
        depends_on: "Sequence[ITerraformDependable | KubeConstruct]" = (),
        project: str | None = None,
    ) -> None:
        refuse_other_framework(scope)
        super().__init__(scope, id)
        self._stack = TerraformStack.of(self)
        keep_state_in_sandbox(self._stack)
        self._provider = provider
        self._alias = provider.alias if provider else None
        self._depends_on = _dependables(depends_on)
        self._registry = registry_of(self._stack, self._alias)
        if not self._registry and (in_use := provider or default_provider(self._stack)):
            keep_added_keys(in_use, unless_used_outside=KubeConstruct)
        self._resources: list[TerraformResource] = []
        self._referred = ReferredObjects(self, self._read_text)
        self._project_blocks: ProjectBlocks | None = None
        self._owner: Owner | None = None
        if project := self._read(Spec, project=project).project if project is not None else None:
            self._project_blocks = blocks_of(self._stack, provider, project)
            if self._project_blocks.project != project:
                message = f"this stack belongs to the project {self._project_blocks.project} already"
                raise self._refusal(message, f"put the constructs of {project} into a stack of their own")
            self._owner = self._owner_in(project)
            if self._owner:
                self._project_blocks.add_owner(self._owner)

    @property
    def resources(self) -> tuple[TerraformResource, ...]:
        """The Terraform resources that this construct created, for `depends_on` or for overrides."""
        return tuple(self._resources)

    def _owner_in(self, project: str) -> Owner | None:
        """Returns the owner that marks this construct's objects, or None if it removes them by other means."""
        return Owner.in_own_stack(project, self._stack.node.id)

    def _read(self, model: type[M], **arguments: Any) -> M:
        """Returns the arguments as a model of the spec, or raises SpecError with every problem."""
        return self._read_value(model, arguments)

    def _read_value(self, model: type[M], value: object) -> M:
        return model.from_source(self._source_of(value))

    def _source_of(self, value: object) -> Any:
        """Returns a caller's value as parsed input, and notes the resources that it refers to."""
        source = from_python(value, Place(path=self.node.path), self._read_text)
        for each in references_in(source):
            self._referred.add(each)
        return source

    def _read_text(self, text: str) -> str:
        return with_tokens(text, self._describe)

    def _describe(self, marker: str) -> str:
        """Returns the Terraform expression behind the marker of an unresolved value.

        Markers are numbered in the order in which the program runs, so a name made from one would not be stable.
        """
        resolver = DefaultTokenResolver(StringConcat())
        return str(Tokenization.resolve(marker, scope=self, resolver=resolver, preparing=True))

    def _accept(self, outputs: Iterable[T | Problem | Notice]) -> tuple[T, ...]:
        """Returns the results among `outputs`, and prints the warnings. Any problems are raised together."""
        diagnostics = Diagnostics()
        results = diagnostics.collect(outputs)
        diagnostics.collect(clashes(each for each in results if isinstance(each, KubeObject | Unmanaged)))
        diagnostics.raise_problems()
        announce(diagnostics.notices)
        return results

    def _add_all(self, items: Iterable[KubeObject | Unmanaged], after: Sequence[TerraformResource] = ()) -> None:
        earlier = len(self._registry)
        for item in items:
            if isinstance(item, KubeObject):
                self._register(item, after)
            elif self._is_new(item):
                address = self._address(item.key)
                if self._referred.is_at(item.key, f"{resource_type_of(item.kind)}.{address}"):
                    deletion_guard.lift(self, item.kind, address)  # the caller's resource takes over our state
                else:
                    deletion_guard.stop_managing(self, item, address)
                self._registry[item.key] = StackEntry(item, None)
                if self._project_blocks and not item.key.is_unknown:
                    self._project_blocks.add_unmanaged(item)
        entries = [*self._registry.values()]
        order_aggregation(entries[earlier:], entries[:earlier])

    def _add(self, item: KubeObject, after: Sequence[TerraformResource] = ()) -> TerraformResource:
        """Returns the resource for an object, which waits for `after` and for what the object needs."""
        self._add_all([item], after)
        [resource] = self._resources_of([item.key])
        return resource

    def _register(self, item: KubeObject, after: Sequence[TerraformResource]) -> None:
        item = marked(item, self._owner)
        if not self._is_new(item) and self._registry[item.key].resource:
            return
        if item.key in self._referred:
            message = f"the {item.kind} {quoted(item.name)} is also passed as a resource, so it would be created twice"
            raise SpecError([Problem(item.place, message, "mark it `existing`, or pass its name")])
        address = self._address(item.key, as_manifest=is_manifest(item))
        needed = [*_prerequisites(item)]
        dependencies = [*self._depends_on, *after, *self._resources_of(needed), *self._referred.resources_of(needed)]
        is_guarded = deletion_guard.is_guarded(item.kind)
        if is_guarded and self._project_blocks and not item.key.is_unknown:
            # The state may still hold it, from before there was a project.
            deletion_guard.stop_managing(self, Unmanaged(cast(KeptKind, item.kind), item.name, delete=False), address)
            resource = self._project_blocks.stand_in_for(self, item, address, dependencies)
            self._project_blocks.add(item, reference(resource))
        else:
            if is_guarded:
                dependencies.append(deletion_guard.guard(self, item.kind, address))
            resource = self._provider_resource(item, address, dependencies)
            if self._project_blocks and not is_guarded:  # not by `reference`, which asks Node twice
                self._project_blocks.add(item, f"{resource_type_for(item)}.{address}")
        self._registry[item.key] = StackEntry(item, resource, tuple(dependencies))
        self._resources.append(resource)

    def _provider_resource(
        self, item: KubeObject, address: str, dependencies: Sequence[ITerraformDependable]
    ) -> TerraformResource:
        options = options_for(item)
        options |= {"provider": self._provider, "depends_on": [*dict.fromkeys(dependencies)] or None}
        if isinstance(item, Adopted):
            resource = adopt(self, f"{item.kind}-{address}", item, address, **options)
        else:
            metadata = self._project_blocks.metadata_for(item) if self._project_blocks else {}
            resource = resource_for(self, f"{item.kind}-{address}", item, metadata=metadata, **options)
            resource.override_logical_id(address)
        if isinstance(item, Role) and item.if_taken is IfTaken.ADOPT and not self._project_blocks:
            import_role(self, item, resource, self._provider)
        keep_added_fields(item, resource)
        apply_workarounds(self, item, resource, address, self._provider)
        return resource

    def _address(self, key: ObjectKey, *, as_manifest: bool = False) -> str:
        # All kinds without a resource type of their own share `kubernetes_manifest`, so the address names the kind.
        kind = "" if is_typed(key.kind) and not as_manifest else key.kind.lower()
        return under_provider(self._alias, address_of(kind, key.namespace, key.name))

    def _is_new(self, item: KubeObject | Unmanaged) -> bool:
        """Returns whether the stack lacks the item so far, or raises SpecError if it clashes with an earlier one.

        Only a namespace or a CRD may be declared twice, and only in the same way.
        """
        earlier = self._registry.get(item.key)
        if earlier and not (deletion_guard.is_guarded(item.kind) and earlier.item == item):
            raise SpecError(clashes([earlier.item, replace(item)]))
        return earlier is None

    def _resources_of(self, keys: Iterable[ObjectKey]) -> Iterator[TerraformResource]:
        for key in keys:
            if (entry := self._registry.get(key)) and entry.resource:
                yield entry.resource

    def _refusal(self, message: str, remedy: str) -> SpecError:
        return SpecError([Problem(Place(path=self.node.path), message, remedy)])


def _dependables(depends_on: Sequence[ITerraformDependable | KubeConstruct]) -> list[ITerraformDependable]:
    """Returns what `depends_on` lists, with each of kubegrant's constructs replaced by its resources."""
    if not isinstance(depends_on, Iterable):  # callers also pass None, or one dependency without a list
        depends_on = [depends_on] if depends_on else []
    dependables: list[ITerraformDependable] = []
    for given in depends_on:
        dependables += given.resources if isinstance(given, KubeConstruct) else [given]
    return dependables


def _prerequisites(item: KubeObject) -> Iterator[ObjectKey]:
    """Yields the objects that must exist before `item`, whether or not this stack creates them."""
    yield namespace_key(item.namespace)
    if isinstance(item, ExpiringBinding):
        yield item.job  # so that nothing is granted unless it will end
    if item.kind == "CronJob":
        yield ObjectKey("ClusterRoleBinding", "", item.name)  # its rights
    if isinstance(item, Binding):
        yield item.role_key
        yield from (ObjectKey("ServiceAccount", each.namespace, each.name) for each in item.subjects if each.namespace)


def announce(notices: Iterable[Notice]) -> None:
    """Prints each warning once, to stderr."""
    for notice in dict.fromkeys(notices):
        print(f"warning: {notice}", file=sys.stderr)
