"""The Terraform blocks through which a stack runs its steps for the local users of one Argo CD."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from constructs import Construct

from kubegrant.expand.addresses import address_of, under_provider
from kubegrant.expand.argocd.users import (
    CONFIG,
    OWNER_LABEL,
    RBAC_CONFIG,
    SECRET,
    SIGNING_KEY,
    ArgoCdUser,
    InstanceUsers,
    secret_labels,
)
from kubegrant.terraform.blocks import Fragment, reference, terraform_data
from kubegrant.terraform.connection import kubeconfig_settings, provider_settings
from kubegrant.terraform.framework import (
    DataKubernetesConfigMapV1,
    DataKubernetesResources,
    DataKubernetesSecretV1,
    DefaultTokenResolver,
    ITerraformDependable,
    StringConcat,
    TerraformDataSource,
    TerraformLocal,
    TerraformProvider,
    TerraformStack,
    Tokenization,
)
from kubegrant.terraform.steps import REQUIRED_PROVIDERS
from kubegrant.unknowns import Unknown, expression, from_template, template

PYTHON_MODULE = (template(sys.executable), "-P", "-m")
_PROGRAM = (*PYTHON_MODULE, "kubegrant.live.argocd_users.program")


class Signer:
    """The data source that decides at plan which tokens to keep and sign, and the expressions that refer to it.

    One run decides for all users of an instance, because a process for each user would be slow.
    """

    def __init__(
        self,
        scope: Construct,
        instance: InstanceUsers,
        provider: TerraformProvider | None,
        depends_on: Sequence[ITerraformDependable],
    ) -> None:
        self._scope, self._instance, self._provider = scope, instance, provider
        self._reading: dict[str, Any] = {"provider": provider, "depends_on": [*depends_on] or None}
        # Terraform puts off a data source until apply if it depends on a changing resource or an unresolved value.
        self._may_wait = bool(depends_on) or any(isinstance(user.settings.rotation, Unknown) for user in instance.users)
        self.address = self._address("argocd", instance.owner)
        self._rbac = f"data.kubernetes_config_map_v1.{self.address}"
        self._identity = {
            "namespace": expression(instance.namespace),
            "owner": expression(instance.owner),
            "state": self._first_location(),
            "uid": f'try(coalesce({self._rbac}.metadata[0].uid), "")',
        }
        self._read(DataKubernetesConfigMapV1, self.address, metadata=self.metadata(RBAC_CONFIG), **self._reading)
        self._local(f"provider_{self.address}", connection_of(scope, provider, instance.read_through_provider))
        self._connection = f"${{jsonencode(local.provider_{self.address})}}"

        query = {key: f"${{{value}}}" for key, value in self._identity.items()}
        query["adopts"] = json.dumps(instance.adopts)
        query |= {each.keys.settings: template(each.settings.to_json()) for each in instance.users}
        # An unresolved policy would put the signer off until apply. Left out, it counts as changed.
        known = [each for each in instance.users if not isinstance(each.policy, Unknown)]
        query |= {each.keys.policy: template(each.policy) for each in known}
        query |= (
            {"live": self._through_provider()} if instance.read_through_provider else {"provider": self._connection}
        )
        signer = self._read(TerraformDataSource, self.address, terraform_resource_type="external")
        signer.add_override("program", [*_PROGRAM, "plan"])
        # The query is set as a whole, because add_override splits a path at its dots, and these keys have some.
        signer.add_override("query", query)
        self._local(self.address, f"${{data.external.{self.address}.result}}")
        Fragment(scope, f"external-{self.address}", {"terraform": REQUIRED_PROVIDERS})

    def result(self, key: str) -> str:
        """Returns the expression for one key of the result of `kubegrant.live.argocd_users.planning.plan_users`."""
        return f'local.{self.address}["{key}"]'

    def request(self, **values: str) -> str:
        """Returns the template of a provisioner's request. `values` are Terraform expressions."""
        return f"${{jsonencode({_object(self._identity | values)})}}"

    def provisioner(self, step: str, **values: str) -> dict[str, Any]:
        """Returns a provisioner that runs one step of the program when its resource is created."""
        return {"local-exec": _run(step, self._connection, self.request(**values), {})}

    def metadata(self, name: str) -> dict[str, Any]:
        return {"name": name, "namespace": template(self._instance.namespace)}

    def has_our_secret(self, user: ArgoCdUser) -> str:
        """Returns an expression for whether the user's Secret exists and is ours.

        An `import` block needs the value at plan, so where the signer may run only at apply, the provider reads it.
        """
        if not self._may_wait:
            return f'{self.result(f"{user.name}.has_secret")} == "true"'
        label = f'try({self._live_secret(user)}.metadata[0].labels["{OWNER_LABEL}"], "")'
        return f'{label} == "{secret_labels(self._instance.owner)[OWNER_LABEL]}"'

    def _live_secret(self, user: ArgoCdUser) -> str:
        """Returns the expression for a data source that reads the user's Secret, and depends on no resource."""
        address, name = self._address("argocd", user.name), user.keys.secret
        if not self._scope.node.try_find_child(f"{DataKubernetesSecretV1.__name__}-{address}"):
            self._read(DataKubernetesSecretV1, address, metadata=self.metadata(name), provider=self._provider)
        return f"data.kubernetes_secret_v1.{address}"

    def _first_location(self) -> str:
        """Returns the expression for where this Terraform state was kept when it first held these users."""
        address = f"home_{self.address}"
        finder = self._read(TerraformDataSource, address, terraform_resource_type="external")
        finder.add_override("program", [*PYTHON_MODULE, "kubegrant.live.argocd_users.state_location"])
        location = f"${{data.external.{address}.result.location}}"
        home = terraform_data(self._scope, address, input=location, lifecycle={"ignore_changes": ["input"]})
        # A data source that names a new resource directly is not read until apply.
        self._local(address, f"${{{reference(home)}.input}}")
        return f"local.{address}"

    def _through_provider(self) -> str:
        """Returns a template of the arguments of `LiveArgoCd.of` as JSON, for which the provider reads the cluster."""
        address = self._address("argocd-secret", self._instance.owner)
        self._read(
            DataKubernetesSecretV1,
            address,
            metadata=self.metadata(SECRET),
            binary_data={SIGNING_KEY: ""},
            **self._reading,
        )
        # Unlike the typed data source, this one shows who owns the object.
        self._read(
            DataKubernetesResources,
            self.address,
            api_version="v1",
            kind="ConfigMap",
            namespace=template(self._instance.namespace),
            field_selector=f"metadata.name={CONFIG}",
            **self._reading,
        )
        secret = f"data.kubernetes_secret_v1.{address}"
        own = {each.name: self._live_secret(each) for each in self._instance.users}
        live = {
            "config": f"try(data.kubernetes_resources.{self.address}.objects[0], null)",
            "policies": _if_found(self._rbac, f"merge({self._rbac}.data, {{}})"),
            "credentials": _if_found(secret, f"merge({secret}.data, {{}})"),
            "signing_key": f'try({secret}.binary_data["{SIGNING_KEY}"], "")',
            "secrets": _object(
                {
                    user: _if_found(each, _object({"labels": f"{each}.metadata[0].labels", "data": f"{each}.data"}))
                    for user, each in own.items()
                }
            ),
        }
        return f"${{sensitive(jsonencode({_object(live)}))}}"

    def _address(self, part: str, name: str) -> str:
        return user_address(self._provider, part, self._instance.namespace, name)

    def _read(self, source: type[TerraformDataSource], address: str, **arguments: Any) -> TerraformDataSource:
        made = source(self._scope, f"{source.__name__}-{address}", **arguments)
        made.override_logical_id(address)
        return made

    def _local(self, address: str, value: Any) -> None:
        TerraformLocal(self._scope, f"local-{address}", value).override_logical_id(address)


