"""Tells what kind of source a path is, and reads it."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kubegrant.analysis.policy import Policy, Source, combine, key
from kubegrant.expand.loading import LoadedSpec, load
from kubegrant.expand.outputs import Release, Remark, Remarks
from kubegrant.problems import Notice, Place, Problem, SpecError
from kubegrant.sources.built_in import built_in
from kubegrant.sources.large_yaml import read_plain_yaml
from kubegrant.sources.manifests import UNNAMED_NAMESPACE, Located, from_manifests
from kubegrant.sources.plans import from_terraform_json, is_terraform_json
from kubegrant.sources.synthesized import STACK_FILE, from_configurations, is_configuration, of_one_cluster
from kubegrant.spec.files import SUFFIXES, read_text
from kubegrant.spec.json_reader import read_json
from kubegrant.spec.yaml_reader import read_yaml

STDIN = "-"
MAX_BYTES = 500_000_000
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")


def policy_of(sources: Iterable[Source]) -> Policy:
    """The sources, laid over Kubernetes' own roles and bindings."""
    return combine(built_in(), sources)


def from_spec(spec: LoadedSpec, name: str = "") -> Source:
    deleted = (each for each in spec.blueprint.parts() if isinstance(each, Release) and each.delete)
    return Source(
        name=name or spec.spec.at().file or "the spec",
        kind="spec",
        objects=tuple(spec.blueprint.objects()),
        removed=frozenset(key(each.kind, "", each.name) for each in deleted),
        spec=spec,
    )


def read_source(
    given: str | os.PathLike[str], *, default_namespace: str | None = None, cluster: str | None = None
) -> Source:
    """A spec, cdktf.out or one of its stacks, a plan, state, or manifests: a file, a folder, or `-` for stdin.

    `cluster` chooses among those of a spec or of cdktf.out.
    """
    name, path = os.fspath(given), Path(given)
    namespace = default_namespace or UNNAMED_NAMESPACE
    if name != STDIN and path.is_dir():
        return _folder(path, namespace, cluster)
    if path.suffix.lower() == ".tfvars":
        return from_spec(load(path, cluster=cluster))
    name, text = ("stdin", _stdin()) if name == STDIN else (name, _text(path))
    has_format = path.suffix.lower() in SUFFIXES
    if has_format and _is_plainly_a_spec(text):
        return from_spec(load(path, cluster=cluster))
    documents = _documents(text, name)
    if not documents:
        raise _refusal(name, "there is nothing in it", "check the command that wrote it")
    if len(documents) == 1 and isinstance(only := documents[0], dict):
        if _is_spec(only):
            return from_spec(load(path if has_format else only, cluster=cluster), name)
        return from_data(only, name, default_namespace=default_namespace)
    return from_manifests(name, ((each, Place(name)) for each in documents), namespace)


def from_data(document: dict[str, Any], name: str, *, default_namespace: str | None = None) -> Source:
    """One parsed document of any kind."""
    if is_terraform_json(document):
        return from_terraform_json(name, document)
    if is_configuration(document):
        return from_configurations(name, {name: document})
    if _is_spec(document):
        return from_spec(load(document), name)
    return from_manifests(name, [(document, Place(name))], default_namespace or UNNAMED_NAMESPACE)


def _is_spec(document: dict[str, Any]) -> bool:
    return not (document.keys() & {"kind", "apiVersion"} or is_terraform_json(document) or is_configuration(document))


def _is_plainly_a_spec(text: str) -> bool:
    """Saves parsing a large spec twice."""
    return bool(re.search(r"^rbac_roles:", text, re.MULTILINE)) and not re.search(r"^kind:", text, re.MULTILINE)


def _folder(folder: Path, namespace: str, cluster: str | None) -> Source:
    if files := _stack_files(folder):
        stacks = {str(file): _json(_text(file), str(file)) for file in files}
        return from_configurations(str(folder), of_one_cluster(str(folder), stacks, cluster))
    remarks = Remarks()
    documents = remarks.sift(_manifests_in(folder))
    remarks.raise_problems()
    if not documents:
        raise _refusal(str(folder), "the folder holds no stacks and no manifests", "check the path")
    return replace(from_manifests(str(folder), documents, namespace), notices=tuple(remarks.notices))


def _stack_files(folder: Path) -> list[Path]:
    if (folder / STACK_FILE).is_file():
        return [folder / STACK_FILE]
    listing = folder / "manifest.json"
    if listing.is_file() and (folder / "stacks").is_dir():
        try:  # the folder keeps stacks that the app no longer has
            stacks = _json(_text(listing), str(listing))["stacks"].values()
            files = [folder / stack["synthesizedStackPath"] for stack in stacks]
        except (KeyError, TypeError, AttributeError):
            raise _refusal(str(listing), "this is not cdktf's list of stacks", "synthesize again") from None
        if any(file.suffix != ".json" for file in files):
            raise _refusal(str(folder), "the stacks are in HCL", "synthesize without --hcl, or give a plan")
        return files
    return sorted((*folder.glob(f"stacks/*/{STACK_FILE}"), *folder.glob(f"*/{STACK_FILE}")))


def _manifests_in(folder: Path) -> Iterator[Located | Remark]:
    """A folder may hold other YAML too, such as a chart's values."""
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in _MANIFEST_SUFFIXES and not is_hidden and not file.is_dir():
            if file.stem == "kustomization":
                yield Problem(Place(str(file)), "this may change the manifests", "give the output of `kustomize build`")
            for document in _documents(_text(file), str(file)):
                items = document if isinstance(document, list) else [document]
                if any(isinstance(each, dict) and "kind" in each for each in items):
                    yield document, Place(str(file))
                else:
                    yield Notice(Place(str(file)), "this is not a manifest, so it is left out")


def _documents(text: str, name: str) -> list[Any]:
    if name.lower().endswith((".json", ".tfstate")):
        return [_json(text, name)] if text.strip() else []
    with suppress(ValueError, RecursionError):  # JSON is YAML too, but is read much faster as JSON
        return [json.loads(text)]
    if (quickly_read := read_plain_yaml(text, name)) is not None:
        return quickly_read
    documents, repeated = read_yaml(text, name)
    if repeated:
        raise SpecError(repeated)
    return documents


def _json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return read_json(text, name)[0][0]  # slower, and says what is wrong


def _text(path: Path) -> str:
    return read_text(path, max_bytes=MAX_BYTES)


def _stdin() -> str:
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _refusal("stdin", f"it is over the limit of {MAX_BYTES // 1_000_000} MB", "split it")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _refusal("stdin", f"it is not UTF-8 text (byte {error.start})", "convert it to UTF-8") from None


def _refusal(name: str, message: str, remedy: str) -> SpecError:
    return SpecError([Problem(Place(name), message, remedy)])
