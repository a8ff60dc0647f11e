"""Decides which Argo CD API tokens to keep, sign and revoke.

Every decision starts from what the cluster holds, never from Terraform state, so a revoked token can't come back.
"""