def user_address(provider: TerraformProvider | None, part: str, namespace: str, name: str) -> str:
    return under_provider(provider.alias if provider else None, address_of(part, namespace, name))


def connection_of(scope: Construct, provider: TerraformProvider | None, with_credentials: bool) -> dict[str, Any]:
    """Returns the provider's settings: all of them, or without credentials only those that name a kubeconfig."""
    stack = TerraformStack.of(scope)
    return provider_settings(stack, provider) if with_credentials else kubeconfig_settings(stack, provider)


def literal_connection(scope: Construct, settings: Mapping[str, Any]) -> str | None:
    """Returns the provider's settings as a template of JSON, or None if any of them is an unresolved value.

    This is for destroy-time provisioners, which Terraform does not allow to refer to variables or other resources.
    """
    unknown: list[str] = []

    def literal(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: literal(item) for key, item in value.items()}
        if isinstance(value, list):
            return [literal(item) for item in value]
        if isinstance(value, str):
            value = from_template(value)
        if isinstance(value, Unknown):
            unknown.append(value)
        return value

    resolver = DefaultTokenResolver(StringConcat())
    text = json.dumps(literal(Tokenization.resolve(settings, scope=scope, resolver=resolver, preparing=True)))
    return None if unknown else template(text)


def revoking_provisioner(step: str, connection: str, declared: Sequence[str] = ()) -> dict[str, Any]:
    """Returns a destroy-time provisioner that revokes all users but those `declared`.

    The `input` of its resource must be a signer's request.
    """
    variables = {"KUBEGRANT_DECLARED": " ".join(declared)}
    return {"local-exec": _run(step, connection, "${self.input}", variables) | {"when": "destroy"}}


def _run(step: str, connection: str, request: str, variables: Mapping[str, str]) -> dict[str, Any]:
    environment = {"KUBEGRANT_PROVIDER": connection, "KUBEGRANT_USERS": request, **variables}
    return {"interpreter": [*_PROGRAM], "command": step, "environment": environment}


def _object(expressions: Mapping[str, str]) -> str:
    """Returns the Terraform expression for an object whose values are the given expressions."""
    return "{" + ", ".join(f'"{key}" = {value}' for key, value in expressions.items()) + "}"


def _if_found(source: str, value: str) -> str:
    """Returns an expression for `value`, or for null if the data source found no object, and so has no uid."""
    return f'(try(coalesce({source}.metadata[0].uid), "") == "" ? null : {value})'
