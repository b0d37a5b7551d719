# A post-renderer for Helm 4. It needs `rayform` on PATH. See docs/helm.md.
apiVersion: v1
type: postrenderer/v1
name: rayform
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: rayform
    args: [helm, post-render, --plugin]
