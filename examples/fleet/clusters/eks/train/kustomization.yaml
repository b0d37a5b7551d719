namespace: vision
resources:
- ../../../apps/train
patches:
- target: {kind: RayClusterTemplate, name: train}
  patch: |-
    - {op: replace, path: /spec/workers/cpu/replicas, value: 8}
