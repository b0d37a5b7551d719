apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: detect, namespace: vision, labels: {team: vision}}
spec:
  extends: [gpu]
  workers:
    l4: {use: [l4, spot], replicas: {min: 0, max: 8}}
