# rayform renders the chart with these values, and counts it for the target that holds this file.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: notebook
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: main
    path: charts/notebook
    helm:
      valuesObject:
        team: analytics
        memory: 16Gi
  destination:
    server: https://kubernetes.default.svc
    namespace: analytics
