# Five mistakes that kustomize and Helm let through. rayform reports all of them in one run.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: broken
spec:
  image: rayproject/ray:2.58.0-py312
  tolerrations:
  - {key: spot, operator: Exists}
  head:
    memory: 512m
  workers:
    GPU_workers:
      cpu: {request: 8, limit: 4}
    old:
      image: rayproject/ray:2.46.0-py312
