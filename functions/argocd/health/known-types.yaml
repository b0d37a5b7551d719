# KubeRay and Kueue write objects back from Go types, which respells quantities and drops empty values.
# Argo CD does the same to both sides of these fields before it compares them.

# RayCluster
- {field: spec.headGroupSpec.template, type: core/v1/PodTemplateSpec}
- {field: spec.headGroupSpec.headService, type: core/v1/Service}
- {field: spec.workerGroupSpecs.template, type: core/v1/PodTemplateSpec}
- {field: spec.autoscalerOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.autoscalerOptions.env, type: core/v1/EnvVar}
- {field: spec.autoscalerOptions.volumeMounts, type: core/v1/VolumeMount}
- {field: spec.gcsFaultToleranceOptions.storage.size, type: core/Quantity}
- {field: spec.historyServerOptions.collectorOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.historyServerOptions.collectorOptions.env, type: core/v1/EnvVar}

# RayJob
- {field: spec.rayClusterSpec.headGroupSpec.template, type: core/v1/PodTemplateSpec}
- {field: spec.rayClusterSpec.headGroupSpec.headService, type: core/v1/Service}
- {field: spec.rayClusterSpec.workerGroupSpecs.template, type: core/v1/PodTemplateSpec}
- {field: spec.rayClusterSpec.autoscalerOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.rayClusterSpec.autoscalerOptions.env, type: core/v1/EnvVar}
- {field: spec.rayClusterSpec.autoscalerOptions.volumeMounts, type: core/v1/VolumeMount}
- {field: spec.rayClusterSpec.gcsFaultToleranceOptions.storage.size, type: core/Quantity}
- {field: spec.rayClusterSpec.historyServerOptions.collectorOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.rayClusterSpec.historyServerOptions.collectorOptions.env, type: core/v1/EnvVar}
- {field: spec.submitterPodTemplate, type: core/v1/PodTemplateSpec}

# RayService
- {field: spec.rayClusterConfig.headGroupSpec.template, type: core/v1/PodTemplateSpec}
- {field: spec.rayClusterConfig.headGroupSpec.headService, type: core/v1/Service}
- {field: spec.rayClusterConfig.workerGroupSpecs.template, type: core/v1/PodTemplateSpec}
- {field: spec.rayClusterConfig.autoscalerOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.rayClusterConfig.autoscalerOptions.env, type: core/v1/EnvVar}
- {field: spec.rayClusterConfig.autoscalerOptions.volumeMounts, type: core/v1/VolumeMount}
- {field: spec.rayClusterConfig.gcsFaultToleranceOptions.storage.size, type: core/Quantity}
- {field: spec.rayClusterConfig.historyServerOptions.collectorOptions.resources, type: core/v1/ResourceRequirements}
- {field: spec.rayClusterConfig.historyServerOptions.collectorOptions.env, type: core/v1/EnvVar}
- {field: spec.serveService, type: core/v1/Service}
