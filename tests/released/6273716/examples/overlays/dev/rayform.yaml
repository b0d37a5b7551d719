apiVersion: rayform.dev/v1alpha1
kind: RayformConfig
metadata:
  name: rayform
