# A Prometheus of Sayso's own, with the same configuration and alert rules as in Compose.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [../../../prometheus, prometheus.yaml, targets.yaml]
