# Adds the plugin to Argo CD's repo server. Point `images` at the image that you built and pushed.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- path: repo-server.yaml
configMapGenerator:
- name: rayform-platform
  files: [config.yaml]
