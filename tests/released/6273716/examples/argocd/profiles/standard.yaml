apiVersion: rayform.dev/v1alpha1
kind: RayProfile
metadata:
  name: standard
spec:
  image: rayproject/ray:2.58.0-py312
  presets:
    small: {cpu: 4, memory: 16Gi}
