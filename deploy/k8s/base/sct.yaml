apiVersion: apps/v1
kind: Deployment
metadata:
  name: sct
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: sct}
  template:
    metadata:
      labels: {app.kubernetes.io/component: sct}
    spec:
      containers:
        - name: sayso
          args: [sayso, serve, sct, --grpc, "0.0.0.0:50051"]
          ports: [{name: grpc, containerPort: 50051}]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sct
spec:
  clusterIP: None  # callers see every replica, and take turns among them
  selector: {app.kubernetes.io/component: sct}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sct
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sct}
  minReplicas: 2
  maxReplicas: 3
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sct
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: sct}
