# The platform's config, which no repository can loosen. Set the release and gates that you run.
apiVersion: rayform.dev/v1alpha1
kind: RayformConfig
metadata:
  name: platform
spec:
  # A release that is stated here overrides every repository's.
  # kuberayVersion: "1.8"
  failOn: error
