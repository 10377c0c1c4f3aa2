# Nothing passes that a policy does not name. Within the namespace, the callee's policy decides.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    # DNS, to any address: a cluster's resolver may be a pod, the node or the provider's.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  ingress:
    - ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [reducer, clusterer, feedback, metric, sct]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchExpressions:
              # The metric service tests every kind of model, whichever service holds it.
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, worker, metric]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reducer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: reducer}
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/component
                operator: In
                values: [reducer, clusterer, feedback, sct]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clusterer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: clusterer}
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: feedback}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sayso}
  ingress:
    - ports: [{port: 9100}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: prometheus}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
