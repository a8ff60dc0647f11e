"""Tables of expected answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from kubegrant.analysis.catalogue import COLLECTION_VERBS, NAMESPACED_VERBS, Catalogue
from kubegrant.analysis.evaluator import Decision, Evaluator, Evidence
from kubegrant.analysis.explaining import route
from kubegrant.analysis.matching import NO, UNKNOWN, YES, Verdict, rule_allows
from kubegrant.analysis.near_misses import near_misses
from kubegrant.analysis.policy import key_of
from kubegrant.analysis.requests import BadQuestion, Identity, Request, asker, identity_of, user_name
from kubegrant.expand.outputs import Remarks, exactly_one
from kubegrant.expand.subjects import MASTERS
from kubegrant.problems import Place, Problem, printable
from kubegrant.rbac.objects import Subject
from kubegrant.spec.checks import Check, Exempt, Expected

_EXPLAINED_FAILURES = 50  # a near miss costs a search of the whole policy


@dataclass(frozen=True, slots=True, kw_only=True)
class Expectation:
    who: Identity | None  # None with `never`
    request: Request
    expected: Expected
    exempt: tuple[Subject, ...] = ()
    reason: str = ""
    place: Place

    @property
    def subject(self) -> str:
        if self.who:
            return str(self.who)
        return f"anyone but {', '.join(map(str, self.exempt))}" if self.exempt else "anyone"


@dataclass(frozen=True, slots=True)
class Outcome:
    expectation: Expectation
    actual: Verdict
    details: tuple[str, ...] = ()  # why it did not pass

    @property
    def passed(self) -> bool:
        return self.actual is (YES if self.expectation.expected == "yes" else NO)

    def problem(self) -> Problem:
        asked = self.expectation
        message = f"may {asked.subject} {asked.request}? Expected {asked.expected}, got {self.actual}"
        return Problem(asked.place, message, "; ".join(self.details[:3]))


def expectations(checks: Iterable[Check], catalogue: Catalogue, default: Identity | None = None) -> list[Expectation]:
    """`default` asks the checks that name nobody. Raises SpecError, with every problem."""
    remarks = Remarks()
    read = remarks.sift(each for check in checks for each in _expectation(check, catalogue, default))
    remarks.raise_problems()
    return list(read)


def run_checks(evaluator: Evaluator, table: Iterable[Expectation]) -> list[Outcome]:
    outcomes, failures = [], 0
    for asked in table:
        decision = evaluator.decide(asked.who, asked.request) if asked.who else _anyone(evaluator, asked)
        outcome = Outcome(asked, decision.verdict)
        if not outcome.passed:
            failures += 1
            details = [*decision.reasons, *(f"{e.subject} holds it by {route(e)}" for e in decision.evidence if e.rule)]
            if asked.who and decision.verdict is NO and failures <= _EXPLAINED_FAILURES:
                details += near_misses(evaluator, asked.who, asked.request)
            outcome = replace(outcome, details=tuple(map(printable, dict.fromkeys(details))))
        outcomes.append(outcome)
    return outcomes


def _expectation(check: Check, catalogue: Catalogue, default: Identity | None) -> Iterator[Expectation | Problem]:
    is_never, has_subject = check.expected == "never", bool(check.user or check.groups)
    if is_never and has_subject:
        yield Problem(check.at("expected"), "`never` is about everyone", "remove the subject, or expect `no`")
    if not is_never and not has_subject and not default:
        yield Problem(check.at(), "the check has no subject", "give it `as` or `as_group`, or pass --as")
    if check.exempt and not is_never:
        yield Problem(check.at("except"), "`except` goes with `expected: never`", "remove it")
    for exempt in check.exempt:
        yield from exactly_one(exempt, "subject", "user", "group", "service_account")
    try:
        yield Expectation(
            who=None if is_never else asker(check.user or "", tuple(check.groups)) if has_subject else default,
            request=catalogue.request(check.verb, check.resource, check.namespace, check.name),
            expected=check.expected,
            exempt=tuple(map(_subject, check.exempt)),
            reason=check.reason,
            place=check.at(),
        )
    except BadQuestion as error:
        yield Problem(check.at(error.key), error.message, error.remedy)


def _subject(exempt: Exempt) -> Subject:
    if exempt.service_account:
        namespace, _, name = exempt.service_account.partition("/")
        return Subject("ServiceAccount", name, namespace)
    return Subject("User", exempt.user) if exempt.user else Subject("Group", exempt.group or "")


def _anyone(evaluator: Evaluator, asked: Expectation) -> Decision:
    """What Kubernetes grants its own components out of the box does not count."""
    by_default = {(key_of(each.binding), each.subject) for each in _holders(evaluator.of_built_in, asked.request)}
    found = [
        each
        for each in _holders(evaluator, asked.request)
        if (key_of(each.binding), each.subject) not in by_default and not _is_exempt(each.subject, asked.exempt)
    ]
    if certain := tuple(each for each in found if not each.doubt):
        return Decision(YES, certain)
    reasons = (*(each.doubt for each in found), *evaluator.gap_reasons())
    return Decision(UNKNOWN if reasons else NO, tuple(found), reasons)


def _holders(evaluator: Evaluator, request: Request) -> Iterator[Evidence]:
    """Without a namespace, those who may do it in any; without a name, those who may do it to any object."""
    policy = evaluator.policy
    resource = policy.catalogue.find(request.group, request.resource)
    is_for_namespace = (request.group, request.resource) == ("", "namespaces")
    if is_for_namespace:  # a RoleBinding reaches its own Namespace
        reaches_inside = request.verb not in COLLECTION_VERBS
    else:
        reaches_inside = not request.path and (not resource or resource.namespaced or request.verb in NAMESPACED_VERBS)
    names = {request.name}
    if not request.name and not request.path and request.verb != "deletecollection":
        about = (r for role in policy.roles for r in role.rules if r.resource_names)
        names.update(n for r in about if rule_allows(replace(r, resource_names=()), request) for n in r.resource_names)
    for name in sorted(names):
        yield from evaluator.who_can(replace(request, name=name), anywhere=reaches_inside and not request.namespace)


def _is_exempt(subject: Subject, exempt: Iterable[Subject]) -> bool:
    who = identity_of(subject)
    return MASTERS in who.groups or any(
        each.name in who.groups if each.kind == "Group" else user_name(each) == who.user for each in exempt
    )
