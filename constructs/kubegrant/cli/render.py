"""kubegrant render"""

import json
import re
import sys
from argparse import ArgumentParser, Namespace

import yaml

from kubegrant.cli.options import add_format, add_spec_file, loaded_spec


class _Dumper(yaml.CSafeDumper):
    """Also quotes what kubectl takes for a number or a boolean and PyYAML does not, such as 1e5, 089 and y."""

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"([yYnN]|[-+.0-9][-+._0-9a-fA-FoOxX]*)$"), list("yYnN-+.0123456789")
)


def add_arguments(parser: ArgumentParser) -> None:
    add_spec_file(parser)
    add_format(parser, "yaml", "json")


def run(arguments: Namespace) -> int:
    blueprint = loaded_spec(arguments).blueprint
    for notice in blueprint.notices:
        print(f"notice: {notice}", file=sys.stderr)
    manifests = [item.manifest() for item in blueprint.objects()]
    if arguments.format == "json":
        print(json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}, indent=2))
    else:
        yaml.dump_all(manifests, sys.stdout, _Dumper, sort_keys=False, allow_unicode=True, explicit_start=True)
    return 0
