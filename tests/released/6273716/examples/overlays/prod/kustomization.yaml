namespace: prod
namePrefix: prod-
resources:
- ../base
components:
- ../../../functions/kustomize
images:
- {name: rayproject/ray, newTag: 2.58.0-py312-gpu}
patches:
- path: more-gpus.yaml
transformers:
- rayform.yaml
