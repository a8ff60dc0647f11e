"""The blocks that make the cluster, and not Terraform's state, the record of what a stack's project has granted.

A plan runs `kubegrant.live.program`, which reads the cluster. What it finds decides four things:

- A declared object that exists is imported, so a lost state does no harm.
- One that the provider can't update from what it has become is replaced.
- If a namespace or a CRD has to be written, the step `prepare` runs before the resources.
- If anything differs, the step `finish` runs after them. It removes what state did not know of, and checks the rest.

The two steps are data sources whose query holds `timestamp()`, so Terraform runs them only at apply. Unlike a resource
with a provisioner, they leave nothing in state that the next plan would have to undo.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from constructs import Construct

from kubegrant.expand.access.adopted import Adopted
from kubegrant.expand.addresses import under_provider
from kubegrant.expand.operators.published import IMMUTABLE_KINDS, Published
from kubegrant.expand.outputs import Unmanaged
from kubegrant.rbac.names import RETAINED_KINDS
from kubegrant.rbac.objects import Binding, KubeObject, ObjectKey, Resource, Role
from kubegrant.rbac.owners import DECLARED_OBJECT, FINISH_STEP, OWNER, Owner, key_text
from kubegrant.terraform.blocks import PYTHON_MODULE, requiring_external, terraform_data
from kubegrant.terraform.connection import kubeconfig_settings
from kubegrant.terraform.framework import (
    ITerraformDependable,
    TerraformElement,
    TerraformProvider,
    TerraformResource,
    TerraformStack,
)
from kubegrant.terraform.translation import as_templates, is_manifest, resource_type_of
from kubegrant.unknowns import Unknown, expression, has_unknowns, template

_PROGRAM = (*PYTHON_MODULE, "kubegrant.live.program")

# Terraform refuses to plan if a resource in state has lost its provider, and quotes the alias. States hold this name.
_ALIAS_OF_HOME = "this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix"

_BLOCKS: WeakKeyDictionary[TerraformStack, dict[str | None, "ProjectBlocks"]] = WeakKeyDictionary()


def blocks_of(stack: TerraformStack, provider: TerraformProvider | None, project: str) -> "ProjectBlocks":
    """Returns the stack's blocks for one provider, which the first construct with a project creates."""
    by_alias, alias = _BLOCKS.setdefault(stack, {}), provider.alias if provider else None
    if alias not in by_alias:
        by_alias[alias] = ProjectBlocks(stack, provider, project)
    return by_alias[alias]


