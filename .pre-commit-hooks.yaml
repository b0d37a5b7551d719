- id: rayform-check
  name: rayform check
  description: Refuses Ray templates and manifests that would fail in the cluster.
  entry: rayform check
  # A template needs its profiles and its kustomization, so the whole repository is checked.
  args: [.]
  pass_filenames: false
  language: rust
  files: (?i)\.(ya?ml|json)$
