"""With `expiry: {enforce: cluster}`: the CronJobs that delete a grant's bindings when it expires.

An expiring grant's bindings have a name of their own, the same in each namespace, with the expiry in its digest. So the
name alone picks out what is to go, and the job for an earlier expiry can't delete a grant that was extended since.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from kubegrant.clock import Expiry
from kubegrant.expand.access.namespaces import BUILT_IN, namespace_object
from kubegrant.expand.names import unique_name
from kubegrant.expand.outputs import Output, Unmanaged
from kubegrant.problems import Notice, Problem, Refusal, quoted
from kubegrant.rbac.markers import OURS
from kubegrant.rbac.names import POD_SECURITY_ENFORCE, RBAC_GROUP
from kubegrant.rbac.objects import Binding, IfTaken, KubeObject, ObjectKey, Resource, Role, service_account
from kubegrant.rbac.rules import Rule
from kubegrant.spec.access import ExpiryOptions

# A schedule has no year, so a job that is made any earlier would fire a year too soon.
_HORIZON = timedelta(days=360)
_NOBODY = 65534  # the upstream kubectl image would run as root
_CRON_JOB_NAME_LENGTH = 52


@dataclass(frozen=True, slots=True, kw_only=True)
class ExpiringBinding(Binding):
    """A binding that the cluster deletes at `expiry`. It must not be created after that time."""

    expiry: Expiry
    job_namespace: str

    @property
    def job(self) -> ObjectKey:
        """The CronJob that deletes it."""
        return ObjectKey("CronJob.batch", self.job_namespace, job_name(self))


def expiry_namespace(options: ExpiryOptions, declared: Sequence[KubeObject | Unmanaged]) -> Iterator[Output]:
    """Yields the jobs' namespace, unless it is built in or declared. Other projects' jobs may run in it too."""
    same = next((each for each in declared if each.name == options.namespace), None)
    if isinstance(same, Unmanaged) and same.delete:
        yield Problem(options.at("namespace"), f"{quoted(same.name)} is marked for deletion", "choose another")
    elif not same and options.namespace not in BUILT_IN:
        labels = {POD_SECURITY_ENFORCE: "restricted"}
        yield replace(namespace_object(options.namespace, labels, {}, options.at("namespace")), if_taken=IfTaken.SHARE)


def expiry_jobs(bindings: Iterable[ExpiringBinding], options: ExpiryOptions, now: datetime) -> Iterator[Output]:
    """Yields, for each expiring grant, a CronJob and a ServiceAccount that may delete that grant's bindings alone."""
    first_by_job: dict[str, ExpiringBinding] = {}
    for binding in bindings:
        if binding.namespace == options.namespace:
            message = f"a grant in {quoted(options.namespace)} could stop the job that ends it"
            yield Refusal(binding.place, message, "leave that namespace out, or set another `expiry.namespace`")
            continue
        first_by_job.setdefault(binding.job.name, binding)
    for name, binding in first_by_job.items():
        if binding.expiry.comes_within(_HORIZON, now):
            yield from _job_objects(name, binding, options)
        else:
            message = f"this grant expires in over {_HORIZON.days} days, so the cluster has no job to end it yet"
            yield Notice(binding.place, message, "any deploy in those last days adds the job")


def _job_objects(name: str, binding: ExpiringBinding, options: ExpiryOptions) -> Iterator[KubeObject]:
    """Yields them in an order in which they can be applied.

    The job's rights come from a ClusterRole. A Role would sit in the grant's namespace, where `admin` could delete it.
    """
    common: dict[str, Any] = {"name": name, "labels": OURS, "place": binding.place, "if_taken": IfTaken.RENAME}
    rule = _rule_to_delete(binding)
    by_name = ["--all-namespaces", f"--field-selector=metadata.name={binding.name}"]
    target = by_name if binding.namespace else [binding.name]
    role = Role(rules=(rule,), **common)
    arguments = ["delete", f"{rule.resources[0]}.{RBAC_GROUP}", *target, "--ignore-not-found", "--wait=false"]

    yield Resource(api_version="v1", type="ServiceAccount", namespace=options.namespace, **common)
    yield role
    yield Binding(role=role.ref, subjects=(service_account(options.namespace, name),), **common)
    pod = {"metadata": {"labels": {**OURS}}, "spec": _pod(name, options.image, arguments)}
    job = {"metadata": {"labels": {**OURS}}, "spec": {"template": pod}}
    spec = {"schedule": _schedule(binding.expiry), "timeZone": "Etc/UTC", "jobTemplate": job}
    yield Resource(api_version="batch/v1", type="CronJob", namespace=options.namespace, body={"spec": spec}, **common)


def _rule_to_delete(binding: Binding) -> Rule:
    # A list that selects one name is authorized by `resourceNames`, like a request for that object.
    verbs = ("list", "delete") if binding.namespace else ("delete",)
    resource = f"{binding.kind.lower()}s"
    return Rule(api_groups=(RBAC_GROUP,), resources=(resource,), resource_names=(binding.name,), verbs=verbs)


def job_name(binding: Binding) -> str:
    """Returns the name of the CronJob for an expiring binding, and of its ServiceAccount, role and binding."""
    words = binding.name.rpartition("-")[0]
    return unique_name("expire", words, identity=(binding.kind, binding.name), length=_CRON_JOB_NAME_LENGTH)


def is_job_for(binding: Binding, job: Binding, role: Role) -> bool:
    """Returns whether a live binding and its role are those of the job for `binding`, with nothing added."""
    holders = [(each.kind, each.name) for each in job.subjects]
    rules = [replace(each, verbs=tuple(sorted(each.verbs, reverse=True))) for each in role.rules]
    return holders == [("ServiceAccount", job.name)] and rules == [_rule_to_delete(binding)]


def _schedule(expiry: Expiry) -> str:
    """Returns the schedule for the first whole minute that is not before the expiry."""
    minute = expiry.moment.replace(second=0, microsecond=0)
    if minute < expiry.moment:
        minute += timedelta(minutes=1)
    return f"{minute.minute} {minute.hour} {minute.day} {minute.month} *"


def _pod(name: str, image: str, arguments: list[str]) -> dict[str, Any]:
    """Returns a pod that passes the `restricted` Pod Security Standard. It needs no shell, which the image may lack."""
    container = {
        "name": "kubectl",
        "image": image,
        "command": ["kubectl"],
        "args": arguments,
        "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "runAsNonRoot": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    return {
        "serviceAccountName": name,
        "restartPolicy": "OnFailure",
        "securityContext": {"runAsNonRoot": True, "runAsUser": _NOBODY, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
    }
