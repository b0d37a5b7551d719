apiVersion: rayform.dev/v1alpha1
kind: RayformConfig
metadata:
  name: fleet
spec:
  policy:
    requiredLabels: [team]
  targets:
    eks:
      paths: [clusters/eks]
      kuberayVersion: "1.8"
    ocp:
      paths: [clusters/ocp]
      kuberayVersion: "1.4"
      policy:
        requireQueue: true
