# Health checks for the Ray kinds. Without them Argo CD counts a Ray object as done once applied.
# List this directory under `components` in the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    options:
      disableNameSuffixHash: true
    files:
      - resource.customizations.health.ray.io_RayCluster=raycluster.lua
      - resource.customizations.health.ray.io_RayCronJob=raycronjob.lua
      - resource.customizations.health.ray.io_RayJob=rayjob.lua
      - resource.customizations.health.ray.io_RayService=rayservice.lua
