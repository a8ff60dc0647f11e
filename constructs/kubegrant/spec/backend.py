"""Where Terraform keeps its state. Only settings that are no credentials have a key."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field

from kubegrant.spec.base import Model
from kubegrant.spec.fields import ExactName, FilePath, NamespaceName, checked, matching

Setting = Annotated[str, checked(matching(r"[\w.:/@+=-]+", "setting", "use letters, digits and . : / @ + = - _"))]
Prefix = Annotated[
    str, checked(matching(r"[a-z]([a-z0-9-]{0,22}[a-z0-9])?", "prefix", "use at most 24 of a-z, 0-9, -"))
]

_CREDENTIALS = (
    *("access_key", "secret_key", "token", "sse_customer_key", "credentials", "access_token", "encryption_key"),
    *("sas_token", "client_secret", "client_key", "client_certificate_password", "oidc_token", "password"),
)


class _Remote(Model):
    refused: ClassVar[Mapping[str, str]] = dict.fromkeys(
        _CREDENTIALS, "no credential belongs in the file: Terraform reads it from the environment"
    ) | dict.fromkeys(("key", "secret_suffix", "workspaces"), "each stack gets its own, from `prefix`")

    prefix: Prefix = Field(default="kubegrant", description="Keeps this project's state apart from others'.")


class Local(Model):
    """Files on this machine."""

    folder: FilePath


class Kubernetes(_Remote):
    """A Secret for each stack, locked by a Lease."""

    namespace: NamespaceName
    context: ExactName | None = Field(default=None, description="By default, the cluster that is deployed to.")


class S3(_Remote):
    """Amazon S3, encrypted and locked."""

    bucket: Setting
    region: Setting
    kms_key_id: Setting | None = None
    profile: Setting | None = None


class Gcs(_Remote):
    """Google Cloud Storage."""

    bucket: Setting
    kms_encryption_key: Setting | None = None
    impersonate_service_account: Setting | None = None


class Azurerm(_Remote):
    """Azure Blob Storage."""

    storage_account_name: Setting
    container_name: Setting
    resource_group_name: Setting | None = None


class Hcp(_Remote):
    """HCP Terraform, or Terraform Enterprise."""

    organization: Setting
    project: Setting | None = None
    hostname: Setting | None = None


class Backend(Model):
    """One of Terraform's backends."""

    local: Local | None = None
    kubernetes: Kubernetes | None = None
    s3: S3 | None = None
    gcs: Gcs | None = None
    azurerm: Azurerm | None = None
    hcp: Hcp | None = None
