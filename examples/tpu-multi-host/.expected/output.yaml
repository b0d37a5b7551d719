apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: pretrain
  namespace: team-a
spec:
  headGroupSpec:
    rayStartParams:
      num-cpus: "8"
      num-gpus: "0"
    template:
      spec:
        containers:
        - image: rayproject/ray:2.58.0-py312
          name: ray-head
          resources:
            limits:
              cpu: "8"
              memory: 32Gi
            requests:
              cpu: "8"
              memory: 32Gi
  rayVersion: 2.58.0
  workerGroupSpecs:
  - groupName: v6e
    maxReplicas: 1
    minReplicas: 1
    numOfHosts: 4
    rayStartParams:
      num-cpus: "24"
      num-gpus: "0"
      resources: "'{\"TPU\":4}'"
    replicas: 1
    template:
      spec:
        containers:
        - image: rayproject/ray:2.58.0-py312
          name: machine-learning
          resources:
            limits:
              cpu: "24"
              google.com/tpu: "4"
              memory: 200Gi
            requests:
              cpu: "24"
              google.com/tpu: "4"
              memory: 200Gi
        nodeSelector:
          cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
          cloud.google.com/gke-tpu-topology: "4x4"
