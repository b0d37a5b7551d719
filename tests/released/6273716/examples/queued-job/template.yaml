# A job that waits in a Kueue queue, gets a cluster of its own, and gives it back.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: finetune
  namespace: team-a
spec:
  mode: Job
  image: rayproject/ray:2.58.0-py312-gpu
  kueue: {queue: gpu, priorityClass: batch}
  workers:
    gpu: {replicas: 4, cpu: 8, memory: 64Gi, gpu: 1}
  jobs:
    default:
      entrypoint: python prepare.py && python train.py --output "$OUTPUT"
      runtimeEnv:
        working_dir: s3://example-bucket/finetune.zip
        pip: [transformers==4.57.1]
        env_vars: {OUTPUT: s3://example-bucket/runs/1}
      ttlSecondsAfterFinished: 600
      backoffLimit: 1
