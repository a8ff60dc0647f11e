"""Five stacks that hold nothing. It loads neither kubegrant nor a provider's bindings."""

from itertools import pairwise

from cdktf import App, TerraformStack

app = App()
_, *in_turn = (TerraformStack(app, f"stack-{number}") for number in range(5))  # as in a project with only `access`
for earlier, later in pairwise(in_turn):
    later.add_dependency(earlier)
app.synth()
