"""What a release deployed for its full example: Terraform's state and the cluster's objects, kept and put back.

Four things can't be kept as they are, and are made anew for each sandbox:

- The signing key is left out, and each token is cut down to its claims. A restore signs them with a new key.
- The tokens' times move along with the clock, so that the deploy always seems to have just happened.
- A grant that ends in 2030 ends a century later, since Terraform judges that by the real clock.
- The API server gives each object a new uid, which takes the place of the old one in state. That includes the uid of
  kube-system, by which a project knows its cluster.
"""

import base64
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from types import SimpleNamespace

import jwt
import yaml

from kubegrant import load_clusters
from tests.released.argocd_tokens import SIGNING_KEY, argocd_install, new_key, rfc3339, sign
from tests.released.surface import HEADER

JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")

# In the order in which they can be created. Custom resources follow.
_RESOURCES = (
    *("customresourcedefinitions", "namespaces", "serviceaccounts", "configmaps", "secrets", "leases"),
    *("clusterroles", "roles", "clusterrolebindings", "rolebindings", "persistentvolumeclaims"),
    *("deployments", "daemonsets", "jobs", "cronjobs", "validatingwebhookconfigurations"),
    *("validatingadmissionpolicies", "validatingadmissionpolicybindings"),
)
_CLUSTER_UID = "<uid of kube-system>"
_LATER_ENDS = {"2030-01-31": "2130-01-31", "2030-02-01": "2130-02-01"}  # as the spec and as an annotation write it
_WRITER = "writtenBy"  # beside `metadata`, the field manager of an object that was not applied on the server's side


def example_app(inputs):
    from stacks import build_app

    spec = inputs / "kubegrant.yaml"
    spec.write_text(_replaced(spec.read_text(), _LATER_ENDS))
    return build_app(load_clusters(spec), str(inputs / "cdktf.out"))


def record_deployment(deployment, inputs, folder):
    """Deploys the full example to a new sandbox, and writes all that this leaves behind into `folder`."""
    sandbox = deployment.sandbox
    built_in = {each["metadata"]["uid"] for each in objects_in(sandbox)}
    sandbox.kubectl("create", f"--filename={inputs / 'prerequisites.yaml'}")
    for instance in yaml.safe_load((inputs / "kubegrant.yaml").read_text())["argocd"]:
        if instance.get("mode") != "operator":
            sandbox.apply(*argocd_install(instance["namespace"], new_key()))
    with ThreadPoolExecutor(1) as pool:
        deploying = pool.submit(deployment.deploy, _synthesized(example_app(inputs)))
        while not deploying.done():
            _mark_pods_ready(sandbox)
            time.sleep(1)
        deploying.result()
    if changes := deployment.changes():
        raise RuntimeError(f"the release itself plans changes after its deploy: {changes}")

    objects = [each for each in objects_in(sandbox) if each["metadata"]["uid"] not in built_in]
    files = {"objects": [_restorable(each) for each in objects if not _is_made_by_kubernetes(each)]}
    for stack in deployment.stacks:
        files[f"state-{stack}"] = _trimmed(json.loads(deployment.run(stack, "state", "pull")))
    text = json.dumps(files).replace(_cluster_uid(sandbox), _CLUSTER_UID)
    claims = {}
    for token in sorted(set(JWT.findall(text))):
        claimed = jwt.decode(token, options={"verify_signature": False})
        placeholder = f"<token of {claimed['sub']}>"
        claims[placeholder] = claimed
        text = text.replace(token, placeholder)
    folder.mkdir(exist_ok=True)
    for name, content in (json.loads(text) | {"claims": claims}).items():
        written = yaml.safe_dump(content, default_flow_style=None, sort_keys=False, width=150)
        (folder / f"{name}.yaml").write_text(HEADER + written)


def restore_deployment(deployment, folder):
    """Puts the objects into the sandbox, and the state into the stacks that `deployment` has loaded.

    Returns the objects' new uids.
    """
    sandbox, key = deployment.sandbox, new_key()
    new_values = _new_tokens(read(folder / "claims.yaml"), key) | _LATER_ENDS | {_CLUSTER_UID: _cluster_uid(sandbox)}
    objects = _replaced(read(folder / "objects.yaml"), new_values)
    for each in objects:
        if (each["kind"], each["metadata"]["name"]) == ("Secret", "argocd-secret"):
            each["stringData"][SIGNING_KEY] = key
    definitions = [each for each in objects if each["kind"] == "CustomResourceDefinition"]
    new_values |= _create(sandbox, definitions)
    sandbox.kubectl("wait", "--for=condition=Established", *(f"crd/{each['metadata']['name']}" for each in definitions))
    new_values |= _create(sandbox, [each for each in objects if each not in definitions])
    for stack, state in recorded_states(folder).items():
        file = deployment.folder / f"{stack}.tfstate"
        file.write_text(json.dumps(_replaced(state, new_values)))
        deployment.run(stack, "state", "push", str(file))
    return {new_values[item["metadata"]["uid"]] for item in objects}


