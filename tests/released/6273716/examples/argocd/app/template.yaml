# The Application names this folder as its path, and ../profiles in the parameter `paths`.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: shared
spec:
  extends: [standard]
  workers:
    cpu: {use: [small], replicas: {min: 1, max: 10}}