class ProjectBlocks(TerraformElement):
    """Collects what a stack's constructs declare, and at synth writes the blocks for all of it."""

    def __init__(self, stack: TerraformStack, provider: TerraformProvider | None, project: str) -> None:
        self._alias = provider.alias if provider else None
        super().__init__(stack, self._name("kubegrant-project"))
        self.project = project
        self._stack = stack
        self._provider = provider
        self._owners: dict[Owner, None] = {}
        self._objects: list[tuple[KubeObject, str]] = []  # each with the address of its resource
        self._unresolved: list[KubeObject] = []  # those of them that have a value which is known only at apply
        self._unmanaged: list[Unmanaged] = []
        self._elsewhere: dict[ObjectKey, str] = {}
        self._needs_project = False

    def refuse_specs_without_project(self) -> None:
        """Keeps a spec that has no project, and so none of these blocks, from destroying what is in this state.

        This is not for a user's own stack, where it would stop the revocation when the last construct is removed.
        """
        self._needs_project = True

    def add_owner(self, owner: Owner) -> None:
        """Has the stack remove what this owner left in the cluster, even if it declares nothing."""
        self._owners[owner] = None

    def add(self, item: KubeObject, address: str) -> None:
        """Declares the object of the resource at this address, such as `kubernetes_role_v1.shop_reader`."""
        self._objects.append((item, address))
        if has_unknowns(_outline(item)):
            self._unresolved.append(item)

    def metadata_for(self, item: KubeObject) -> dict[str, str]:
        """Returns the metadata that has Terraform replace a role or a binding which the provider can't update."""
        if not (isinstance(item, Binding | Role) and _is_importable(item)):
            return {}
        # To change this attribute is to replace the object. It is always null, but at plan it can be unknown.
        is_stuck = f"contains(local.{self._name('project_stuck')}, {expression(key_text(item.key))})"
        return {"generateName": Unknown(f'${{{is_stuck} ? (timestamp() == "" ? "" : null) : null}}')}

    def add_unmanaged(self, item: Unmanaged) -> None:
        self._unmanaged.append(item)

    def add_elsewhere(self, key: ObjectKey, address: str) -> None:
        """Keeps this stack from destroying an object that has moved to another stack of the spec."""
        self._elsewhere[key] = f"{resource_type_of(key.kind)}.{address}"

    def stand_in_for(
        self, scope: Construct, item: KubeObject, address: str, dependencies: Sequence[ITerraformDependable]
    ) -> TerraformResource:
        """Returns the resource for a namespace or a CRD, which only records it. The step `prepare` writes it."""
        manifest = {DECLARED_OBJECT: as_templates(item.manifest())}
        resource = terraform_data(scope, f"declared_{item.kind.lower()}_{address}", after=dependencies, input=manifest)
        resource.depends_on = [*(resource.depends_on or ()), f"data.external.{self._name('project_prepare')}"]
        return resource

    def to_terraform(self) -> Any:
        identity = f"data.kubernetes_namespace_v1.{self._name('project')}"
        cluster = f"{identity}.metadata[0].uid"
        kube_system: dict[str, Any] = {"metadata": {"name": "kube-system"}}
        if self._alias:
            kube_system["provider"] = f"kubernetes.{self._alias}"
        blocks: dict[str, Any] = {
            "data": {"kubernetes_namespace_v1": {self._name("project"): kube_system}},
            "resource": {"terraform_data": {self._name("project_home"): self._home(cluster)}, **self._blank_comments()},
        }
        if self._needs_project:
            alias = self._name(_ALIAS_OF_HOME)
            blocks["provider"] = {"terraform": [{"alias": alias}]}
            blocks["resource"]["terraform_data"][self._name("project_home")]["provider"] = f"terraform.{alias}"
        if self._owners:
            blocks["data"]["external"] = self._steps()
            blocks |= self._readers_of_the_plan_step()
        return blocks

    def _name(self, name: str) -> str:
        return under_provider(self._alias, name)

    def _home(self, cluster: str) -> dict[str, Any]:
        """Returns the resource that remembers the project and the cluster of this state, and refuses any other."""
        conditions = [
            (
                f"self.input.project == {expression(self.project)}",
                f"This state belongs to the project ${{self.input.project}}, not to {self.project}. "
                "Give each project a backend prefix or a folder of its own.",
            ),
            (
                f"self.input.cluster == {cluster}",
                "This state belongs to another cluster than the one that the provider reached. Check the kubeconfig's "
                "current context. If the cluster was rebuilt, delete the state of every stack, and deploy again.",
            ),
        ]
        return {
            "input": {"project": self.project, "cluster": f"${{{cluster}}}"},
            "lifecycle": {
                "ignore_changes": ["input"],
                "postcondition": [{"condition": f"${{{test}}}", "error_message": text} for test, text in conditions],
            },
        }

    def _blank_comments(self) -> dict[str, Any]:
        """Returns an empty `//` comment for each binding, to overwrite the one that holds its construct path.

        The cdktf and cdktn CLIs search each line of Terraform's output for every resource that has such a path. For
        1,000 bindings that takes over a minute. The last comment in the construct tree wins, so in a stack with
        several constructs, the bindings of the later ones keep their paths. That only costs time.
        """
        comments: dict[str, Any] = {}
        for item, address in self._objects:
            if isinstance(item, Binding):
                resource_type, name = address.split(".")
                comments.setdefault(resource_type, {})[name] = {"//": ""}
        return comments

    def _steps(self) -> dict[str, Any]:
        result, query = f"data.external.{self._name('project')}.result", f"local.{self._name('project_query')}"
        at_apply = f"{{at = timestamp(), resolved = sensitive(jsonencode(local.{self._name('project_unresolved')}))}}"
        # A namespace's labels may be unresolved, but the resources that wait for it can't be waited for in turn.
        early = at_apply.replace("project_unresolved", "project_unresolved_early")
        has_early = any(each.kind in RETAINED_KINDS for each in self._unresolved)
        return {
            self._name("project"): {
                "program": [*_PROGRAM, "plan"],
                "query": f"${{{query}}}",
            },
            self._name("project_prepare"): {
                "count": 1 if has_early else f'${{{result}.writes == "{{}}" ? 0 : 1}}',
                "program": [*_PROGRAM, "prepare"],
                "query": f"${{merge(jsondecode({result}.writes), {query}, {early})}}",
            },
            self._name(FINISH_STEP): {
                "count": f'${{{result}.needs_finishing == "true" ? 1 : 0}}',
                "program": [*_PROGRAM, "finish"],
                "query": f"${{merge(jsondecode({result}.removals), {query}, {at_apply})}}",
                "depends_on": [address for _, address in self._objects],
            },
        }

    def _readers_of_the_plan_step(self) -> dict[str, Any]:
        result = f"data.external.{self._name('project')}.result"
        early = [each for each in self._unresolved if each.kind in RETAINED_KINDS]
        declared, existing = self._name("project_declared"), self._name("project_existing")
        own_keys = {item.key for item, _ in self._objects}
        moved_away = [address for key, address in self._elsewhere.items() if key not in own_keys]
        no_warning = {"condition": f'${{{result}.warnings == ""}}', "error_message": f"${{{result}.warnings}}"}
        blocks = {
            "terraform": requiring_external(),
            "locals": {
                declared: template(json.dumps(self._declared(), ensure_ascii=False, separators=(",", ":"))),
                self._name("project_provider"): kubeconfig_settings(self._stack, self._provider),
                # `sensitive` only keeps the plan short. The query is compressed because it is part of the state, which
                # Terraform writes whole after each resource.
                self._name("project_query"): {
                    "declared": f"${{sensitive(base64gzip(local.{declared}))}}",
                    # The program checks this too, since to Terraform a failed condition is only a warning at destroy.
                    "home": f"${{jsonencode(terraform_data.{self._name('project_home')}.input)}}",
                    "provider": f"${{jsonencode(local.{self._name('project_provider')})}}",
                },
                self._name("project_unresolved"): _manifests(self._unresolved),
                self._name("project_unresolved_early"): _manifests(early),
                existing: f"${{jsondecode({result}.existing)}}",
                self._name("project_stuck"): f"${{jsondecode({result}.stuck)}}",
            },
            "import": [_import(item, address, existing) for item, address in self._objects if _is_importable(item)],
            "removed": [{"from": address, "lifecycle": {"destroy": False}} for address in moved_away],
            "check": {self._name("project"): {"assert": [no_warning]}},
        }
        return {name: block for name, block in blocks.items() if block}

    def _declared(self) -> dict[str, Any]:
        """Returns what `kubegrant.live.program` reads. None stands for a part of a key that is unresolved."""
        items = [item for item, _ in self._objects]
        unresolved = dict.fromkeys(each.key for each in self._unresolved)
        return {
            "applied": [each.manifest() for each in items if _is_restorable(each)],
            "owners": [*self._owners],
            "objects": [_outline(each) for each in items if each.key not in unresolved],
            "unresolved": [[None if isinstance(part, Unknown) else part for part in key] for key in unresolved],
            "unmanaged": [[each.kind, each.name, each.delete] for each in self._unmanaged],
            "elsewhere": [*self._elsewhere],
        }


