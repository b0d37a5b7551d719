apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: etl, namespace: analytics, labels: {team: analytics}}
spec:
  extends: [standard]
  workers:
    cpu: {use: [small, spot], replicas: {min: 0, max: 40}}
