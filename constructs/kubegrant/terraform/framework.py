"""The one module that knows the framework: cdktf, or its fork CDK Terrain (cdktn). Import their classes from here.

It is cdktn if the program has imported that and not cdktf. A class of the provider's bindings is imported when it is
first asked for. For a type checker to know it, list its module below, for both frameworks.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

import jsii
from constructs import Construct, IConstruct, IValidation

from kubegrant.base.parsing.tree import snake_case
from kubegrant.base.problems import KubegrantError, Place, Problem, SpecError
from kubegrant.terraform.lazy_bindings import import_lazily, load_lazily_in_node
from kubegrant.terraform.stack_context import StackContext

_BINDINGS = {"cdktf": "cdktf_cdktf_provider_kubernetes", "cdktn": "cdktn_provider_kubernetes"}
_CORE = import_module(next((name for name in _BINDINGS if name in sys.modules), "cdktf"))
_NAME = _CORE.__name__
# Users set this constant in their type checker, so its name never changes.
KUBEGRANT_CDKTN = _NAME == "cdktn"
# The newest that the tests can run. sandbox/tools.py installs it.
_TESTED_PROVIDER_3 = "3.1.0"
_REMEDY = f"for cdktn, import it before kubegrant's constructs, and import neither cdktf nor {_BINDINGS['cdktf']}"


if not KUBEGRANT_CDKTN:
    import_lazily(_BINDINGS[_NAME])
elif find_spec(_BINDINGS[_NAME]):
    load_lazily_in_node()
else:
    raise KubegrantError("a cdktn app needs the `cdktn` extra: install kubegrant[cdktn]")


@cache
def bindings_for(class_name: str) -> ModuleType:
    """Returns the module of the bindings that has the class of a resource or a data source, such as `RoleV1`."""
    name = snake_case(class_name)
    return import_module(f"{_BINDINGS[_NAME]}.{name.removeprefix('kubernetes_')}")


if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "manifest":  # the whole module, since the framework has a class `Manifest` too
            return bindings_for(name)
        if not name[0].isupper():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_CORE if hasattr(_CORE, name) else bindings_for(name), name)

elif not KUBEGRANT_CDKTN:  # first, since mypy keeps the first definition if it was not told the constant
    from cdktf import *
    from cdktf_cdktf_provider_kubernetes import manifest as manifest
    from cdktf_cdktf_provider_kubernetes.cluster_role_v1 import *
    from cdktf_cdktf_provider_kubernetes.config_map_v1_data import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_namespace import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_namespace_v1 import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_resources import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_secret_v1 import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_service_account import *
    from cdktf_cdktf_provider_kubernetes.data_kubernetes_service_account_v1 import *
    from cdktf_cdktf_provider_kubernetes.deployment_v1 import *
    from cdktf_cdktf_provider_kubernetes.namespace import *
    from cdktf_cdktf_provider_kubernetes.namespace_v1 import *
    from cdktf_cdktf_provider_kubernetes.provider import *
    from cdktf_cdktf_provider_kubernetes.role_v1 import *
    from cdktf_cdktf_provider_kubernetes.secret_v1_data import *
    from cdktf_cdktf_provider_kubernetes.service_account import *
    from cdktf_cdktf_provider_kubernetes.service_account_v1 import *
else:
    from cdktn import *
    from cdktn_provider_kubernetes import manifest as manifest
    from cdktn_provider_kubernetes.cluster_role_v1 import *
    from cdktn_provider_kubernetes.config_map_v1_data import *
    from cdktn_provider_kubernetes.data_kubernetes_namespace import *
    from cdktn_provider_kubernetes.data_kubernetes_namespace_v1 import *
    from cdktn_provider_kubernetes.data_kubernetes_resources import *
    from cdktn_provider_kubernetes.data_kubernetes_secret_v1 import *
    from cdktn_provider_kubernetes.data_kubernetes_service_account import *
    from cdktn_provider_kubernetes.data_kubernetes_service_account_v1 import *
    from cdktn_provider_kubernetes.deployment_v1 import *
    from cdktn_provider_kubernetes.namespace import *
    from cdktn_provider_kubernetes.namespace_v1 import *
    from cdktn_provider_kubernetes.provider import *
    from cdktn_provider_kubernetes.role_v1 import *
    from cdktn_provider_kubernetes.secret_v1_data import *
    from cdktn_provider_kubernetes.service_account import *
    from cdktn_provider_kubernetes.service_account_v1 import *


def pin_tested_provider(stack: "TerraformStack") -> None:
    """Has the stack run the tested release of the provider. cdktn's bindings may name a later one."""
    if KUBEGRANT_CDKTN:
        stack.add_override("terraform.required_providers.kubernetes.version", _TESTED_PROVIDER_3)


def refuse_other_framework(scope: Construct) -> None:
    """Raises SpecError if the program mixes the frameworks.

    The two take each other's objects for their own, so a mixed app fails obscurely, or synthesizes and may be wrong.
    """
    if KUBEGRANT_CDKTN:
        # cdktn trips over a part from cdktf before it validates, so the import alone is refused.
        if sys.modules.get("cdktf", _CORE) is not _CORE:
            message = "this is a cdktn app, but the program also imports cdktf, and the two can't be mixed"
            raise SpecError([Problem(Place(path=scope.node.path), message, _REMEDY)])
        return
    stack = next((parent for parent in scope.node.scopes if isinstance(parent, _CORE.TerraformStack)), scope)
    context = StackContext.of(stack)
    if not context.is_framework_checked:
        if problem := _part_from_cdktn(stack.node.root):
            raise SpecError([problem])
        context.is_framework_checked = True
        stack.node.add_validation(_OnlyCdktf(stack))


@jsii.implements(IValidation)
class _OnlyCdktf:
    """Looks again at synth, for parts that were added after the constructs."""

    def __init__(self, stack: IConstruct) -> None:
        self._stack = stack

    def validate(self) -> list[str]:
        problem = _part_from_cdktn(self._stack.node.root)
        return [str(problem)] if problem else []


def _part_from_cdktn(app: IConstruct) -> Problem | None:
    if cdktn := sys.modules.get("cdktn"):
        for part in app.node.find_all():
            if isinstance(part, cdktn.App | cdktn.TerraformStack | cdktn.TerraformElement):
                message = "this is from cdktn, but kubegrant was loaded for cdktf, and the two can't be mixed"
                return Problem(Place(path=part.node.path or "App"), message, _REMEDY)
    return None
