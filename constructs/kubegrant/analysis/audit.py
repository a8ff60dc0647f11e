"""From a policy to its findings. `acceptances.apply_acceptances` then sets aside those that a spec accepts."""

from kubegrant.analysis.acceptances import Outcome, apply_acceptances
from kubegrant.analysis.escalation import path_findings
from kubegrant.analysis.findings import Finding, worst_first
from kubegrant.analysis.holdings import Holdings
from kubegrant.analysis.policy import Policy
from kubegrant.analysis.risky_grants import grant_findings

__all__ = ["Outcome", "apply_acceptances", "audit"]


def audit(policy: Policy, *, include_system: bool = False) -> list[Finding]:
    """Worst first, each identity once. Paths lead through Kubernetes' own components even when those are left out."""
    holdings = Holdings(policy, include_system=include_system)
    found = worst_first((*path_findings(holdings), *grant_findings(holdings)))
    unique: dict[object, Finding] = {}
    for finding in found:
        unique.setdefault(finding.identity, finding)
    return list(unique.values())
