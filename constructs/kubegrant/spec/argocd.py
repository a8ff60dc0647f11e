"""Argo CD instances."""

from typing import Annotated, Literal

from pydantic import Field

from kubegrant.spec.base import Model
from kubegrant.spec.fields import KNOWN, DnsLabel, DnsSubdomain, Many, Map, NamespaceName, RbacName, one_of
from kubegrant.spec.roles import Rule

LabelStyle = Literal["gitops", "argocd"]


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
    cluster_roles: ArgoCdRoles | None = None
