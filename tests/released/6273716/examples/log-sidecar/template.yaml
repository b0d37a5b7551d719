# Every pod gets a sidecar that ships Ray's logs.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: logged
  namespace: team-a
spec:
  image: rayproject/ray:2.58.0-py312
  volumes:
    ray-logs: {mountPath: /tmp/ray, emptyDir: {}}
    fluent-bit: {configMap: {name: fluent-bit}}
  pod:
    containers:
    - name: fluent-bit
      image: fluent/fluent-bit:4.0.3
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {memory: 128Mi}
      volumeMounts:
      - {name: ray-logs, mountPath: /tmp/ray, readOnly: true}
      - {name: fluent-bit, mountPath: /fluent-bit/etc}
  workers:
    cpu: {replicas: 2, cpu: 4, memory: 16Gi}
