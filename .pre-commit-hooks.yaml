- id: rayform-check
  name: rayform check
  description: Refuses Ray templates and manifests that would fail in the cluster.
  entry: rayform check
  language: rust
  # A template needs its profiles and its kustomization, so the whole repository is checked. Any
  # change may break one, even a deletion, which pre-commit lists as no file.
  pass_filenames: false
  always_run: true
