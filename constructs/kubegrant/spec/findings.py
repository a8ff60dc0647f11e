"""Findings of `kubegrant audit` that a team has accepted."""

from kubegrant.spec.base import Model


class Acceptance(Model):
    """A finding that is known, and why it may stay."""
