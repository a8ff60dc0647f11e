"""Kubernetes objects as plain values: rules, subjects, roles, bindings."""
