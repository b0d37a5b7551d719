apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train
spec:
  image: rayproject/ray:2.58.0-py312
  envFrom:
  - configMapRef: {name: settings}
  workers:
    cpu: {replicas: 1, cpu: 4, memory: 16Gi}
    gpu: {replicas: 1, cpu: 8, memory: 32Gi, gpu: 1}
  jobs:
    warmup: {entrypoint: python -m my_package.warmup}
