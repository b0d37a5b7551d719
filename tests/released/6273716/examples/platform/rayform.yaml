apiVersion: rayform.dev/v1alpha1
kind: RayformConfig
metadata:
  name: rayform
spec:
  kuberayVersion: "1.7"
  policy:
    allowedImages: ["registry.example.com/*"]
    requiredLabels: [team]
    maxResources: {cpu: 512, nvidia.com/gpu: 16}
