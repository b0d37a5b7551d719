# What Argo CD must know about the Ray kinds. Without the health checks it counts an object as done once
# applied. Without the rest it takes the controllers' way of writing an object for a change.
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
      - resource.customizations.knownTypeFields.ray.io_RayCluster=known-types.yaml
      - resource.customizations.knownTypeFields.ray.io_RayJob=known-types.yaml
      - resource.customizations.knownTypeFields.ray.io_RayService=known-types.yaml
      - resource.customizations.ignoreDifferences.ray.io_RayCluster=empty-values.yaml
      - resource.customizations.ignoreDifferences.ray.io_RayJob=empty-values.yaml
      - resource.customizations.ignoreDifferences.ray.io_RayService=empty-values.yaml
