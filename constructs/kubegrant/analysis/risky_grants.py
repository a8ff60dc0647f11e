"""Findings on what a subject holds itself."""

from collections.abc import Iterator
from dataclasses import replace

from kubegrant.analysis.evaluator import Evidence
from kubegrant.analysis.findings import Finding
from kubegrant.analysis.holdings import Holdings, Reach
from kubegrant.analysis.inventory import Inventory
from kubegrant.analysis.powers import Power
from kubegrant.analysis.risks import LOW, RISKS

Proof = tuple[Evidence, ...]

CLIENT_SIGNERS = ("kubernetes.io/kube-apiserver-client", "kubernetes.io/*")
# Rule -> the powers that it stands for, where they reach every object.
_UNLESS_NAMED = {
    "read-secrets": (Power.READ_SECRETS,),
    "write-secrets": (Power.WRITE_SECRETS,),
    "write-cluster-roles": (Power.WRITE_CLUSTER_ROLES,),
}
# The same, where one object is enough.
_EVEN_NAMED = {
    "impersonate": (
        *(Power.IMPERSONATE_USERS, Power.IMPERSONATE_GROUPS, Power.IMPERSONATE_ACCOUNTS, Power.IMPERSONATE_EXTRAS),
    ),
    "create-tokens": (Power.CREATE_TOKENS,),
    "run-workloads": (Power.RUN_WORKLOADS,),
    "enter-pods": (Power.ENTER_PODS,),
    "node-proxy": (Power.NODE_PROXY,),
    "control-admission": (Power.CONTROL_ADMISSION,),
    "create-volumes": (Power.CREATE_VOLUMES,),
    "label-namespaces": (Power.LABEL_NAMESPACES,),
    "write-status": (Power.WRITE_NODE_STATUS, Power.WRITE_STATUS),
}
# A name makes these harmless, unless it leads somewhere, and then there is a path.
_NOTE_IF_NAMED = ("impersonate", "create-tokens")
_WITHIN_A_NAMESPACE = ("read-secrets", "write-secrets", "create-tokens", "enter-pods", "impersonate")
_BELOW_ADMIN = (
    *(*_UNLESS_NAMED, *_EVEN_NAMED, "bind-roles", "escalate-roles", "issue-certificates", "write-aws-auth"),
    *("argocd-admin", "path-to-cluster-admin", "path-to-all-secrets"),
)


def grant_findings(holdings: Holdings) -> Iterator[Finding]:
    for reach in holdings.reported:
        yield from _folded(reach, list(findings_in(reach, holdings.inventory)))


def findings_in(reach: Reach, inventory: Inventory) -> Iterator[Finding]:
    if not reach.namespace and (everything := reach.proof(Power.EVERYTHING)):
        yield replace(_finding("cluster-admin", reach, (everything,)), covers=_BELOW_ADMIN)
        if not everything.doubt:
            return
    for rule, powers in _UNLESS_NAMED.items():
        if evidence := reach.proof(*powers):
            yield _finding(rule, reach, (evidence,))
    for rule, powers in _EVEN_NAMED.items():
        if evidence := reach.proof(*powers):
            yield _finding(rule, reach, (evidence,))
        elif (evidence := reach.proof(*powers, name="")) and _names_count(rule, reach):
            finding = _finding(rule, reach, (evidence,))
            severity = LOW if rule in _NOTE_IF_NAMED else finding.severity.lowered()
            yield replace(finding, severity=severity, message=f"{finding.message} (only those that it names)")
    for rule, proof in (
        ("bind-roles", binds_any_role(reach)),
        ("escalate-roles", escalates(reach)),
        ("issue-certificates", issues_certificates(reach)),
    ):
        if proof:
            yield _finding(rule, reach, proof)
    if proof := writes_aws_auth(reach):
        finding = replace(_finding("write-aws-auth", reach, proof), message=RISKS["write-aws-auth"].title)
        is_meant = inventory.is_eks or any(each.rule and each.rule.resource_names for each in proof)
        yield finding if is_meant else replace(finding, severity=LOW, doubt="only if the cluster is on EKS")
    for namespace in inventory.argocd_namespaces:
        # Argo CD's own components must read these.
        is_its_own = reach.subject.namespace == namespace and "argocd" in reach.subject.name
        if not is_its_own and (proof := administers_argocd(reach, namespace)):
            yield _finding("argocd-admin", replace(reach, namespace=namespace), proof)


