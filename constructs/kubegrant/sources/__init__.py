"""A policy, read from a spec, cdktf.out, a plan, manifests or a live cluster."""
