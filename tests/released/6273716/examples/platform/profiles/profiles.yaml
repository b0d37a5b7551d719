# The platform team defines images and hardware once.
apiVersion: rayform.dev/v1alpha1
kind: RayProfile
metadata:
  name: standard
spec:
  image: registry.example.com/ray/ray:2.58.0-py312
  imagePullSecrets: [registry]
  head:
    cpu: 2
    memory: 8Gi
    rayStartParams: {num-cpus: 0}
    podAnnotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  presets:
    small: {cpu: 4, memory: 16Gi}
    spot:
      nodeSelector: {capacity: spot}
      tolerations:
      - {key: spot, operator: Exists, effect: NoSchedule}
---
apiVersion: rayform.dev/v1alpha1
kind: RayProfile
metadata:
  name: gpu
spec:
  extends: [standard]
  image: registry.example.com/ray/ray:2.58.0-py312-gpu
  presets:
    l4: {cpu: 8, memory: 32Gi, gpu: 1, nodeSelector: {pool: l4}}
    h100: {cpu: 96, memory: 1Ti, gpu: 8, nodeSelector: {pool: h100}}
