import textwrap

import pytest

from kubegrant.live.argocd_users.errors import ArgoCdMissingError, namespace_missing_argocd


@pytest.mark.parametrize("margin", ["", "│ "])
def test_the_namespace_is_found_wherever_terraform_wraps_the_message(margin):
    diagnostic = f"Error Message: {ArgoCdMissingError('team-cd', ['argocd-cm', 'argocd-secret'])}"
    for width in range(10, 120):
        lines = textwrap.wrap(diagnostic, width, break_long_words=False, break_on_hyphens=False)
        assert namespace_missing_argocd("\n".join(margin + line for line in lines)) == "team-cd"


@pytest.mark.parametrize("text", ["", "Argo CD is missing from 'cd'", 'namespaces "cd" not found'])
def test_a_sentence_without_the_code_names_no_namespace(text):
    assert namespace_missing_argocd(text) is None
