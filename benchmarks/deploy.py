"""What a user waits for with 1,000 grants: whole commands, against `terraform apply` of HCL, all with remote state."""

from collections.abc import Iterator
from functools import partial

from benchmarks.bench import DEPLOY, REVOKE, SMALL, BareApp, HandWritten, Project, new_bench
from benchmarks.measure import Cost, Result, median_of, speed_of

RUNS = 3
# How many times as fast as HCL `cdktf deploy` is meant to be, at first and for a change; and `kubegrant deploy`.
TARGETS = {"flat": (0.7, 0.6, 1), "packed": (2, 1.2, 0)}


def run(grants: int = SMALL, runs: int = RUNS) -> Iterator[Result]:
    with new_bench() as bench:
        hcl = HandWritten(bench)
        first, change = hcl.deploy(grants), median_of(runs, hcl.remove_a_group)
        hcl.deploy(grants)
        nothing = hcl.change_nothing()

    for layout, (first_target, change_target, own_target) in TARGETS.items():
        with new_bench() as bench:
            project, what = Project(bench, layout).initialised(), f"{grants:,} {layout}"
            yield speed_of(f"`cdktf deploy`, {what}: first", project.deploy(grants), first, at_least=first_target)
            ours = median_of(runs, project.remove_a_group)
            yield speed_of(f"`cdktf deploy`, {what}: a change", ours, change, at_least=change_target)

            project.deploy(grants, *DEPLOY)  # each series starts from as many grants as HCL's did
            ours = median_of(runs, partial(project.change_nothing, *DEPLOY))
            yield speed_of(f"`kubegrant deploy`, {what}: nothing to do", ours, nothing, at_least=5)
            ours = median_of(runs, partial(project.remove_a_group, *DEPLOY))
            yield speed_of(f"`kubegrant deploy`, {what}: a change", ours, change, at_least=own_target)
            ours = median_of(runs, partial(project.remove_a_group, *REVOKE))
            yield speed_of(f"`kubegrant revoke`, {what}: a change", ours, change, at_least=5)
        yield from floor(layout, grants, first, change, runs)


def floor(layout: str, grants: int, first: Cost, change: Cost, runs: int = 1) -> Iterator[Result]:
    with new_bench() as bench:
        app, what = BareApp(bench, layout), f"Floor: cdktf without kubegrant, {grants:,} {layout}"
        yield speed_of(f"{what}: first", app.deploy(grants), first)
        yield speed_of(f"{what}: a change", median_of(runs, app.remove_a_group), change)
        if layout == "flat":
            app.deploy(grants)
            yield speed_of(f"{what}: a change, with -target", median_of(runs, app.remove_a_group_by_target), change)
