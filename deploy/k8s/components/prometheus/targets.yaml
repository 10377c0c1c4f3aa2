# Prometheus finds replicas by DNS. The five services have such names already.
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: worker
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: worker}
