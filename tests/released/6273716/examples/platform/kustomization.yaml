resources:
- profiles/profiles.yaml
- teams/analytics.yaml
- teams/language.yaml
- teams/vision.yaml
components:
- ../../functions/kustomize
transformers:
- rayform.yaml
