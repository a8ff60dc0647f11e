"""A review for programs."""

import json
from collections.abc import Sequence
from typing import Any

from kubegrant.analysis.access_diff import AccessChange
from kubegrant.analysis.findings import Finding, Severity
from kubegrant.analysis.held_roles import NO_END
from kubegrant.analysis.permissions import as_rules
from kubegrant.analysis.review import Review, worst
from kubegrant.rbac.objects import RoleRef, Subject
from kubegrant.reports.review_outline import verdict

Json = dict[str, Any]


def as_json(reviews: Sequence[Review]) -> str:
    severity = _severity(worst(each.severity for each in reviews))
    return json.dumps(
        {"verdict": verdict(reviews), "severity": severity, "clusters": [*map(_review, reviews)]}, indent=2
    )


def _review(review: Review) -> Json:
    return {
        "name": review.cluster,
        "severity": _severity(review.severity),
        "access": [_access(each, review) for each in review.access],
        "opened": [_finding(each, review) for each in review.opened],
        "accepted": [_finding(each, review) | {"reason": reason} for each, reason in review.accepted],
        "closed": [_finding(each, review) for each in review.closed],
        "events": [
            {"kind": each.kind, "severity": _severity(each.severity), "message": each.message, "details": each.details}
            for each in review.events
        ],
        "unplanned": [{"stack": stack, "reason": reason} for stack, reason in review.unplanned.items()],
        "not_reviewed": [{"address": each.address, "actions": each.actions} for each in review.unreviewed],
    }


def _access(change: AccessChange, review: Review) -> Json:
    covers = (
        {"role": _role(c.role), "cluster_wide": c.is_cluster_wide, "group": c.group or None, "expires": _end(c.end)}
        for c in change.covered_by
    )
    return {
        "effect": change.effect,
        "subject": _subject(change.subject, review),
        "role": _role(change.role),
        "cluster_wide": not change.namespaces,
        "namespaces": change.namespaces,
        "cause": "binding" if change.is_whole_role else "rules",
        "rules": [rule.manifest() for rule in as_rules(change.permissions)],
        "written_in": change.written_in,
        "covered_by": [*covers],
        "expires": _end(change.end),
        "unknown": change.doubt or None,
    }


def _finding(finding: Finding, review: Review) -> Json:
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "subject": finding.subject and _subject(finding.subject, review),
        "namespace": finding.namespace or None,
        "message": str(finding),
        "remedy": finding.remedy,
        "path": finding.path and {"goal": finding.path.goal, "steps": [*map(str, finding.path.steps)]},
        "unknown": finding.doubt or None,
    }


def _subject(subject: Subject, review: Review) -> Json:
    shown = review.display_names.get(subject)
    return {"kind": subject.kind, "name": subject.name, "namespace": subject.namespace or None, "display_name": shown}


def _role(role: RoleRef) -> Json:
    return {"kind": role.kind, "name": role.name}


def _end(end: str) -> str | None:
    return None if end == NO_END else end


def _severity(severity: Severity | None) -> str | None:
    return str(severity) if severity else None
