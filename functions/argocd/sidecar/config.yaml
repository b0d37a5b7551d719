# The platform's config, which no repository can loosen. Set the release and gates that you run.
apiVersion: rayform.dev/v1alpha1
kind: RayformConfig
metadata:
  name: platform
spec:
  kuberayVersion: "1.7"
