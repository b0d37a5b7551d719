# Valid fragments, by the place where they go. The seeded tests combine and mutate them.
container:
- {imagePullPolicy: IfNotPresent, workingDir: /home/ray, terminationMessagePolicy: FallbackToLogsOnError}
- {command: [/bin/sh, -c], args: [echo ready], stdin: true, stdinOnce: true, tty: true, terminationMessagePath: /tmp/end}
- ports: [{name: extra, containerPort: 9000, protocol: TCP}, {name: udp, containerPort: 9001, protocol: UDP, hostPort: 9001, hostIP: 10.0.0.1}]
- env: [{name: A, value: "1"}, {name: B, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}]
- env: [{name: C, valueFrom: {configMapKeyRef: {name: c, key: k.txt}}}, {name: D, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}]
- env: [{name: E, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}, {name: F, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}]
- envFrom: [{prefix: P_, configMapRef: {name: c}}, {secretRef: {name: s, optional: true}}]
- resources: {requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1Gi}, limits: {cpu: 2, memory: 2Gi, ephemeral-storage: 2Gi}}
- resources: {requests: {nvidia.com/gpu: 1, hugepages-2Mi: 4Mi}, limits: {nvidia.com/gpu: 1, hugepages-2Mi: 4Mi, memory: 2Gi}}
- livenessProbe: {httpGet: {path: /ok, port: 8265, scheme: HTTP, httpHeaders: [{name: X-A, value: b}]}, periodSeconds: 5, successThreshold: 1, terminationGracePeriodSeconds: 5}
- readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 1, successThreshold: 2, failureThreshold: 3}
- {startupProbe: {grpc: {port: 9000, service: a}, timeoutSeconds: 2}, livenessProbe: {tcpSocket: {port: extra}}}
- lifecycle: {postStart: {httpGet: {port: 80}}, preStop: {sleep: {seconds: 10}}}
- lifecycle: {preStop: {exec: {command: [ray, stop]}}}
- securityContext: {runAsUser: 1000, runAsGroup: 100, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {add: [NET_ADMIN], drop: [ALL]}}
- securityContext: {privileged: true, procMount: Default, readOnlyRootFilesystem: true, seLinuxOptions: {level: s0}}
- securityContext: {seccompProfile: {type: Localhost, localhostProfile: a/b.json}, appArmorProfile: {type: Localhost, localhostProfile: strict}}
- securityContext: {windowsOptions: {runAsUserName: someone, gmsaCredentialSpecName: spec, hostProcess: false}}
- resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]
volume:
- emptyDir: {medium: Memory, sizeLimit: 1Gi}
- configMap: {name: c, defaultMode: 420, optional: true, items: [{key: a, path: a/b, mode: 256}]}
- secret: {secretName: s, items: [{key: a, path: a}, {key: b, path: b}]}
- persistentVolumeClaim: {claimName: data, readOnly: true}
- hostPath: {path: /mnt/data, type: Directory}
- nfs: {server: nfs.example.com, path: /export}
- csi: {driver: gcsfuse.csi.storage.gke.io, volumeAttributes: {bucketName: b}, nodePublishSecretRef: {name: s}}
- downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}, {path: cpu, resourceFieldRef: {containerName: ray, resource: requests.cpu, divisor: 1m}}]}
- projected: {sources: [{secret: {name: s, items: [{key: a, path: a}]}}, {configMap: {name: c, items: [{key: a, path: b}]}}]}
- projected: {defaultMode: 420, sources: [{serviceAccountToken: {path: token, audience: a, expirationSeconds: 3600}}, {downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}}]}
- ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], storageClassName: fast, volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}}}
- ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}, selector: {matchLabels: {a: b}}, volumeAttributesClassName: gold, dataSource: {kind: PersistentVolumeClaim, name: old}}}}
- ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}, dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: old}}}}
- awsElasticBlockStore: {volumeID: vol-1, partition: 1}
- gcePersistentDisk: {pdName: disk, partition: 1}
- azureFile: {secretName: s, shareName: share}
- azureDisk: {diskName: disk, diskURI: "https://example.com/disk", cachingMode: ReadOnly, kind: Shared}
- cephfs: {monitors: ["10.0.0.1:6789"], secretRef: {name: s}}
- rbd: {monitors: ["10.0.0.1:6789"], image: disk}
- iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1}
- fc: {targetWWNs: [500a0982991b8dc5], lun: 1}
- cinder: {volumeID: vol-1, secretRef: {name: s}}
- flexVolume: {driver: example.com/a, options: {a: b}}
- flocker: {datasetName: data}
- gitRepo: {repository: "https://example.com/a.git", directory: code}
- glusterfs: {endpoints: e, path: data}
- photonPersistentDisk: {pdID: disk}
- portworxVolume: {volumeID: vol-1}
- quobyte: {registry: "example.com:7861", volume: data, tenant: t}
- scaleIO: {gateway: "https://example.com", system: s, secretRef: {name: s}, volumeName: data}
- storageos: {volumeName: data, volumeNamespace: a, secretRef: {name: s}}
- vsphereVolume: {volumePath: disk.vmdk}
- image: {reference: example.com/model:1, pullPolicy: IfNotPresent}
mount:
- {mountPath: /data}
- {mountPath: /tmp/ray, subPath: logs}
- {mountPath: /dev/shm, mountPropagation: HostToContainer}
- {mountPath: /models, subPathExpr: $(A), readOnly: true, recursiveReadOnly: IfPossible}
pod:
- {restartPolicy: Never, terminationGracePeriodSeconds: 60, activeDeadlineSeconds: 600, schedulerName: other}
- {serviceAccountName: runner, automountServiceAccountToken: false, imagePullSecrets: [{name: pull}], enableServiceLinks: false}
- {priorityClassName: high, preemptionPolicy: Never, runtimeClassName: nvidia, overhead: {cpu: 100m}}
- {nodeSelector: {pool: a, example.com/zone: b}, nodeName: node-1}
- tolerations: [{key: a, operator: Equal, value: b, effect: NoSchedule}, {operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
- affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}, {key: c, operator: Gt, values: ["1"]}], matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]}]}}}
- affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: [b]}]}}]}}
- affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: [a], labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [team], mismatchLabelKeys: [c]}]}}
- affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: zone, namespaceSelector: {}, labelSelector: {matchExpressions: [{key: a, operator: Exists}]}}}]}}
- topologySpreadConstraints: [{maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [team]}]
- {schedulingGates: [{name: example.com/wait}], readinessGates: [{conditionType: example.com/ready}]}
- {dnsPolicy: None, dnsConfig: {nameservers: [10.0.0.1, "fd00::1"], searches: [example.com], options: [{name: ndots, value: "2"}]}}
- {hostname: a, subdomain: b, setHostnameAsFQDN: true, hostAliases: [{ip: 10.0.0.1, hostnames: [a.example.com]}]}
- {hostNetwork: true, hostIPC: true, hostPID: true, dnsPolicy: ClusterFirstWithHostNet}
- {hostUsers: false, shareProcessNamespace: true, containers: [{name: ray, securityContext: {procMount: Unmasked}}]}
- {os: {name: linux}, securityContext: {runAsUser: 1000, fsGroup: 100, fsGroupChangePolicy: OnRootMismatch, supplementalGroups: [1], supplementalGroupsPolicy: Merge}}
- {os: {name: windows}, securityContext: {runAsNonRoot: true, windowsOptions: {runAsUserName: someone}}}
- securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shm_rmid_forced, value: "1"}], seccompProfile: {type: RuntimeDefault}, seLinuxChangePolicy: Recursive}
- {resourceClaims: [{name: gpu, resourceClaimTemplateName: t}], containers: [{name: ray, resources: {claims: [{name: gpu, request: a}]}}]}
- resources: {requests: {cpu: 8, memory: 16Gi}, limits: {cpu: 16, memory: 32Gi}}
- containers: [{name: logs, image: example.com/logs:1, ports: [{name: logs, containerPort: 2020}], resources: {limits: {cpu: 1}}}]
- initContainers: [{name: setup, image: example.com/setup:1, resources: {requests: {memory: 1Gi}}}]
- initContainers: [{name: proxy, image: example.com/proxy:1, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 80}}}]
- {volumes: [{name: block, persistentVolumeClaim: {claimName: block}}], containers: [{name: ray, volumeDevices: [{name: block, devicePath: /dev/block}]}]}
- {hostnameOverride: ray.example.com}
- containers: [{name: logs, image: example.com/logs:1, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]
- {volumes: [{name: settings, emptyDir: {}}], containers: [{name: ray, env: [{name: G, valueFrom: {fileKeyRef: {volumeName: settings, path: env, key: G}}}]}]}
metadata:
- labels: {team: a, example.com/tier: b}
- annotations: {note: any text, example.com/Link: "https://example.com"}
- finalizers: [example.com/keep]
podMetadata:
- annotations: {controller.kubernetes.io/pod-deletion-cost: "10", container.apparmor.security.beta.kubernetes.io/ray: runtime/default}
- annotations: {ray.io/overwrite-container-cmd: "true", seccomp.security.alpha.kubernetes.io/pod: runtime/default}
- {name: pod, namespace: other}
service:
- {metadata: {labels: {a: b}, annotations: {a: b}}, spec: {ports: [{name: extra-port, port: 9100, targetPort: 9100, protocol: TCP, appProtocol: http}]}}
- spec: {type: NodePort, externalTrafficPolicy: Local, ports: [{name: node, port: 9100, nodePort: 30100}, {name: other, port: 9101, nodePort: 30200, targetPort: extra}]}
- spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8], loadBalancerClass: example.com/lb, allocateLoadBalancerNodePorts: false}
- spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30200}
- spec: {type: ClusterIP, clusterIP: None, publishNotReadyAddresses: true, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, selector: {a: b}}
- spec: {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}, internalTrafficPolicy: Local, trafficDistribution: PreferClose}
- spec: {externalIPs: [192.0.2.1]}
- spec: {type: ExternalName, externalName: ray.example.com}
group:
- rayStartParams: {num-cpus: "1", resources: "'{\"a\": 1}'", metrics-export-port: "8080"}
- {resources: {CPU: "1", custom: "2"}, labels: {zone: a, example.com/kind: b}}
head:
- {serviceType: NodePort, enableIngress: true}
- {enableIngress: true, ingressOptions: {host: ray.example.com, path: /ray, pathType: Prefix, tls: [{hosts: [ray.example.com], secretName: tls}]}}
- template: {spec: {containers: [{name: ray, ports: [{name: metrics, containerPort: 8080}, {name: client, containerPort: 10001}]}]}}
worker:
- {groupName: gpu.large, replicas: 2, minReplicas: 1, maxReplicas: 4, numOfHosts: 2}
- {suspend: true, scaleStrategy: {workersToDelete: [pod]}}
cluster:
- {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2, idleTimeoutSeconds: 60, upscalingMode: Conservative}, workerGroupSpecs: [{groupName: small, idleTimeoutSeconds: 30, priority: 1}]}
- {enableInTreeAutoscaling: true, autoscalerOptions: {image: example.com/ray:2, imagePullPolicy: Always, resources: {limits: {cpu: 1}}, securityContext: {runAsUser: 1}, command: [sh], args: [-c, run]}}
- {enableInTreeAutoscaling: true, autoscalerOptions: {env: [{name: A, value: b}], envFrom: [{secretRef: {name: s}}], volumeMounts: [{name: ray-logs, mountPath: /logs}]}}
- {enableInTreeAutoscaling: true, headGroupSpec: {template: {spec: {serviceAccountName: runner, containers: [{name: ray, env: [{name: RAY_enable_autoscaler_v2, value: "1"}]}]}}}}
- gcsFaultToleranceOptions: {backend: redis, redisAddress: "redis:6379", externalStorageNamespace: a, redisUsername: {value: u}, redisPassword: {valueFrom: {secretKeyRef: {name: s, key: k}}}}
- gcsFaultToleranceOptions: {backend: rocksdb, storage: {size: 2Gi, storageClassName: fast, accessModes: [ReadWriteOnce], subPath: gcs, deletionPolicy: Retain}}
- gcsFaultToleranceOptions: {backend: rocksdb, storage: {claimName: gcs}}
- authOptions: {mode: token, secretName: token}
- {rayVersion: 2.56.0, authOptions: {mode: token}, headServiceAnnotations: {a: b}}
- tlsOptions: {enabled: true}
- historyServerOptions: {collectorOptions: {image: example.com/collector:1, imagePullPolicy: Always, resources: {limits: {cpu: 1}}, env: [{name: STORAGE_BACKEND, value: s3}, {name: S3_REGION, value: a}]}}
- networkPolicy: {mode: DenyAllIngress, head: {ingressRules: [{from: [{podSelector: {matchLabels: {a: b}}, namespaceSelector: {}}], ports: [{port: 8000, endPort: 8010, protocol: TCP}]}]}}
- networkPolicy: {mode: DenyAll, worker: {egressRules: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}, workerGroups: [{groupName: small, ingressRules: [{ports: [{port: http}]}]}]}
- gcsFaultToleranceOptions: {redisAddress: "redis:6379", activePassiveHeadOptions: {enabled: true, leaseDurationSeconds: 100, renewDeadlineSeconds: 10}}
- {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2}, headGroupSpec: {template: {spec: {restartPolicy: Always}}}}
- workerGroupSpecs: [{groupName: small, labels: {zone: a}, scaleStrategy: {scaleGate: [{type: a}]}, labelRefs: [{valueFrom: {nodeRef: {fieldPath: "metadata.labels['example.com/rack']"}}}, {name: row, valueFrom: {nodeRef: {fieldPath: "metadata.labels['a']"}}}]}]
RayCluster:
- spec: {rayVersion: 2.60.0, enableInTreeAutoscaling: true, autoscalerOptions: {version: v2}, idleSuspend: false, idleTerminationOptions: {timeoutSeconds: 60, policy: Delete}}
- spec: {suspend: true, managedBy: ray.io/kuberay-operator, upgradeStrategy: {type: Recreate}}
- spec: {authOptions: {mode: token, enableK8sTokenAuth: true}}
- spec: {headGroupSpec: {headService: {metadata: {name: custom}}}}
- metadata: {annotations: {ray.io/ft-enabled: "true", ray.io/external-storage-namespace: a, ray.io/enable-serve-service: "true"}}
- {metadata: {name: a-cluster-with-a-name-that-is-close-to-the-limit-of53}, spec: {enableInTreeAutoscaling: true, authOptions: {mode: token}}}
- {metadata: {annotations: {kubernetes.io/ingress.class: nginx}}, spec: {headGroupSpec: {enableIngress: true}}}
- metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: a, controller: true}]}
- status: {state: ready, desiredCPU: "1", head: {podIP: 10.0.0.1}}
job:
- {shutdownAfterJobFinishes: true, ttlSecondsAfterFinished: 10, suspend: true, activeDeadlineSeconds: 60, preRunningDeadlineSeconds: 60, backoffLimit: 1}
- {jobId: a, metadata: {a: b}, entrypointNumCpus: 0.5, entrypointNumGpus: 1, entrypointResources: '{"a": 1}', runtimeEnvYAML: "pip: [a]\nenv_vars: {A: b}"}
- {submissionMode: HTTPMode, managedBy: ray.io/kuberay-operator}
- {submissionMode: SidecarMode, metadata: {a: b}}
- {submissionMode: InteractiveMode}
- {submissionMode: K8sJobMode, submitterConfig: {backoffLimit: 1}}
- {rayClusterSpec: null, clusterSelector: {ray.io/cluster: other}}
- deletionStrategy: {onSuccess: {policy: DeleteCluster}, onFailure: {policy: DeleteNone}}
- deletionStrategy: {deletionRules: [{policy: DeleteWorkers, condition: {jobStatus: FAILED, ttlSeconds: 1}}, {policy: DeleteSelf, condition: {jobStatus: FAILED, ttlSeconds: 5}}, {policy: DeleteCluster, condition: {jobDeploymentStatus: Failed}}]}
RayJob:
- metadata: {name: a-job-whose-name-is-as-long-as-it-may-be-at-n47}
RayService:
- spec: {rayClusterConfig: {enableInTreeAutoscaling: true}, upgradeStrategy: {type: NewClusterWithIncrementalUpgrade, clusterUpgradeOptions: {gatewayRef: {name: shared, namespace: edge, sectionName: http, port: 80}, intervalSeconds: 10, stepSizePercent: 10}}}
- spec: {upgradeStrategy: {type: NewCluster}, excludeHeadPodFromServeSvc: true, rayClusterDeletionDelaySeconds: 5, suspend: true}
- spec: {rayClusterConfig: {enableInTreeAutoscaling: true}, upgradeStrategy: {type: NewClusterWithIncrementalUpgrade, clusterUpgradeOptions: {gatewayClassName: istio, intervalSeconds: 10, stepSizePercent: 10, maxSurgePercent: 50}}}
- spec: {serveService: {metadata: {name: custom}, spec: {ports: [{name: serve, port: 80, targetPort: 8000}]}}}
- metadata: {annotations: {ray.io/initializing-timeout: 30m}}
RayCronJob:
- spec: {schedule: "*/5 0-6 1,15 jan-mar MON", timeZone: Europe/Paris, suspend: true}
- spec: {schedule: "@every 1h30m"}
- {metadata: {name: a-schedule-with-a-name-of-length-n36}, spec: {schedule: "@daily"}}