def binds_any_role(reach: Reach) -> Proof:
    return binds(reach, None) or reach.both(Power.BIND_ROLES, Power.WRITE_BINDINGS)


def binds(reach: Reach, cluster_role: str | None) -> Proof:
    everywhere = reach.both(Power.BIND_CLUSTER_ROLES, Power.WRITE_CLUSTER_BINDINGS, cluster_role)
    return (not reach.namespace and everywhere) or reach.both(
        Power.BIND_CLUSTER_ROLES, Power.WRITE_BINDINGS, cluster_role
    )


def escalates(reach: Reach) -> Proof:
    everywhere = reach.both(Power.ESCALATE_CLUSTER_ROLES, Power.WRITE_CLUSTER_ROLES, "")
    return everywhere or reach.both(Power.ESCALATE_ROLES, Power.WRITE_ROLES, "")


def issues_certificates(reach: Reach) -> Proof:
    parts = (Power.REQUEST_CERTIFICATES, Power.APPROVE_REQUESTS, Power.APPROVE_FOR_SIGNERS)
    if not reach.proof(*parts, name=""):
        return ()
    signers = (reach.proof(Power.APPROVE_FOR_SIGNERS, name=name, wide=True) for name in CLIENT_SIGNERS)
    found = (*(reach.proof(power, name="", wide=True) for power in parts[:2]), next(filter(None, signers), None))
    return tuple(filter(None, found)) if all(found) else ()


def writes_aws_auth(reach: Reach) -> Proof:
    evidence = reach.namespace in ("", "kube-system") and reach.proof(Power.WRITE_CONFIG_MAPS, name="aws-auth")
    return (evidence,) if evidence else ()


def administers_argocd(reach: Reach, namespace: str) -> Proof:
    evidence = reach.namespace in ("", namespace) and (
        reach.proof(Power.READ_SECRETS, Power.WRITE_SECRETS, name="argocd-secret")
        or reach.proof(Power.WRITE_CONFIG_MAPS, name="argocd-cm")
        or reach.proof(Power.WRITE_CONFIG_MAPS, name="argocd-rbac-cm")
    )
    return (evidence,) if evidence else ()


def doubt_in(proof: Proof) -> str:
    return next((each.doubt for each in proof if each.doubt), "")


def _names_count(rule: str, reach: Reach) -> bool:
    """A RoleBinding reaches no Namespace but its own."""
    if rule == "label-namespaces" and reach.namespace:
        return bool(reach.proof(Power.LABEL_NAMESPACES, name=reach.namespace))
    return True


def _finding(rule: str, reach: Reach, proof: Proof) -> Finding:
    risk = RISKS[rule]
    what, so, result = risk.title.partition(", and so ")
    return Finding(
        rule=rule,
        severity=risk.in_namespace if reach.namespace else risk.severity,
        message=f"{what} {f'in {reach.namespace}' if reach.namespace else 'cluster-wide'}{so}{result}",
        remedy=risk.remedy,
        subject=reach.subject,
        namespace=reach.namespace,
        evidence=proof,
        place=proof[0].binding.place,
        doubt=doubt_in(proof),
        covers=("path-to-all-secrets",) if rule == "read-secrets" and not reach.namespace else (),
    )


def _folded(reach: Reach, findings: list[Finding]) -> Iterator[Finding]:
    """Whoever may run pods in a namespace has all that is in it, so `edit` there is one note."""
    if not reach.namespace or not any(each.rule == "run-workloads" and not each.doubt for each in findings):
        yield from findings
        return
    for each in findings:
        if each.rule == "run-workloads":
            yield replace(each, covers=_WITHIN_A_NAMESPACE)
        elif each.rule not in _WITHIN_A_NAMESPACE:
            yield each
