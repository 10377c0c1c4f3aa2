apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: every-role
spec:
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # A replica that leaves takes its cache with it, or hands back a job that must start again.
    scaleDown:
      stabilizationWindowSeconds: 900
