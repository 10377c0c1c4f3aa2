# kustomize reads no file above a kustomization, so this one hands these files to deploy/k8s.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: prometheus
    files: [prometheus.yml, alerts.yml]
