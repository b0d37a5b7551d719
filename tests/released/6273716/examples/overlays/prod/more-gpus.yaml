apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train
spec:
  workers:
    gpu:
      replicas: 4
