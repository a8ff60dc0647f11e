"""Bindings that existed before kubegrant."""

from kubegrant.spec.base import Model


class AdoptedBinding(Model):
    """A binding that is imported, and keeps its name."""
