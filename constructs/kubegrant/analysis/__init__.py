"""Pure reasoning about a policy: the evaluator, checks, risks and the access diff."""