def _outline(item: KubeObject) -> dict[str, Any]:
    """Returns as much of the object's manifest as the program needs."""
    manifest = item.manifest()
    if item.kind in RETAINED_KINDS:
        return manifest
    manifest["metadata"]["annotations"] = {OWNER: item.annotations[OWNER]}
    if isinstance(item, Binding | Role):
        return manifest
    return {key: manifest[key] for key in ("apiVersion", "kind", "metadata")}


def _manifests(items: Iterable[KubeObject]) -> list[Any]:
    return [as_templates(_outline(each)) for each in items]


def _is_restorable(item: KubeObject) -> bool:
    """Returns whether the step `finish` is to put back what was changed by hand, which the provider would not see."""
    return isinstance(item, Published) and item.kind not in IMMUTABLE_KINDS and not has_unknowns(item.manifest())


def _is_importable(item: KubeObject) -> bool:
    """Returns whether it needs an import block here. An import must be known at plan, and Adopted has its own."""
    return item.kind not in RETAINED_KINDS and not isinstance(item, Adopted) and not item.key.is_unknown


def _import(item: KubeObject, address: str, existing: str) -> dict[str, str]:
    if isinstance(item, Resource) and is_manifest(item):
        namespace = f"namespace={item.namespace}," if item.namespace else ""
        identifier = f"apiVersion={item.api_version},kind={item.kind},{namespace}name={item.name}"
    else:
        identifier = f"{item.namespace}/{item.name}" if item.namespace else item.name
    is_there = f"can(local.{existing}[{expression(key_text(item.key))}])"
    return {"for_each": f'${{toset({is_there} ? ["live"] : [])}}', "to": address, "id": template(identifier)}
