# What every team's clusters share.
apiVersion: rayform.dev/v1alpha1
kind: RayProfile
metadata:
  name: standard
spec:
  image: rayproject/ray:2.58.0-py312
  head: {cpu: 2, memory: 8Gi}
  presets:
    large: {cpu: 16, memory: 64Gi}
