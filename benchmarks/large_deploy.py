"""Whole commands with 10,000 grants, against HCL. Terraform takes so long that this runs only when it is named."""

from collections.abc import Iterator

from benchmarks.bench import DEPLOY, LARGE, REVOKE, HandWritten, Project, new_bench
from benchmarks.deploy import floor
from benchmarks.measure import Cost, Result, memory_of, speed_of, time_of

MAX_MEGABYTES = 1_000


def run(grants: int = LARGE) -> Iterator[Result]:
    with new_bench() as bench:
        hcl = HandWritten(bench)
        first, change = hcl.deploy(grants), hcl.remove_a_group()
    yield Result(
        f"HCL, {grants:,}: the largest process", f"{max(first.megabytes, change.megabytes):,.0f} MB", "none", True
    )
    yield from packed(grants, first, change)
    yield from floor("packed", grants, first, change)
    yield from flat(grants, first, change)


def packed(grants: int, first: Cost, change: Cost) -> Iterator[Result]:
    with new_bench() as bench:
        project, what = Project(bench, "packed").initialised(), f"{grants:,} packed"
        our_first, our_change = project.deploy(grants), project.remove_a_group()
        revoked = project.remove_a_group(*REVOKE)
    yield speed_of(f"`cdktf deploy`, {what}: first", our_first, first, at_least=40)
    yield speed_of(f"`cdktf deploy`, {what}: a change", our_change, change, at_least=25)
    yield speed_of(f"`kubegrant revoke`, {what}: a change", revoked, change)
    yield memory_of(what, our_first, our_change, revoked, under=MAX_MEGABYTES)


def flat(grants: int, first: Cost, change: Cost) -> Iterator[Result]:
    with new_bench() as bench:
        project, what = Project(bench, "flat"), f"{grants:,} flat"
        our_first, our_change = project.deploy(grants, *DEPLOY), project.remove_a_group(*DEPLOY)
        nothing, revoked = project.change_nothing(*DEPLOY), project.remove_a_group(*REVOKE)
    yield speed_of(f"`kubegrant deploy`, {what}: first", our_first, first)
    yield speed_of(f"`kubegrant deploy`, {what}: a change", our_change, change, at_least=4)
    yield time_of(f"`kubegrant deploy`, {what}: nothing to do", nothing)
    yield speed_of(f"`kubegrant revoke`, {what}: a change", revoked, change)
    yield memory_of(what, our_first, our_change, nothing, revoked, under=MAX_MEGABYTES)
