"""Expected answers."""

from kubegrant.spec.base import Model


class Check(Model):
    """A question, and the answer that it must have."""
