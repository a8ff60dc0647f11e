"""The Terraform resources of Argo CD's local users, and the order in which they are written and removed."""

from collections.abc import Sequence
from typing import Any

from kubegrant.expand.addresses import under_provider
from kubegrant.expand.argocd.user_config import config_of
from kubegrant.expand.argocd.users import (
    CONFIG,
    EXPIRY,
    RBAC_CONFIG,
    ROTATION,
    SECRET,
    TOKEN,
    ArgoCdUser,
    InstanceUsers,
    secret_labels,
)
from kubegrant.rbac.markers import EXPIRES
from kubegrant.rbac.objects import Resource
from kubegrant.spec.local_users import GLOB, POLICY_FIELD
from kubegrant.terraform.argocd.signer import (
    Signer,
    connection_of,
    literal_connection,
    revoking_provisioner,
    user_address,
)
from kubegrant.terraform.base import KubeConstruct
from kubegrant.terraform.blocks import Fragment, add_precondition, reference, terraform_data
from kubegrant.terraform.framework import (
    ConfigMapV1Data,
    SecretV1,
    SecretV1Data,
    TerraformOutput,
    TerraformResource,
    Token,
)
from kubegrant.terraform.stack_registry import StackEntry
from kubegrant.terraform.translation import as_templates
from kubegrant.unknowns import Unknown, expression, template


def check_unresolved_policy(resource: TerraformResource, user: ArgoCdUser) -> None:
    """Adds preconditions that check the policy's unresolved values, so that none can add a field or a line to it.

    Literal values have already been checked at synth. cdktf calls an unresolved value a Token.
    """
    for pattern, fields, fault in (
        (POLICY_FIELD, user.unresolved_fields, "is empty, or has a space, comma, quote or line break"),
        (GLOB, user.unresolved_globs, "is a broken pattern"),
    ):
        for field in dict.fromkeys(fields):
            condition = f"can(regex({expression(f'^{pattern}$')}, {expression(field)}))"
            add_precondition(resource, condition, f"A token in the policy of {user.name} {fault}.")


