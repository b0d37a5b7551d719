# cluster.yaml as a template, with a third worker and more memory for each.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: train, namespace: team-a}
spec:
  odh: false
  image: rayproject/ray:2.58.0-py312
  serviceAccountName: trainer
  volumes:
    data: {mountPath: /data, persistentVolumeClaim: {claimName: data}}
  head: {cpu: 4, memory: 16Gi, rayStartParams: {num-cpus: 0}}
  workers:
    cpu: {replicas: 3, cpu: 8, memory: 48Gi, container: {name: ray-worker}}
