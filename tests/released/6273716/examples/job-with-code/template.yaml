apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: report
spec:
  mode: Job
  image: rayproject/ray:2.58.0-py312
  workers:
    cpu: {replicas: 2, cpu: 2, memory: 4Gi}
  jobs:
    default:
      entrypoint: python report.py
      filesFrom: report-code
      rerunOnChange: true
