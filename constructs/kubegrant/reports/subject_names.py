"""Subjects as people know them."""

from kubegrant.analysis.policy import Policy
from kubegrant.rbac.markers import DISPLAY_NAME, notes_of
from kubegrant.rbac.objects import Subject


class SubjectNames:
    def __init__(self, policy: Policy) -> None:
        self._shown = {
            subject: notes[DISPLAY_NAME]
            for binding in policy.bindings
            if binding.annotations
            for subject, notes in notes_of(binding).items()
            if notes.get(DISPLAY_NAME, subject.name) != subject.name
        }

    def display_name(self, subject: Subject) -> str:
        """Empty if it has none."""
        return self._shown.get(subject, "")

    def full(self, subject: Subject) -> str:
        """The real name always stays: anyone who can write a binding can write any display name."""
        return f"{subject} ({self._shown[subject]})" if subject in self._shown else str(subject)
