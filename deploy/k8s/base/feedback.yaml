apiVersion: apps/v1
kind: Deployment
metadata:
  name: feedback
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: feedback}
  template:
    metadata:
      labels: {app.kubernetes.io/component: feedback}
    spec:
      containers:
        - name: sayso
          args: [sayso, serve, feedback, --grpc, "0.0.0.0:50051"]
          ports: [{name: grpc, containerPort: 50051}]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: 2, memory: 6Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: feedback
spec:
  clusterIP: None  # callers see every replica, and take turns among them
  selector: {app.kubernetes.io/component: feedback}
  ports: [{name: grpc, port: 50051}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: feedback
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: feedback}
  minReplicas: 2
  maxReplicas: 3
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: feedback
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: feedback}
