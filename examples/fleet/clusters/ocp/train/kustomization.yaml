namespace: vision
resources:
- ../../../apps/train
patches:
# This target's policy asks for a queue.
- target: {kind: RayClusterTemplate, name: train}
  patch: |-
    - {op: add, path: /spec/kueue, value: {queue: vision}}
