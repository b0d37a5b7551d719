apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
      # Listed so that it stays the first container.
      - name: argocd-repo-server
      - name: rayform
        image: rayform-argocd
        env:
        - {name: RAYFORM_CONFIG, value: /etc/rayform/config.yaml}
        securityContext:
          runAsNonRoot: true
          runAsUser: 999
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: rayform-tmp, mountPath: /tmp}
        - {name: rayform-platform, mountPath: /etc/rayform, readOnly: true}
      volumes:
      - {name: rayform-tmp, emptyDir: {}}
      - {name: rayform-platform, configMap: {name: rayform-platform}}
