"""The keys that an operator's pod and an expiry job's have in common."""

from typing import Annotated, Literal

from pydantic import Field

from kubegrant.spec.base import Model
from kubegrant.spec.fields import Count, ExactName, Text, checked, matching, one_of

Quantity = Annotated[
    str, checked(matching(r"\d+(\.\d+)?([mkMGT]|[KMGT]i)?", "quantity", "write one such as 100m, 1 or 256Mi"))
]


class Requests(Model):
    """What the container asks for."""

    cpu: Quantity = Field(default="10m", description="CPU, such as 100m.")
    memory: Quantity = Field(default="64Mi", description="Memory, such as 128Mi.")


class Limits(Model):
    """What the container may use."""

    cpu: Quantity | None = Field(default=None, description="CPU, such as 500m. By default there is no limit.")
    memory: Quantity = Field(default="256Mi", description="Memory, such as 512Mi.")


class Resources(Model):
    """The container's requests and limits."""

    requests: Requests = Field(default_factory=Requests, description="What the container asks for.")
    limits: Limits = Field(default_factory=Limits, description="The most that it may use.")


class Toleration(Model):
    """A Kubernetes toleration."""

    key: ExactName | None = Field(default=None, description="The taint's key.")
    operator: Annotated[Literal["Equal", "Exists"], one_of("Equal", "Exists")] = Field(
        default="Equal", description="Equal compares the value, and Exists accepts any."
    )
    value: Text | None = Field(default=None, description="The taint's value, for Equal.")
    effect: (
        Annotated[
            Literal["NoSchedule", "PreferNoSchedule", "NoExecute"],
            one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
        ]
        | None
    ) = Field(default=None, description="The taint's effect. By default, any.")
    toleration_seconds: Count | None = Field(
        default=None, description="How long the pod may stay after a NoExecute taint appears."
    )
