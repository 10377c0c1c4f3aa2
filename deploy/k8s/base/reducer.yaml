apiVersion: apps/v1
kind: Deployment
metadata:
  name: reducer
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: reducer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: reducer}
    spec:
      containers:
        - name: sayso
          args: [sayso, serve, reducer, --grpc, "0.0.0.0:50051"]
          ports: [{name: grpc, containerPort: 50051}]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: reducer
spec:
  clusterIP: None  # callers see every replica, and take turns among them
  selector: {app.kubernetes.io/component: reducer}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reducer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reducer}
  minReplicas: 2
  maxReplicas: 4
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reducer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: reducer}
