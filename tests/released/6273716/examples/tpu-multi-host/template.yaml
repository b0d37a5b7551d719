# One replica is a TPU slice of four hosts, with four chips each.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: pretrain
  namespace: team-a
spec:
  odh: false
  image: rayproject/ray:2.58.0-py312
  head: {cpu: 8, memory: 32Gi}
  workers:
    v6e:
      cpu: 24
      memory: 200Gi
      resources: {google.com/tpu: 4}
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
        cloud.google.com/gke-tpu-topology: 4x4
      kuberay: {numOfHosts: 4}
