apiVersion: ray.io/v1
kind: RayCluster
metadata:
  labels:
    ray.io/cluster: tune
  name: tune
  namespace: team-a
spec:
  autoscalerOptions:
    idleTimeoutSeconds: 300
    resources:
      limits:
        cpu: 500m
        memory: 512Mi
      requests:
        cpu: 500m
        memory: 512Mi
    upscalingMode: Default
    version: v2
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
          image: rayproject/ray:2.58.0-py312-gpu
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
              cpu: "4"
              memory: 16Gi
            requests:
              cpu: "4"
              memory: 16Gi
          volumeMounts:
          - mountPath: /data
            name: data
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
        serviceAccountName: trainer
        volumes:
        - name: data
          persistentVolumeClaim:
            claimName: data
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
  - groupName: a100
    maxReplicas: 2
    minReplicas: 0
    rayStartParams:
      block: "true"
      num-cpus: "48"
      num-gpus: "4"
      resources: "'{\"large_model\":1}'"
    template:
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          image: rayproject/ray:2.58.0-py312-gpu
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
              cpu: "48"
              memory: 320Gi
              nvidia.com/gpu: "4"
            requests:
              cpu: "48"
              memory: 320Gi
              nvidia.com/gpu: "4"
          volumeMounts:
          - mountPath: /data
            name: data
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
        nodeSelector:
          pool: a100
        restartPolicy: Never
        serviceAccountName: trainer
        tolerations:
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
        volumes:
        - name: data
          persistentVolumeClaim:
            claimName: data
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
  - groupName: cpu
    maxReplicas: 10
    minReplicas: 1
    rayStartParams:
      block: "true"
      num-cpus: "8"
      num-gpus: "0"
    template:
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          image: rayproject/ray:2.58.0-py312-gpu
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
              cpu: "8"
              memory: 32Gi
            requests:
              cpu: "8"
              memory: 32Gi
          volumeMounts:
          - mountPath: /data
            name: data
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
        serviceAccountName: trainer
        volumes:
        - name: data
          persistentVolumeClaim:
            claimName: data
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
  - groupName: l4
    maxReplicas: 8
    minReplicas: 0
    rayStartParams:
      block: "true"
      num-cpus: "8"
      num-gpus: "1"
    template:
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          image: rayproject/ray:2.58.0-py312-gpu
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
              cpu: "8"
              memory: 32Gi
              nvidia.com/gpu: "1"
            requests:
              cpu: "8"
              memory: 32Gi
              nvidia.com/gpu: "1"
          volumeMounts:
          - mountPath: /data
            name: data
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
        nodeSelector:
          pool: l4
        restartPolicy: Never
        serviceAccountName: trainer
        tolerations:
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
        volumes:
        - name: data
          persistentVolumeClaim:
            claimName: data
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
