apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: pretrain, namespace: language, labels: {team: language}}
spec:
  mode: Job
  extends: [gpu]
  kueue: {queue: h100}
  workers:
    h100: {use: [h100], replicas: 2}
  jobs:
    default: {entrypoint: python -m pretrain, rerunOnChange: true}
