"""The objects of the section `manifests`: quotas, network policies and whatever else is in a namespace."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from kubegrant.base.parsing.reuse import reused
from kubegrant.base.parsing.tree import Entries, is_null, snake_case
from kubegrant.base.problems import Diagnostics, InvalidValue, Problem, SpecError, quoted
from kubegrant.base.unknowns import has_unknowns
from kubegrant.expand.claims import all_claimed
from kubegrant.expand.operators.published import Manifest
from kubegrant.expand.operators.release_file import built_in_scopes, object_to_apply
from kubegrant.expand.operators.rollouts import MANAGER_KIND
from kubegrant.expand.teams.bounds import namespaces_by_team
from kubegrant.kube.markers import OURS, TEAM
from kubegrant.kube.names import CRD_KIND, guards_namespace
from kubegrant.kube.objects import Resource, nested
from kubegrant.kube.quantities import amount_of
from kubegrant.spec.document import Spec
from kubegrant.spec.fields import refuse_terraform_objects
from kubegrant.spec.manifests import ManifestMetadata, ManifestOptions
from kubegrant.spec.merging import entries_of, triples, with_value

_AMOUNTS_OF_A_LIMIT = ("default", "defaultRequest", "max", "maxLimitRequestRatio", "min")
_FOR_BINDINGS = "grant the role under `rbac_roles`, or take the binding over under `adopted`"
_REFUSED_KINDS = {
    "ArgoCD": "declare it under `argocd`, with `mode: operator`",
    "ClusterRole": "declare it under `cluster_roles`",
    "ClusterRoleBinding": _FOR_BINDINGS,
    CRD_KIND: "list it under `crds`",
    "Namespace": "declare it under `namespaces`",
    "Role": "declare it under `roles`",
    "RoleBinding": _FOR_BINDINGS,
    MANAGER_KIND: "declare it under an operator's `rollouts.managers`",
    "Secret": "its data would be in git and in plans, so list an ExternalSecret or a SealedSecret in its place",
    "ServiceAccount": "declare it under `service_accounts`",
}


def expand_manifests(spec: Spec, diagnostics: Diagnostics) -> list[Manifest]:
    """Returns the objects. What a template puts into the team's own namespaces gets the team's label."""
    teams_namespaces = namespaces_by_team(spec.namespaces) if spec.manifests else {}
    found = []
    for entry in spec.manifests:
        assert isinstance(entry, Entries)
        try:
            options, item = reused(partial(_manifest_of, entry), Manifest, entry)
        except SpecError as error:
            diagnostics.extend(error.problems)
        except InvalidValue as error:
            diagnostics.add(error.at(entry.place))
        else:
            [item] = all_claimed(options, [item], diagnostics)
            team = entry.place.team
            is_teams = bool(team) and item.namespace in teams_namespaces.get(team, ())
            found.append(replace(item, labels={**item.labels, TEAM: team}) if is_teams else item)
    return found


def _manifest_of(entry: Entries) -> tuple[ManifestOptions, Manifest]:
    """Returns the entry's options and its object, or raises InvalidValue or SpecError."""
    if problems := [*_shape_problems(entry)]:
        raise SpecError(problems)
    metadata = ManifestMetadata.from_source(entry["metadata"].only(*ManifestMetadata.model_fields))
    options = ManifestOptions.from_source(entry.only("adopt"))

    document = entries_of(entry.place, (triple for triple in triples(entry) if triple[0] != "adopt"))
    with_names = with_value(entry["metadata"], "namespace", metadata.namespace, entry.place)
    document = with_value(document, "metadata", with_names, entry.place)
    refuse_terraform_objects(document)
    item = object_to_apply(document, built_in_scopes(), "")
    assert isinstance(item, Resource)
    if guards_namespace(item.kind) and has_unknowns(item.manifest()):
        message = f"a {item.kind} is written before any access is granted, when Terraform has resolved no value yet"
        raise InvalidValue(message, "pass literal text")
    for name, value in _quantities_in(item):
        if amount_of(str(value).strip()) is None:
            message = f"{quoted(str(value))}, for {quoted(name)}, is not a quantity"
            raise InvalidValue(message, "write a number with or without a unit, such as 20, 500m or 4Gi")
    return options, Manifest.of(replace(item, labels={**OURS, **item.labels}))


def _quantities_in(item: Resource) -> Iterator[tuple[str, object]]:
    """Yields the amounts of a quota or a limit range, by resource. One that the API server refuses stops all grants."""
    spec, parts = item.body.get("spec"), []
    if item.key.qualified_kind == "ResourceQuota":
        parts = [nested(spec, "hard")]
    elif item.key.qualified_kind == "LimitRange" and isinstance(limits := nested(spec, "limits"), list):
        parts = [nested(limit, key) for limit in limits for key in _AMOUNTS_OF_A_LIMIT]
    for amounts in parts:
        if isinstance(amounts, Mapping):
            yield from ((name, value) for name, value in amounts.items() if value is not None)


def _shape_problems(entry: Entries) -> Iterator[Problem]:
    api_version, kind, metadata = (entry.get(key) for key in ("apiVersion", "kind", "metadata"))
    if not (_is_literal(api_version) and _is_literal(kind) and isinstance(metadata, Mapping)):
        yield Problem(entry.place, "this is not a Kubernetes object", "give it an apiVersion, a kind and metadata")
    elif kind in _REFUSED_KINDS:
        yield Problem(entry.place, f"`manifests` can't hold a {kind}", _REFUSED_KINDS[kind])
    elif built_in_scopes().get((str(api_version).rpartition("/")[0], str(kind))) is False:
        message = f"a {kind} is in no namespace, and `manifests` holds only objects that are in one"
        yield Problem(entry.place, message, "install it with an operator's `release`")
    elif is_null(metadata.get("namespace")):
        yield Problem(entry.place, f"this {kind} names no namespace", "give it `metadata.namespace`")
    # A section that has slipped in here would be missing from the spec, and all that it grants would be revoked.
    for key, value, at in triples(entry):
        if snake_case(key) in Spec.model_fields and isinstance(value, list | Mapping):
            yield Problem(at, f"{quoted(key)} is a section of the spec, not a field of a {kind}", "indent it less")


def _is_literal(value: Any) -> bool:
    return isinstance(value, str) and not is_null(value) and bool(value) and not has_unknowns(value)
