apiVersion: apps/v1
kind: Deployment
metadata:
  name: clusterer
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: clusterer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: clusterer}
    spec:
      containers:
        - name: sayso
          args: [sayso, serve, clusterer, --grpc, "0.0.0.0:50051"]
          ports: [{name: grpc, containerPort: 50051}]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: clusterer
spec:
  clusterIP: None  # callers see every replica, and take turns among them
  selector: {app.kubernetes.io/component: clusterer}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: clusterer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: clusterer}
  minReplicas: 2
  maxReplicas: 3
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: clusterer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: clusterer}
