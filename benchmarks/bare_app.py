"""One stack with what stack.json has. It loads neither kubegrant nor a provider's bindings, so no app is quicker."""

import json
from pathlib import Path

from cdktf import App, HttpBackend, TerraformStack

sections = json.loads(Path("stack.json").read_text())
app = App()
stack = TerraformStack(app, "bare")
HttpBackend(stack, **sections.pop("backend"))
for name, section in sections.items():
    stack.add_override(name, section)
app.synth()
