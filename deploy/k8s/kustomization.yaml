# Sayso with its own PostgreSQL and Valkey. docs/kubernetes.md says how to deploy it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sayso
resources: [base]
components: [components/stores]
