# The head keeps its state in Redis, so the workers survive its restart.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: durable
  namespace: team-a
spec:
  image: rayproject/ray:2.58.0-py312
  gcsFaultTolerance:
    redisAddress: redis:6379
    redisPasswordSecret: {name: redis, key: password}
  head:
    cpu: 2
    memory: 8Gi
    podAnnotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  workers:
    cpu: {replicas: 3, cpu: 4, memory: 16Gi}
