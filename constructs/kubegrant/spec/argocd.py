"""Argo CD instances."""

from typing import Annotated, Literal

from pydantic import Field

from kubegrant.spec.base import Model
from kubegrant.spec.fields import (
    KNOWN,
    DnsLabel,
    DnsSubdomain,
    ExactName,
    Flag,
    Many,
    Map,
    NamespaceName,
    PassedThrough,
    RbacName,
    one_of,
)
from kubegrant.spec.local_users import LocalUser
from kubegrant.spec.roles import Rule

LabelStyle = Literal["gitops", "argocd"]
Mode = Literal["direct", "operator"]


class ComponentAccounts(Model):
    """The ServiceAccounts of an instance, where they are not named INSTANCE-argocd-COMPONENT."""

    application_controller: DnsSubdomain | None = None
    applicationset_controller: DnsSubdomain | None = None
    server: DnsSubdomain | None = None


class ArgoCdRoles(Model):
    """The ClusterRoles of an instance."""

    label_style: Annotated[LabelStyle, one_of("gitops", "argocd")] = "gitops"
    extensions: Map[Annotated[RbacName, KNOWN], Many[Rule]] = Field(
        default={}, description="ClusterRole name -> rules that the application controller gets."
    )
    service_accounts: ComponentAccounts = Field(default_factory=ComponentAccounts)


class ArgoCd(Model):
    """An Argo CD instance."""

    name: DnsLabel
    namespace: NamespaceName
    mode: Annotated[Mode, one_of("direct", "operator")] = "direct"
    cluster_roles: ArgoCdRoles | None = None
    local_users: Many[LocalUser] | None = None
    owner: Annotated[ExactName, KNOWN] | None = Field(
        default=None, description="Tells this project's accounts from those of others in the same Argo CD."
    )
    read_through_provider: Flag = Field(
        default=False, description="For a provider with no kubeconfig. It puts Argo CD's signing key into state."
    )
    spec: PassedThrough = Field(default={}, description="In `mode: operator`, the rest of the ArgoCD resource's spec.")

    @property
    def label_style(self) -> LabelStyle:
        return "argocd" if self.mode == "operator" or not self.cluster_roles else self.cluster_roles.label_style
