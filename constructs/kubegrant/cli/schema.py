"""kubegrant schema"""

import json
from argparse import ArgumentParser, Namespace

from kubegrant.spec.schema import json_schema


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    print(json.dumps(json_schema(), indent=2))
    return 0