class LocalUserWriter(KubeConstruct):
    """The base of the constructs that write local users into Argo CD's own ConfigMaps and Secret."""

    def _write_users(self, instances: Sequence[InstanceUsers], address: str) -> list[Signer]:
        """Adds the resources of every instance's users, and returns the signer of each instance.

        `address` is the Terraform address of the step that revokes an instance's users when the instance is dropped.
        """
        settings = connection_of(self, self._provider, any(instance.read_through_provider for instance in instances))
        connection = literal_connection(self, settings)
        signers = [Signer(self, instance, self._provider, self._depends_on) for instance in instances]
        sweeps = [self._write_instance(*each, connection) for each in zip(instances, signers, strict=True)]
        if connection is not None:
            self._revoke_when_dropped(signers, sweeps, connection, under_provider(self._alias, address))
        return signers

    def _write_instance(self, instance: InstanceUsers, signer: Signer, connection: str | None) -> TerraformResource:
        """Adds the resources of one instance's users, and returns the sweep: the step that revokes dropped users.

        Terraform replaces the sweep whenever users are dropped. The old sweep depends on the users' resources, so it
        is destroyed first, and revokes while the owner markers still exist. That way a killed apply can't leave keys
        that no later run would find. The new sweep revokes what the old one could not, as when state was lost.
        """
        written = [self._write_user(user, instance, signer) for user in instance.users]
        self._output(instance, signer)
        after = signer.provisioner("sweep", dropped=signer.result("dropped"), sweep=signer.result("sweep"))
        declared = [each.name for each in instance.users]
        before = [revoking_provisioner("revoke", connection, declared)] if connection else []
        return self._step(
            f"sweep_{signer.address}",
            signer.result("sweep"),
            provisioner=[*before, after],
            input=signer.request(),
            depends_on=[*map(reference, written)],
        )

    def _write_user(self, user: ArgoCdUser, instance: InstanceUsers, signer: Signer) -> TerraformResource:
        """Adds the resources of one user, and returns the one that writes its policy.

        The list of tokens and the cutoff are written first. If the user were enabled before that, its revoked tokens
        and sessions would work again.
        """
        keys = user.keys
        claim = Resource(
            api_version="", type="Argo CD user", name=user.name, namespace=instance.namespace, place=user.place
        )
        self._is_new(claim)
        self._registry[claim.key] = StackEntry(claim, None)

        def planned(key: str) -> str:
            return signer.result(f"{user.name}.{key}")

        def patch(kind: Any, part: str, name: str, data: dict[str, str], after: list[Any]) -> TerraformResource:
            return self._resource(
                kind,
                user_address(self._provider, part, instance.namespace, user.name),
                metadata=signer.metadata(name),
                data=data,
                field_manager=keys.field_manager,
                force=True,
                depends_on=after,
            )

        request = {"user": expression(user.name), "dropped": signer.result("dropped"), "sweep": signer.result("sweep")}
        request |= {key: planned(key) for key in ("seen", "apply_by", "refusal")}
        check = self._step(
            user_address(self._provider, "argocd-check", instance.namespace, user.name),
            planned("revision"),
            provisioner=[signer.provisioner("check", **request)],
        )
        check_unresolved_policy(check, user)
        credentials = {keys.tokens: f"${{{planned('listed')}}}", keys.password_time: f"${{{planned('cutoff')}}}"}
        listed = patch(SecretV1Data, "argocd", SECRET, credentials, [check])
        config = as_templates(config_of(user)) | {keys.owner: f"${{{planned('marker')}}}"}
        marked = patch(ConfigMapV1Data, "argocd", CONFIG, config, [listed])
        # The policy is written even when it is empty, which undoes any edit that was made by hand.
        policy = patch(ConfigMapV1Data, "argocd-policy", RBAC_CONFIG, {keys.policy: template(user.policy)}, [marked])
        if user.settings.has_token:
            self._write_secret(user, instance, signer, policy)
        return policy

    def _write_secret(
        self, user: ArgoCdUser, instance: InstanceUsers, signer: Signer, after: TerraformResource
    ) -> None:
        """Adds the Secret that holds the user's token."""
        token, expires, expiry = (signer.result(f"{user.name}.{key}") for key in ("token", "expires", "expiry"))
        labels, name, rotation = secret_labels(instance.owner), user.keys.secret, user.settings.rotation
        secret = self._resource(
            SecretV1,
            user_address(self._provider, "argocd", instance.namespace, user.name),
            metadata=signer.metadata(name) | {"labels": labels, "annotations": {EXPIRES: f"${{{expiry}}}"}},
            data={TOKEN: f"${{sensitive({token})}}", EXPIRY: f"${{{expires}}}"}
            | ({ROTATION: template(rotation)} if rotation else {}),
            depends_on=[after],
        )
        if isinstance(instance.namespace, Unknown):  # an import must be known at plan
            return
        # An apply may have been killed after it made the Secret, but before it recorded that in state.
        adoption = {
            "for_each": f'${{{signer.has_our_secret(user)} ? toset(["ours"]) : toset([])}}',
            "to": reference(secret),
            "id": f"{instance.namespace}/{name}",
        }
        Fragment(self, f"import-{secret.friendly_unique_id}", {"import": [adoption]})

    def _output(self, instance: InstanceUsers, signer: Signer) -> None:
        """Adds the output that names each user's Secret, and says when its token expires."""
        value = {
            each.name: {"secret": each.keys.secret, "expires": f"${{{signer.result(f'{each.name}.expiry')}}}"}
            for each in instance.users
            if each.settings.has_token
        }
        description = "The Secret that holds each Argo CD user's token, and when the token expires."
        # For a plain map, cdktf calls `util.isArray`. Node 22 warns of that, which cdktf shows as an error.
        output = TerraformOutput(self, f"output-{signer.address}", value=Token.as_any(value), description=description)
        output.override_logical_id(signer.address)

    def _revoke_when_dropped(
        self, signers: Sequence[Signer], sweeps: Sequence[TerraformResource], connection: str, address: str
    ) -> None:
        """Adds the step that revokes all of an instance's users when the instance is dropped.

        Terraform runs a destroy-time provisioner only while some block still declares it. So when no instance is left,
        a `removed` block does.
        """
        run = [revoking_provisioner("drop", connection)]
        if not signers:
            block = {"from": f"terraform_data.{address}", "lifecycle": {"destroy": True}, "provisioner": run}
            Fragment(self, address, {"removed": [block]})
            return
        terraform_data(
            self,
            address,
            for_each={signer.address: signer.request() for signer in signers},
            input="${each.value}",
            provisioner=run,
            depends_on=[*map(reference, sweeps)],  # so it is destroyed first, while the markers are there
        )

    def _step(self, address: str, trigger: str, **attributes: Any) -> TerraformResource:
        """Returns a new resource that runs its provisioners whenever the expression `trigger` changes."""
        step = terraform_data(self, address, triggers_replace=f"${{{trigger}}}", **attributes)
        self._resources.append(step)
        return step

    def _resource(self, kind: Any, address: str, **arguments: Any) -> TerraformResource:
        resource: TerraformResource = kind(self, f"{kind.__name__}-{address}", provider=self._provider, **arguments)
        resource.override_logical_id(address)
        self._resources.append(resource)
        return resource
