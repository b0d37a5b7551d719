# The entry for a kpt function catalog. No image is published: build one from the Dockerfile.
image: rayform
description: Expands RayClusterTemplates into KubeRay objects, and refuses what would fail in the cluster.
tags: [mutator, validator]
sourceURL: .
examplePackageURLs:
- examples/kpt
license: Apache-2.0
