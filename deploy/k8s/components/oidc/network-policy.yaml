# A policy cannot name a host. Add `to` with an ipBlock if your provider's addresses are fixed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: identity-provider
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
