"""Argo CD's tokens: which to keep, sign and revoke. The cluster is the only memory, so what died there stays dead."""
