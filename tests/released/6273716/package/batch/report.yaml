apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: report
  namespace: team-a
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  mode: Job
  extends: [standard]
  head: {cpu: 0.5, memory: 8}
  jobs:
    daily:
      entrypoint: python main.py
      files: {main.py: print("hello")}
      rerunOnChange: true
