resources:
- ../../platform
- template.yaml
