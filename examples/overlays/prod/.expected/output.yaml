apiVersion: v1
data:
  EPOCHS: "3"
kind: ConfigMap
metadata:
  name: prod-settings-dmd8m2m7kg
  namespace: prod
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  labels:
    ray.io/cluster: prod-train
  name: prod-train
  namespace: prod
spec:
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
          envFrom:
          - configMapRef:
              name: prod-settings-dmd8m2m7kg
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
    maxReplicas: 1
    minReplicas: 1
    rayStartParams:
      block: "true"
      num-cpus: "4"
      num-gpus: "0"
    replicas: 1
    template:
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          envFrom:
          - configMapRef:
              name: prod-settings-dmd8m2m7kg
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
  - groupName: gpu
    maxReplicas: 4
    minReplicas: 4
    rayStartParams:
      block: "true"
      num-cpus: "8"
      num-gpus: "1"
    replicas: 4
    template:
      spec:
        containers:
        - env:
          - name: RAY_USAGE_STATS_ENABLED
            value: "0"
          envFrom:
          - configMapRef:
              name: prod-settings-dmd8m2m7kg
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
  name: prod-train-warmup
  namespace: prod
spec:
  clusterSelector:
    ray.io/cluster: prod-train
  entrypoint: python -m my_package.warmup
  submitterPodTemplate:
    spec:
      containers:
      - image: rayproject/ray:2.58.0-py312-gpu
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
