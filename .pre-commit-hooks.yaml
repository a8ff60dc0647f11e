# A spec may include any of these files, so a change to one runs each hook once, on the whole spec.
- id: kubegrant-validate
  name: kubegrant validate
  description: Reports every problem in the spec.
  entry: kubegrant validate
  language: python
  files: \.(ya?ml|json|tfvars)$
  pass_filenames: false

- id: kubegrant-verify
  name: kubegrant verify
  description: Runs the spec's checks.
  entry: kubegrant verify --allow-empty
  language: python
  files: \.(ya?ml|json|tfvars)$
  pass_filenames: false

- id: kubegrant-review
  name: kubegrant review
  description: Shows who gains and loses what by this commit, and stops one that adds a high risk.
  entry: kubegrant review
  args: [--fail-on, high]
  language: python
  # pre-commit does not count a deleted file as a change, and deleting an included file changes access.
  always_run: true
  pass_filenames: false
  verbose: true
