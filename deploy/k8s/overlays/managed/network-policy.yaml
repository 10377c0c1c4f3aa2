# Private networks, on the usual ports. Narrow these to your servers, or add their public addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: managed-stores
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sayso}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 6379}, {port: 6380}]
      to:
        - ipBlock: {cidr: 10.0.0.0/8}
        - ipBlock: {cidr: 172.16.0.0/12}
        - ipBlock: {cidr: 192.168.0.0/16}
