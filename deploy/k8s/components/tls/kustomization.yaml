# Mutual TLS between the roles, with ca.crt, tls.crt and tls.key from the Secret `sayso-tls`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/name=sayso}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: every-role
      spec:
        template:
          spec:
            containers:
              - name: sayso
                env: [{name: SAYSO_TLS_DIR, value: /etc/sayso/tls}]
                volumeMounts: [{name: tls, mountPath: /etc/sayso/tls}]
            volumes:
              - name: tls
                secret: {secretName: sayso-tls, defaultMode: 0440}
