# Apply this to Argo CD's namespace. docs/argocd.md explains the sync options.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ray
  namespace: argocd
  annotations:
    # Keeps this file out of what rayform renders. kubectl applies it all the same.
    config.kubernetes.io/local-config: "true"
spec:
  project: default
  source:
    repoURL: https://git.example.com/team-a/ray.git
    targetRevision: main
    path: examples/argocd/app
    plugin:
      name: rayform
      parameters:
      - {name: paths, array: [../profiles]}
      - {name: failOn, string: warning}
  destination:
    server: https://kubernetes.default.svc
    namespace: team-a
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ApplyOutOfSyncOnly=true]
  ignoreDifferences:
  - group: ray.io
    kind: RayCluster
    jqPathExpressions:
    - >-
      .spec | select(.enableInTreeAutoscaling) | .workerGroupSpecs[]?
      | select(.minReplicas != .maxReplicas) | .replicas, .scaleStrategy
