"""Imports a provider's bindings so that each of their modules loads when it is first used.

Each module is there twice, in Python and in Node, and to load them all takes seconds. cdktf's bindings do that in both,
and cdktn's only in Node.
"""

import gzip
import io
import json
import pkgutil
import re
import sys
import tarfile
import tempfile
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import jsii._reference_map

# The npm package has a lazy index beside its main one, but jsii takes the main one, and has no setting for that.
_PREFER_LAZY_INDEX = r"""
const Module = require("module");
const resolve = Module._resolveFilename;
const mainIndex = /(?<=@cdkt[fn][\\/]provider-kubernetes[\\/]lib[\\/])index\.js$/;
Module._resolveFilename = (...request) => {
  const file = resolve.apply(Module, request);
  const lazy = file.replace(mainIndex, "lazy-index.js");
  return lazy !== file && require("fs").existsSync(lazy) ? lazy : file;
};
"""


def load_lazily_in_node() -> None:
    """Call this before the bindings are imported. Afterwards it has no effect."""
    _run_in_node(_PREFER_LAZY_INDEX)


def import_lazily(package: str) -> None:
    """Imports the package without running its `__init__.py`. It does nothing where that would not be safe."""
    # jsii looks here for the module of an object that Node made, such as one from a library written in TypeScript.
    python_modules = getattr(jsii._reference_map, "_submodule_fqn_map", None)
    spec = None if package in sys.modules else find_spec(package)
    if python_modules is None or spec is None:
        return
    module = module_from_spec(spec)
    names = [
        submodule.name for submodule in pkgutil.iter_modules(module.__path__) if not submodule.name.startswith("_")
    ]
    if not names:
        return

    def load(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return import_module(f"{package}.{name}")

    vars(module).update(__all__=names, __getattr__=load, __dir__=lambda: names)
    sys.modules[package] = module
    try:
        load_lazily_in_node()
        assembly = import_module(f"{package}._jsii").__jsii_assembly__
    except BaseException:
        del sys.modules[package]
        raise
    python_modules.update({f"{assembly.name}.{_camel_case(name)}": f"{package}.{name}" for name in names})


def _run_in_node(script: str) -> None:
    """Has jsii's Node load a package that holds only this script. The same bytes each time spare jsii's cache."""
    name, version = "kubegrant-lazy-bindings", "1.0.0"
    files = {
        "package.json": json.dumps({"name": name, "version": version}),
        ".jsii": json.dumps({"schema": "jsii/0.10.0", "jsiiVersion": "5.0.0", "name": name, "version": version}),
        "index.js": script,
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for file, text in files.items():
            member = tarfile.TarInfo(f"package/{file}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("ascii")))
    with tempfile.TemporaryDirectory() as folder:
        tarball = Path(folder, "package.tgz")
        tarball.write_bytes(gzip.compress(packed.getvalue(), mtime=0))
        jsii.load(name, version, str(tarball))


def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda start: start[1].upper(), name)
