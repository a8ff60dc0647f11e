"""What a version of kubegrant offers, as plain facts that can be written down and compared with a later version's."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/cases.yaml"))

HEADER = "# Recorded from the release by tests/released/record.py. Do not edit.\n"


@dataclass
class Surface:
    """Facts about things, such as `default "high"` about `audit --fail-on`.

    A later version may offer more and may require less. It may do the opposite of neither.
    """

    offers: dict = field(default_factory=lambda: defaultdict(set))
    requires: dict = field(default_factory=lambda: defaultdict(set))

    def offer(self, thing, *facts):
        self.offers[thing].update(facts)

    def require(self, thing, name):
        self.requires[thing].add(name)

    def write(self, path):
        sections = {"offers": _listed(self.offers), "requires": _listed(self.requires)}
        path.write_text(HEADER + yaml.safe_dump(sections, default_flow_style=None, width=150))

    @classmethod
    def read(cls, path):
        return cls(**yaml.load(path.read_text(), yaml.CSafeLoader))


def breaks(released, today):
    """Returns a line for each thing that worked with the release and may not work today, unless it is announced."""
    found = []
    for thing, facts in released.offers.items():
        if thing not in today.offers:
            found.append(f"{thing} is gone")
            continue
        for fact in sorted(set(facts) - set(today.offers[thing])):
            found.append(f"{thing} lost: {fact}")
        for name in sorted(set(today.requires.get(thing, ())) - set(released.requires.get(thing, ()))):
            found.append(f"{thing} newly requires: {name}")
    announced = (FOLDER / "announced.txt").read_text().splitlines()
    return [line for line in found if line not in announced]


def default_fact(value):
    """Returns the fact that a default is `value`. A tuple counts as a list, and a path as its text."""
    return f"default {json.dumps(value, default=str, sort_keys=True)}"


def _listed(facts_by_thing):
    return {thing: sorted(facts) for thing, facts in facts_by_thing.items()}
