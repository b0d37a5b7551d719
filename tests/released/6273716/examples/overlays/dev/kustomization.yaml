namespace: dev
namePrefix: dev-
resources:
- ../base
components:
- ../../../functions/kustomize
patches:
- patch: |-
    apiVersion: rayform.dev/v1alpha1
    kind: RayClusterTemplate
    metadata: {name: train}
    spec:
      workers:
        gpu: null
transformers:
- rayform.yaml
