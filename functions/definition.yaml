# Describes the function to catalogs. No image is published: build one from the Dockerfile.
apiVersion: config.kubernetes.io/v1alpha1
kind: KRMFunctionDefinition
metadata:
  name: rayform
spec:
  group: rayform.dev
  names:
    kind: RayformConfig
  description: Expands RayClusterTemplates into KubeRay objects, and refuses what would fail in the cluster.
  publisher: rayform.dev
  tags: [ray, kuberay, mutator, validator]
  versions:
  - name: v1alpha1
    idempotent: true
    license: Apache-2.0
    usage: docs/kustomize.md
    examples:
    - examples/overlays
    - examples/kpt
    runtime:
      container:
        image: rayform:latest
        requireNetwork: false
        requireStorageMount: false
