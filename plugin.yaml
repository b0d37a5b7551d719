# Argo CD's config management plugin. It has no `discover`, so it serves only applications that name it.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: rayform
spec:
  generate:
    command: [rayform, argocd, generate]
  parameters:
    static:
    - name: paths
      title: More paths
      tooltip: Files, folders or globs to read beside the application's own, such as shared profiles. A leading / means the repository's root.
      collectionType: array
    - name: config
      title: Config file
      tooltip: A RayformConfig in the repository, in place of any that a kustomization has.
    - name: failOn
      title: Fail on
      tooltip: "`error` (default) or `warning`. Argo CD shows warnings only when they fail the render."
