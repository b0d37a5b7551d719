apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train
  labels: {team: vision}
spec:
  extends: [standard]
  workers:
    cpu: {use: [large], replicas: 2}
