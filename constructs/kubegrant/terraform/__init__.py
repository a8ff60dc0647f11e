"""The constructs: from Kubernetes objects to provider resources. The only importer of cdktf."""
