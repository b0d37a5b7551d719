# The base holds the template. Each overlay patches it, and runs rayform last.
resources:
- template.yaml
configMapGenerator:
- name: settings
  literals: [EPOCHS=3]
