apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: notebook
  namespace: team-a
spec:
  image: rayproject/ray:2.58.0-py312
  workers:
    cpu: {replicas: 2, cpu: 4, memory: 16Gi} # Comments stay where they are.
