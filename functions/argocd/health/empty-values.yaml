# KubeRay's own fields are dropped too when they are empty, and Argo CD does not know their types.
# Each of these means the same as leaving the field out.
jqPathExpressions:
  - >-
    .spec | (., .rayClusterSpec, .rayClusterConfig) | objects
    | (., .autoscalerOptions, .gcsFaultToleranceOptions, .authOptions, .headGroupSpec,
       (.workerGroupSpecs[]? | ., .scaleStrategy)) | objects
    | (.[] | select(. == "" or . == [])),
      (.metadata, .clusterSelector, .headServiceAnnotations, .labels, .resources | select(. == {}))
  - >-
    .spec | select(has("headGroupSpec") | not)
    | .suspend, .shutdownAfterJobFinishes, .excludeHeadPodFromServeSvc, .entrypointNumCpus, .entrypointNumGpus
    | select(. == false or . == 0)
