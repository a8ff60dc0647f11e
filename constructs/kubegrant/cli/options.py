"""Options that several commands share."""

from argparse import ArgumentParser, Namespace

from kubegrant.expand.loading import LoadedSpec, load


def add_spec_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: $KUBEGRANT_CONFIG, else kubegrant.yaml")


def loaded_spec(arguments: Namespace) -> LoadedSpec:
    return load(arguments.file)


def add_format(parser: ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0])
