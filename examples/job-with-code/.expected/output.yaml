apiVersion: v1
data:
  report.py: |
    import ray


    @ray.remote
    def square(number: int) -> int:
        return number * number


    print(sum(ray.get([square.remote(number) for number in range(100)])))
kind: ConfigMap
metadata:
  name: report-code-4g97b75565
  namespace: team-a
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: report-2d59d908
  namespace: team-a
spec:
  entrypoint: python report.py
  rayClusterSpec:
    enableInTreeAutoscaling: false
    headGroupSpec:
      enableIngress: false
      rayStartParams:
        block: "true"
        dashboard-host: 0.0.0.0
        num-cpus: "2"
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
            resources:
              limits:
                cpu: "2"
                memory: 8G
              requests:
                cpu: "1"
                memory: 5G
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
      maxReplicas: 2
      minReplicas: 2
      rayStartParams:
        block: "true"
        num-cpus: "2"
        num-gpus: "0"
      replicas: 2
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
                cpu: "2"
                memory: 4Gi
              requests:
                cpu: "2"
                memory: 4Gi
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
  runtimeEnvYAML: |
    excludes:
    - /..*
    working_dir: /home/ray/files
  shutdownAfterJobFinishes: true
  submitterPodTemplate:
    spec:
      containers:
      - image: rayproject/ray:2.58.0-py312
        imagePullPolicy: Always
        name: ray-job-submitter
        resources:
          limits:
            cpu: "1"
            memory: 1Gi
          requests:
            cpu: 500m
            memory: 200Mi
        volumeMounts:
        - mountPath: /home/ray/files
          name: ray-job-files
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
        workingDir: /home/ray/files
      restartPolicy: Never
      volumes:
      - configMap:
          name: report-code-4g97b75565
        name: ray-job-files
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
