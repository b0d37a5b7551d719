# A Serve application. A change to the cluster starts a new one and then switches traffic.
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: summarizer
  namespace: team-a
spec:
  mode: Service
  image: rayproject/ray:2.58.0-py312
  head: {cpu: 2, memory: 8Gi, rayStartParams: {num-cpus: 0}}
  workers:
    cpu: {replicas: {min: 1, max: 6}, cpu: 4, memory: 16Gi}
  serve:
    config:
      applications:
      - name: summarize
        import_path: summarizer.app:application
        route_prefix: /summarize
        runtime_env:
          working_dir: s3://example-bucket/summarizer.zip
        deployments:
        - name: Model
          autoscaling_config: {min_replicas: 1, max_replicas: 12}
          ray_actor_options: {num_cpus: 2}
