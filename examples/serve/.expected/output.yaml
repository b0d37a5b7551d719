apiVersion: ray.io/v1
kind: RayService
metadata:
  name: summarizer
  namespace: team-a
spec:
  rayClusterConfig:
    autoscalerOptions:
      idleTimeoutSeconds: 60
      resources:
        limits:
          cpu: 500m
          memory: 512Mi
        requests:
          cpu: 500m
          memory: 512Mi
      upscalingMode: Default
    enableInTreeAutoscaling: true
    headGroupSpec:
      enableIngress: false
      rayStartParams:
        block: "true"
        dashboard-host: 0.0.0.0
        num-cpus: "0"
        num-gpus: "0"
      serviceType: ClusterIP
      template:
        spec:
          containers:
          - env:
            - name: RAY_USAGE_STATS_ENABLED
              value: "0"
            image: rayproject/ray:2.58.0-py312
            imagePullPolicy: Always
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/sh
                  - -c
                  - ray stop
            name: ray-head
            ports:
            - containerPort: 6379
              name: gcs
            - containerPort: 8265
              name: dashboard
            - containerPort: 10001
              name: client
            - containerPort: 8000
              name: serve
            resources:
              limits:
                cpu: "2"
                memory: 8Gi
              requests:
                cpu: "2"
                memory: 8Gi
            volumeMounts:
            - mountPath: /etc/pki/tls/certs/odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-cert
              subPath: odh-trusted-ca-bundle.crt
            - mountPath: /etc/ssl/certs/odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-cert
              subPath: odh-trusted-ca-bundle.crt
            - mountPath: /etc/pki/tls/certs/odh-ca-bundle.crt
              name: odh-ca-cert
              subPath: odh-ca-bundle.crt
            - mountPath: /etc/ssl/certs/odh-ca-bundle.crt
              name: odh-ca-cert
              subPath: odh-ca-bundle.crt
          restartPolicy: Never
          volumes:
          - configMap:
              items:
              - key: ca-bundle.crt
                path: odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-bundle
              optional: true
            name: odh-trusted-ca-cert
          - configMap:
              items:
              - key: odh-ca-bundle.crt
                path: odh-ca-bundle.crt
              name: odh-trusted-ca-bundle
              optional: true
            name: odh-ca-cert
    rayVersion: 2.58.0
    workerGroupSpecs:
    - groupName: cpu
      maxReplicas: 6
      minReplicas: 1
      rayStartParams:
        block: "true"
        num-cpus: "4"
        num-gpus: "0"
      template:
        spec:
          containers:
          - env:
            - name: RAY_USAGE_STATS_ENABLED
              value: "0"
            image: rayproject/ray:2.58.0-py312
            imagePullPolicy: Always
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/sh
                  - -c
                  - ray stop
            name: machine-learning
            resources:
              limits:
                cpu: "4"
                memory: 16Gi
              requests:
                cpu: "4"
                memory: 16Gi
            volumeMounts:
            - mountPath: /etc/pki/tls/certs/odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-cert
              subPath: odh-trusted-ca-bundle.crt
            - mountPath: /etc/ssl/certs/odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-cert
              subPath: odh-trusted-ca-bundle.crt
            - mountPath: /etc/pki/tls/certs/odh-ca-bundle.crt
              name: odh-ca-cert
              subPath: odh-ca-bundle.crt
            - mountPath: /etc/ssl/certs/odh-ca-bundle.crt
              name: odh-ca-cert
              subPath: odh-ca-bundle.crt
          restartPolicy: Never
          volumes:
          - configMap:
              items:
              - key: ca-bundle.crt
                path: odh-trusted-ca-bundle.crt
              name: odh-trusted-ca-bundle
              optional: true
            name: odh-trusted-ca-cert
          - configMap:
              items:
              - key: odh-ca-bundle.crt
                path: odh-ca-bundle.crt
              name: odh-trusted-ca-bundle
              optional: true
            name: odh-ca-cert
  serveConfigV2: |
    applications:
    - deployments:
      - autoscaling_config:
          max_replicas: 12
          min_replicas: 1
        name: Model
        ray_actor_options:
          num_cpus: 2
      import_path: summarizer.app:application
      name: summarize
      route_prefix: /summarize
      runtime_env:
        working_dir: s3://example-bucket/summarizer.zip
