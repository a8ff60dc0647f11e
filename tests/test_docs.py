"""The manual's snippets run, and its links lead somewhere."""

import re
import shutil

import pytest

from kubegrant import load_clusters
from tests.support import EXAMPLES, ROOT, written

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))
        if not text.startswith("# not a spec")
    ]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copy(ROOT / "kubegrant.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("text", snippets("yaml"))
def test_a_yaml_snippet_is_a_valid_spec(text, checkout):
    assert load_clusters(written(checkout, text, "snippet.yaml"))


@pytest.mark.slow
@pytest.mark.parametrize("text", snippets("python"))
def test_a_python_snippet_runs(text, checkout, request, monkeypatch):
    import cdktf

    # Node keeps the folder that it started in, so a plain App() would write there.
    app_type = cdktf.App
    monkeypatch.setattr(cdktf, "App", lambda outdir=str(checkout / "cdktf.out"): app_type(outdir=outdir))
    names = {"__name__": "snippet"}
    exec(text, names)
    for name, test in names.items():
        if name.startswith("test_"):
            test(*map(request.getfixturevalue, test.__code__.co_varnames[: test.__code__.co_argcount]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
