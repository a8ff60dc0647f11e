"""From a spec to Kubernetes objects. Every name, default and rule is decided here, by pure functions."""
