"""The blocks that make the cluster, and not Terraform's state, the record of what a stack has granted.

The step `plan` of live/plan_step.py is a data source. What it finds decides which objects are imported or replaced,
under which names and markers they are written, and whether the steps `prepare` and `finish` run. Those two are
resources, whose `input` shows what they will do. `plan` gives them a new trigger when there is work, and otherwise the
one that the state has, so the next plan is empty.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jsii
from constructs import IConstruct, IValidation

from kubegrant.base import settings
from kubegrant.base.unknowns import Unknown, concat, expression, has_unknowns
from kubegrant.expand.access.adopted import Adopted
from kubegrant.expand.addresses import under_provider
from kubegrant.expand.names import digest
from kubegrant.expand.operators.published import Manifest, PublishedSecret
from kubegrant.expand.outputs import Unmanaged
from kubegrant.kube.cluster.provider_block import expressions_in, provider_block
from kubegrant.kube.expiry_jobs import with_user
from kubegrant.kube.names import STEP_WRITTEN_KINDS, TOKEN_SECRET_OWNER
from kubegrant.kube.objects import Binding, KubeObject, ObjectKey, Role, nested
from kubegrant.kube.owners import FINISH_STEP, OWNER, PREPARE_STEP, PROJECT, Owner, key_text, marked
from kubegrant.live.declared import REMEMBERED, UNRESOLVED, Declared, DeclaredGrant, DeclaredObject, declare_in
from kubegrant.live.ownership import SpecPlace
from kubegrant.live.renaming import with_digests
from kubegrant.sources.terraform.machine_file import KUBECONFIG_ARGUMENTS, with_kubeconfigs
from kubegrant.terraform import deletion_guard
from kubegrant.terraform.added_fields import keep_others_keys
from kubegrant.terraform.blocks import forget_block, import_block, reference
from kubegrant.terraform.connection import default_provider
from kubegrant.terraform.framework import (
    Aspects,
    IAspect,
    TerraformElement,
    TerraformProvider,
    TerraformResource,
    TerraformStack,
)
from kubegrant.terraform.lifecycle import Declaration, address_of_key, provider_resource
from kubegrant.terraform.overrides import Emitted, as_synthesized
from kubegrant.terraform.stack_context import StackContext
from kubegrant.terraform.stand_ins import stand_in_for
from kubegrant.terraform.steps import (
    REQUIRED_PROVIDERS,
    provider_expressions,
    provider_request,
    read_step,
    request_of,
    write_step,
)
from kubegrant.terraform.synthesis import rewrite_at_synth
from kubegrant.terraform.this_machine import keep_machine_file, take_kubeconfigs_from_file
from kubegrant.terraform.translation import as_templates, is_manifest, resource_type_for, resource_type_of

# An attribute of a module, or of a resource that is no data source.
_MADE_HERE = re.compile(r"(?<![\w.\"-])(module|[a-z0-9]+_\w+)\.[\w-]+[.\[]")
_MAX_PATHS = 30


@jsii.implements(IValidation)
class ProjectLifecycle(TerraformElement):
    """Collects what a stack's constructs declare, and at synth writes the blocks for all of it."""

    def __init__(self, stack: TerraformStack, provider: TerraformProvider | None) -> None:
        self._alias = provider.alias if provider else None
        super().__init__(stack, self._name("kubegrant-project"))
        self.project = ""  # any of the stack's constructs may name it
        self.spec_place: SpecPlace | None = None
        self._stack = stack
        self._provider = provider
        self._stacks: dict[str, None] = {}
        self._argocd_grants: list[DeclaredGrant] = []
        self._before_finish: list[str] = []
        self._emitted: list[Emitted] = []
        self._unmanaged: dict[ObjectKey, Unmanaged] = {}
        self._in_other_stacks: set[ObjectKey] = set()
        self._forgotten: list[str] = []
        self._stand_ins: set[TerraformResource] = set()
        self.node.add_validation(self)
        rewrite_at_synth(stack, self._complete)
        keep_machine_file(stack)
        if not self._hold_back_provider():
            Aspects.of(self).add(_AtSynth(self))

    # What the constructs tell it.

    def add_owner(self, stack: str) -> None:
        """Has the stack remove what this `Owner.stack` left in the cluster, even if it declares nothing."""
        self._stacks[stack] = None

    def add(self, declaration: Declaration) -> TerraformResource:
        item = _without_secrets(declaration.item)
        # A Job is replaced when its manifest changes, and state has that with these markers.
        written = marked(item, Owner(self.project, declaration.stack)) if self.project else item
        declaration, metadata = replace(declaration, item=written), {}
        if item.kind == "Namespace" and item.key.is_unknown:  # no step could make it before the plan knows its name
            return provider_resource(declaration)
        if item.kind in STEP_WRITTEN_KINDS or isinstance(item, Manifest):
            resource = self._stand_in(declaration)
            address = reference(resource)
        else:
            # The provider waits for `prepare` anyway.
            needed = [other for other in declaration.dependencies if other not in self._stand_ins]
            declaration = replace(declaration, dependencies=needed)
            address = f"{resource_type_for(item)}.{declaration.address}"  # not by `reference`, which asks Node twice
            written = self._as_written(item, declaration.stack, address)
            metadata = self._replacing_metadata(item, address)
            resource = provider_resource(declaration, written, metadata)
        entry = DeclaredObject(item, address, declaration.stack, adapts_subjects=isinstance(item, Adopted))
        entry = replace(entry, is_unresolved=has_unknowns(entry.outline()))
        self._emitted.append(Emitted(entry, written, metadata, self._alias, resource))
        return resource

    def add_argocd_grants(self, grants: Sequence[DeclaredGrant], after: Sequence[str]) -> None:
        """Has the steps write the grants. If Argo CD is not there before, `finish` does, after these addresses."""
        self._argocd_grants += grants
        self._before_finish += after

    def let_go(self, item: Unmanaged) -> None:
        if not item.key.is_unknown and (item.delete or item.key not in self._unmanaged):
            self._unmanaged[item.key] = item

    def leave_to_another_stack(self, key: ObjectKey) -> None:
        """Keeps this stack from destroying an object that has moved to another stack of the spec."""
        self._in_other_stacks.add(key)
        self._forgotten.append(f"{resource_type_of(key.kind)}.{address_of_key(key, self._provider)}")

    # What other steps of the stack need.

    def result(self, key: str) -> str:
        """Returns the expression for one result of the step `plan`."""
        return f"data.external.{self._name('project')}.result.{key}"

    @property
    def last_step(self) -> str:
        """The address of the step `finish`."""
        return f"terraform_data.{self._name(FINISH_STEP)}"

    @property
    def provider(self) -> str:
        """The expression for the `provider` of a request. It is fit to be kept in state."""
        return provider_request(self._alias, self.provider_values)

    @property
    def provider_with_credentials(self) -> str:
        """The same for a provisioner that runs at creation. Terraform keeps its request nowhere."""
        return provider_request(self._alias, self._local("provider_with_credentials"))

    @property
    def provider_values(self) -> str:
        return f"local.{self._name('project_provider')}"

    @property
    def provider_at_destroy(self) -> str:
        """The same for a destroy-time provisioner, whose resource must have `provider_values` in its `input`."""
        return provider_request(self._alias, "try(self.input.provider_values, {})")

    # The blocks.

    def validate(self) -> list[str]:
        """Returns an error if the provider's cluster comes from this very stack. The framework calls this at synth."""
        expressions = provider_expressions(self, self._provider)
        return [
            f"the provider's {path} comes from a resource of this stack, so no plan could read the cluster before that "
            "exists. Say `project=False` in this stack's constructs, or put them into a later stack"
            for path, text in expressions.items()
            if _MADE_HERE.search(text)
        ][:1]

    def to_terraform(self) -> Any:
        declared = {entry.address for entry in self._entries}
        forgotten = [address for address in dict.fromkeys(self._forgotten) if address not in declared]
        no_warning = {"condition": f'${{{self.result("warnings")} == ""}}', "error_message": self._value("warnings")}
        prepare = self._prepare_name()
        written = (entry.address.partition(".")[2] for entry in self._entries if entry.is_written_by_steps)
        stand_ins = {name: {"depends_on": [f"terraform_data.{prepare}"]} for name in written}
        blocks = {
            "terraform": REQUIRED_PROVIDERS,
            "data": {
                "external": {self._name("project"): read_step("plan", request_of(provider=self.provider))},
                "kubernetes_namespace_v1": {self._name("project"): self._confirmation()},
            },
            "locals": self._locals(prepare),
            "resource": {"terraform_data": self._steps(prepare) | stand_ins},
            "import": [self._import(entry) for entry in self._entries if _is_importable(entry)],
            "removed": [forget_block(address) for address in forgotten],
            "check": {self._name("project"): {"assert": [no_warning]}},
        }
        return {name: block for name, block in blocks.items() if block}

    def _complete(self, config: dict[str, Any]) -> None:
        """Completes the stack's file, which now has all that Aspects and overrides have changed."""
        if self._alias is None:  # its step `plan` refuses to go on without a kubeconfig
            take_kubeconfigs_from_file(self._stack, config)
        given = self._declared()
        final = replace(given, entries=as_synthesized(self._emitted, config))
        if _is_plainly_reached(config, self._alias):  # Terraform would start the provider thrice for this block alone
            _drop_data_source(config, "kubernetes_namespace_v1", self._name("project"))
        self._blank_comments(config)
        if given.expects_local_state and not nested(config, "terraform", "backend", "local"):
            # The digest of a folder would differ on each machine, and says nothing of state that is elsewhere.
            final = replace(final, backend="")
        if final != given:
            unresolved = self._name(UNRESOLVED)
            resolved = config["locals"][unresolved]
            values = final.unresolved_values().items()
            config["locals"][unresolved] = {name: resolved.get(name, value.template) for name, value in values}
        declare_in(config, self._alias, final)

    @property
    def _entries(self) -> list[DeclaredObject]:
        return [emitted.entry for emitted in self._emitted]

    def _name(self, name: str) -> str:
        return under_provider(self._alias, name)

    def _local(self, name: str) -> str:
        return f"local.{self._name(f'project_{name}')}"

    def _value(self, key: str) -> str:
        return f"${{{self.result(key)}}}"

    def _prepare_name(self) -> str:
        """Returns the name of the step `prepare`, which changes with the set of the stack's objects.

        Before Terraform replaces a resource, it destroys what depended on that and has left the configuration. Here
        that may take the provider, which waits for this step, and Terraform would fail on the cycle. Under a new name,
        nothing has depended on the step yet.
        """
        keys = sorted(str(key) for key in StackContext.of(self._stack).clusters[self._alias].registry)
        return self._name(f"{PREPARE_STEP}_{digest(*keys)}")

    def _hold_back_provider(self) -> bool:
        """Has all that the provider does wait for `prepare`, and returns whether the stack has its provider yet.

        `depends_on` would not do: nothing but its provider can hold back a resource that has left the configuration.
        """
        provider = self._provider or default_provider(self._stack)
        if provider:
            keep_others_keys(provider, also=f"${{{self._local('after_prepare')}}}")
        return provider is not None

    def _as_written(self, item: KubeObject, stack: str, address: str) -> KubeObject:
        """Returns the object with the name and the markers that the step `plan` decides on."""
        if DeclaredObject(item, address, stack).is_marked_afterwards:
            return item
        digests = self._local("digests")
        item = with_digests(item, lambda usual: Unknown(f'${{lookup({digests}, "{usual}", "{usual}")}}'))
        users, namespace = self._local("job_users"), item.namespace
        item = with_user(item, lambda usual: Unknown(f'${{lookup({users}, "{namespace}", "{usual}")}}'))
        marker = concat(Unknown(f"${{{self._local('home')}}}"), f"/{stack}/", key_text(item.key))
        if not is_manifest(item):  # this is null where the provider's first annotation would overwrite the others
            marker = Unknown(f'${{lookup({self._local("marked_by_step")}, "{address}", {expression(marker)})}}')
        name = self.project or Unknown(f"${{{self._local('name')}}}")
        return replace(item, labels={**item.labels, PROJECT: name}, annotations={**item.annotations, OWNER: marker})

    def _replacing_metadata(self, item: KubeObject, address: str) -> dict[str, str]:
        """Returns the metadata that has Terraform replace a role or a binding which the provider can't update."""
        if not isinstance(item, Binding | Role) or item.key.is_unknown:
            return {}
        # To change this attribute is to replace the object. It is always null, but at plan it can be unknown.
        is_listed = f'contains({self._local("to_replace")}, "{address}")'
        return {"generateName": Unknown(f'${{{is_listed} ? (timestamp() == "" ? "" : null) : null}}')}

    def _stand_in(self, declaration: Declaration) -> TerraformResource:
        """Returns a resource that only shows an object in plans and in state. The steps write it."""
        item, address = declaration.item, declaration.address
        # The state may still hold the provider's own resource.
        self._forgotten.append(f"{resource_type_for(item)}.{address}")
        if deletion_guard.is_guarded(item.kind):
            deletion_guard.lift(declaration.scope, item.kind, address)
        resource = stand_in_for(declaration)
        self._stand_ins.add(resource)
        return resource

    def _declared(self) -> Declared:
        place = self.spec_place or SpecPlace(self._alias or "default", "")
        keys = {entry.item.key for entry in self._entries}
        return Declared(
            project=self.project,
            cluster=place.cluster,
            stack_id=self._stack.node.id,
            stacks=[*self._stacks],
            backend=place.backend,
            expects_local_state=bool(place.folder),
            pretended_time=settings.pretended_time(),
            entries=self._entries,
            argocd_grants=self._argocd_grants,
            unmanaged=[item for key, item in self._unmanaged.items() if key not in keys],
            in_other_stacks=frozenset(self._in_other_stacks),
        )

    def _locals(self, prepare: str) -> dict[str, Any]:
        declared = self._declared()
        expressions, credentials = self._local("provider_expressions"), self._local("provider_credentials")
        plain = provider_expressions(self, self._provider)
        every = provider_expressions(self, self._provider, with_credentials=True)
        # A sensitive value would make Terraform hide all that a step prints.
        revealed = f"for path, value in merge({expressions}, {credentials}) : path => nonsensitive(value)"
        named = {
            "provider_expressions": plain,
            "provider_credentials": {path: text for path, text in every.items() if path not in plain},
            "provider_with_credentials": f"${{{{{revealed}}}}}",
            "provider": f"${{{{for path, value in {expressions} : path => value if !issensitive(value)}}}}",
            "unresolved": as_templates(declared.unresolved_values()),
            "name": self._value("project"),
            "home": self._value("home"),
            # A pattern that matches no key. It is known at plan, and yet waits for the step.
            "after_prepare": f'${{["^$", terraform_data.{prepare}][0]}}',
        }
        decoded = ("digests", "imports", "job_users", "marked_by_step", "to_replace")
        named |= {key: f"${{jsondecode({self.result(key)})}}" for key in decoded}
        return {self._name(f"project_{name}"): value for name, value in named.items()}

    def _steps(self, prepare: str) -> dict[str, Any]:
        provider = self.provider_with_credentials
        request = {"provider": provider, "cluster": self.result("cluster"), "plan": self.result("plan")}

        def step(name: str, shown: str, triggers: list[str], after: list[str], **more: str) -> dict[str, Any]:
            return {
                "count": f'${{{self.result("run")} == "" ? 0 : 1}}',
                "input": f"${{jsondecode({self.result(shown)})}}",
                "triggers_replace": triggers,
                "lifecycle": {"ignore_changes": ["input"]},
                "provisioner": [write_step(name, request_of(**request, **more))],
                "depends_on": after,
            }

        resolved = self._local("unresolved")
        remembered = f"jsondecode({self.result('remembered')})"
        at_destroy = request_of(provider=self.provider_at_destroy, home="self.input")
        return {
            self._name(REMEMBERED): {
                "input": f"${{merge({remembered}, {{provider_values = {self.provider_values}}})}}",
                "provisioner": [write_step("destroy", at_destroy, at_destroy=True)],
            },
            prepare: step("prepare", "before", [self._value("run")], []),
            self._name(FINISH_STEP): step(
                "finish",
                "after",
                [self._value("run"), f"${{{resolved}}}"],
                [f"terraform_data.{prepare}", *(entry.address for entry in self._entries), *self._before_finish],
                resolved=resolved,
            ),
        }

    def _confirmation(self) -> dict[str, Any]:
        """Returns the data source that checks the cluster, if the steps could not connect as the provider does."""
        expected = self.result("cluster_to_confirm")
        message = "KUBECONFIG, by which kubegrant's steps go, leads to another cluster than the provider's."
        block = {
            "count": f'${{{expected} == "" ? 0 : 1}}',
            "metadata": {"name": "kube-system"},
            "lifecycle": {
                "postcondition": [{"condition": f"${{self.metadata[0].uid == {expected}}}", "error_message": message}]
            },
        }
        return block | ({"provider": f"kubernetes.{self._alias}"} if self._alias else {})

    def _import(self, entry: DeclaredObject) -> dict[str, str]:
        for_each = f'try({self._local("imports")}["{entry.address}"], {{}})'
        return import_block(entry.address, "${each.value}", for_each=for_each)

    def _blank_comments(self, config: dict[str, Any]) -> None:
        """Empties the comment that holds the construct path of each binding, and in a large stack of each object.

        The cdktf and cdktn CLIs search each line of Terraform's output for every resource that has such a path. For
        1,000 resources that takes over a minute.
        """
        entries = self._entries
        is_large = sum(not isinstance(entry.item, Binding) for entry in entries) > _MAX_PATHS
        for entry in entries:
            if is_large or isinstance(entry.item, Binding):
                resource_type, name = entry.address.split(".")
                config["resource"][resource_type][name]["//"] = ""