def recorded_states(folder):
    return {path.stem.removeprefix("state-"): read(path) for path in sorted(folder.glob("state-*.yaml"))}


def read(path):
    return yaml.load(path.read_text(), yaml.CSafeLoader)


def _synthesized(app):
    """Returns a stand-in for an app that is synthesized already, since jsii must not be called from two threads."""
    app.synth()
    return SimpleNamespace(outdir=app.outdir, synth=lambda: None)


def _mark_pods_ready(sandbox):
    """The sandbox has no kubelet, and a deploy waits for an operator's rollout."""
    ready = json.dumps({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})
    for pod in _get(sandbox, ["pods"]):
        if pod["status"]["phase"] != "Running":
            name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
            sandbox.kubectl("patch", "pod", name, f"--namespace={namespace}", "--subresource=status", "--patch", ready)


def _trimmed(state):
    """Returns the state without its data sources, which each plan reads anew and which are most of its size."""
    managed = [each for each in state["resources"] if each["mode"] == "managed"]
    for each in managed:  # Terraform fills in its own registry
        each["provider"] = re.sub(r"[\w.]+/(?=hashicorp/)", "", each["provider"])
    return state | {"resources": managed}


def _cluster_uid(sandbox):
    return sandbox.kubectl("get", "namespace", "kube-system", "--output=jsonpath={.metadata.uid}")


def objects_in(sandbox):
    custom = [each["metadata"]["name"] for each in _get(sandbox, ["customresourcedefinitions"])]
    return _get(sandbox, [*_RESOURCES, *custom])


def _get(sandbox, resources):
    listed = sandbox.kubectl("get", ",".join(resources), "--all-namespaces", "--show-managed-fields", "--output=json")
    return json.loads(listed)["items"]


def _is_made_by_kubernetes(item):
    """These may appear only after the sandbox is ready."""
    name, namespace = item["metadata"]["name"], item["metadata"].get("namespace", "")
    return (item["kind"], name) == ("ServiceAccount", "default") or namespace.startswith("kube-")


def _restorable(item):
    """Returns the object without its status and its signing key, and with a Secret's data as text."""
    kept = {key: value for key, value in item.items() if key != "status"}
    metadata = kept["metadata"]
    for key in ("creationTimestamp", "generation", "resourceVersion"):
        metadata.pop(key, None)
    # The provider finds the keys that it wrote by their field manager.
    managers = metadata.pop("managedFields", ())
    if applied := [each for each in managers if each["operation"] == "Apply" and each["manager"] != "kubectl"]:
        metadata["managedFields"] = applied
    elif writers := [each["manager"] for each in managers if each["manager"] != "kube-controller-manager"]:
        kept[_WRITER] = writers[-1]
    if kept["kind"] == "Job":  # the API server derives these from the uid
        del kept["spec"]["selector"]
        for label in ("controller-uid", "batch.kubernetes.io/controller-uid"):
            kept["spec"]["template"]["metadata"]["labels"].pop(label)
            metadata["labels"].pop(label, None)
    if kept["kind"] == "Secret":
        data = kept.pop("data", {})
        kept["stringData"] = {key: base64.b64decode(data[key]).decode() for key in data if key != SIGNING_KEY}
    return kept


def _new_tokens(claims_by_placeholder, key):
    """Returns old text -> new text, for each token and for each way in which its times are written."""
    shift = int(time.time()) - max(claims["iat"] for claims in claims_by_placeholder.values())
    new_values = {}
    for placeholder, claims in claims_by_placeholder.items():
        times = {name: claims[name] for name in ("iat", "nbf", "exp") if name in claims}
        new_values[placeholder] = sign(claims | {name: old + shift for name, old in times.items()}, key)
        for old in times.values():
            new_values |= {str(old): str(old + shift), rfc3339(old): rfc3339(old + shift)}
    return new_values


def _replaced(data, new_values):
    pattern = "|".join(map(re.escape, new_values))
    return json.loads(re.sub(pattern, lambda old: new_values[old[0]], json.dumps(data)))


def _create(sandbox, objects):
    """Returns old uid -> new uid."""
    uids = []
    for writer, written in groupby(objects, lambda item: item.get(_WRITER, "kubectl-create")):
        items = [{key: value for key, value in item.items() if key != _WRITER} for item in written]
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        options = [f"--field-manager={writer}", "--output=jsonpath={.metadata.uid} "]
        uids += sandbox.kubectl("create", "--filename=-", *options, stdin=listed).split()
    # Whoever creates an object owns all its fields, so they are handed back afterwards.
    for each in objects:
        metadata = each["metadata"]
        if managers := metadata.get("managedFields"):
            group = each["apiVersion"].rpartition("/")[0]
            target = [f"{each['kind']}.{group}", metadata["name"], f"--namespace={metadata.get('namespace', '')}"]
            patch = json.dumps({"metadata": {"managedFields": managers}})
            sandbox.kubectl("patch", *target, "--type=merge", "--patch", patch)
    return {each["metadata"]["uid"]: uid for each, uid in zip(objects, uids, strict=True)}
