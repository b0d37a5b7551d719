apiVersion: rayform.dev/v1alpha1
kind: RayProfile
metadata:
  name: standard
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  image: rayproject/ray:2.58.0-py312
  env:
    LOG_LEVEL: info
    CPUS: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}
    MEMORY: {resourceFieldRef: {resource: limits.memory}}
---
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train
  namespace: team-a
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  extends: [standard]
  workers:
    gpu: {replicas: 2, cpu: 2000m, memory: 1.5Gi, gpu: 1}
  jobs:
    warmup: {entrypoint: python -m warmup}
