"""Compares a cluster with what a project declares, and takes away the rest, whatever Terraform's state remembers.

`drift`, `revoke` and a deploy's steps all read the cluster with objects.py, ask ownership.py whose an object is, and
compare with diff.py. Terraform runs one program, steps.py.
"""
