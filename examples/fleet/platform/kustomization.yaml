resources:
- profile.yaml
