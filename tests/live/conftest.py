import pytest

from tests.support.stacks import app_of


@pytest.fixture
def project(request):
    """A name for the test's project, and for its namespace. The tests of a module share a cluster."""
    return request.node.name.removeprefix("test_").translate(str.maketrans("_[]", "---"))[-40:].strip("-").lower()


@pytest.fixture
def load_project(kube_deployment, project, tmp_path):
    """A function that loads a spec as the test's project. It builds only the stacks that are named, to save time."""

    def load(spec, stacks=("access",)):
        kube_deployment.load(app_of({"project": project} | spec, tmp_path, stacks))

    return load


@pytest.fixture
def deploy_project(kube_deployment, load_project):
    """A function that deploys a spec as the test's project, and returns what Terraform printed."""

    def deploy(spec, stacks=("access",)):
        load_project(spec, stacks)
        return "".join(kube_deployment.run(stack, "apply", "-auto-approve") for stack in kube_deployment.stacks)

    return deploy