@jsii.implements(IAspect)
class _AtSynth:
    """Configures a provider that was made after the stack's first construct."""

    def __init__(self, lifecycle: ProjectLifecycle) -> None:
        self._lifecycle = lifecycle

    def visit(self, node: IConstruct) -> None:
        self._lifecycle._hold_back_provider()


def _without_secrets(item: KubeObject) -> KubeObject:
    """Returns a Secret without the annotations of its release, which may hold its data too, or else the object."""
    if not isinstance(item, PublishedSecret):
        return item
    return replace(item, annotations={key: text for key, text in item.annotations.items() if key == TOKEN_SECRET_OWNER})


def _is_plainly_reached(config: dict[str, Any], alias: str | None) -> bool:
    """Returns whether the provider names its cluster with no expression, so that the steps connect just as it does."""
    block = provider_block(with_kubeconfigs(config, ["found"]), alias)  # the step `plan` fails if none is
    return any(map(block.get, ("host", *KUBECONFIG_ARGUMENTS))) and not any(expressions_in(block))


def _drop_data_source(config: dict[str, Any], source_type: str, name: str) -> None:
    del config["data"][source_type][name]
    if not config["data"][source_type]:
        del config["data"][source_type]


def _is_importable(entry: DeclaredObject) -> bool:
    """Returns whether it needs an import block here. An import must be known at plan, and Adopted has its own."""
    return not (entry.is_written_by_steps or isinstance(entry.item, Adopted) or entry.item.key.is_unknown)
