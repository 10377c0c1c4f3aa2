# kustomize reads no file above a kustomization, so this one hands the script to deploy/k8s.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: postgres-roles
    files: [roles.sql]
