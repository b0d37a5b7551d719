apiVersion: ray.io/v1
kind: RayCluster
metadata:
  labels:
    ray.io/cluster: etl
    team: analytics
  name: etl
  namespace: analytics
spec:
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
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          image: registry.example.com/ray/ray:2.58.0-py312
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
        imagePullSecrets:
        - name: registry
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
    maxReplicas: 40
    minReplicas: 0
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
          image: registry.example.com/ray/ray:2.58.0-py312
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
        imagePullSecrets:
        - name: registry
        nodeSelector:
          capacity: spot
        restartPolicy: Never
        tolerations:
        - effect: NoSchedule
          key: spot
          operator: Exists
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
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  labels:
    ray.io/cluster: detect
    team: vision
  name: detect
  namespace: vision
spec:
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
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          image: registry.example.com/ray/ray:2.58.0-py312-gpu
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
        imagePullSecrets:
        - name: registry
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
          image: registry.example.com/ray/ray:2.58.0-py312-gpu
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
        imagePullSecrets:
        - name: registry
        nodeSelector:
          capacity: spot
          pool: l4
        restartPolicy: Never
        tolerations:
        - effect: NoSchedule
          key: spot
          operator: Exists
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
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  labels:
    kueue.x-k8s.io/queue-name: h100
    team: language
  name: pretrain-71d14ae8
  namespace: language
spec:
  entrypoint: python -m pretrain
  rayClusterSpec:
    enableInTreeAutoscaling: false
    headGroupSpec:
      enableIngress: false
      rayStartParams:
        block: "true"
        dashboard-host: 0.0.0.0
        num-cpus: "0"
        num-gpus: "0"
      serviceType: ClusterIP
      template:
        metadata:
          annotations:
            cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        spec:
          containers:
          - env:
            - name: RAY_USAGE_STATS_ENABLED
              value: "0"
            image: registry.example.com/ray/ray:2.58.0-py312-gpu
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
          imagePullSecrets:
          - name: registry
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
    - groupName: h100
      maxReplicas: 2
      minReplicas: 2
      rayStartParams:
        block: "true"
        num-cpus: "96"
        num-gpus: "8"
      replicas: 2
      template:
        spec:
          containers:
          - env:
            - name: RAY_USAGE_STATS_ENABLED
              value: "0"
            image: registry.example.com/ray/ray:2.58.0-py312-gpu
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
                cpu: "96"
                memory: 1Ti
                nvidia.com/gpu: "8"
              requests:
                cpu: "96"
                memory: 1Ti
                nvidia.com/gpu: "8"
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
          imagePullSecrets:
          - name: registry
          nodeSelector:
            pool: h100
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
  shutdownAfterJobFinishes: true
  submitterPodTemplate:
    spec:
      containers:
      - image: registry.example.com/ray/ray:2.58.0-py312-gpu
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
      imagePullSecrets:
      - name: registry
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
