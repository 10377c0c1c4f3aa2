# One PostgreSQL and one Valkey in the namespace, with their passwords from the Secret `sayso`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [../../../postgres, postgres.yaml, redis.yaml]
patches:
  - path: role-urls.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/name=sayso}
  - path: migrate-urls.yaml
    target: {kind: Job}
