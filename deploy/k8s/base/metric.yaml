apiVersion: apps/v1
kind: Deployment
metadata:
  name: metric
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: metric}
  template:
    metadata:
      labels: {app.kubernetes.io/component: metric}
    spec:
      containers:
        - name: sayso
          args: [sayso, serve, metric, --grpc, "0.0.0.0:50051"]
          ports: [{name: grpc, containerPort: 50051}]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: metric
spec:
  clusterIP: None  # callers see every replica, and take turns among them
  selector: {app.kubernetes.io/component: metric}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: metric
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: metric}
  minReplicas: 2
  maxReplicas: 4
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: metric
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: metric}
