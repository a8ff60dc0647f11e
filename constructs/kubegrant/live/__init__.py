"""Keeps the objects of a project in a cluster equal to what it declares, whatever Terraform's state remembers.

`kubegrant revoke` (revoke.py) and every deploy (program.py) read the cluster with live.py, work out what has to go with
revocations.py, and carry that out. Namespaces and CRDs are written by retained.py, and never by Terraform.
"""
