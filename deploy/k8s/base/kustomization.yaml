# Sayso's own roles. The Secret `sayso`, which is not in these files, says where the stores are.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sayso
resources:
  - namespace.yaml
  - migrate.yaml
  - gateway.yaml
  - reducer.yaml
  - clusterer.yaml
  - feedback.yaml
  - metric.yaml
  - sct.yaml
  - worker.yaml
  - network-policies.yaml
labels:
  # Network policies and patches select Sayso's own pods by this label.
  - pairs: {app.kubernetes.io/name: sayso}
    includeTemplates: true
patches:
  - {path: patches/role.yaml, target: {kind: Deployment}}
  - {path: patches/autoscaling.yaml, target: {kind: HorizontalPodAutoscaler}}
configMapGenerator:
  - name: settings
    literals:
      - SAYSO_REDUCER_ADDRESS=reducer:50051
      - SAYSO_CLUSTERER_ADDRESS=clusterer:50051
      - SAYSO_FEEDBACK_ADDRESS=feedback:50051
      - SAYSO_METRIC_ADDRESS=metric:50051
      - SAYSO_SCT_ADDRESS=sct:50051
      - SAYSO_METRICS_ADDRESS=0.0.0.0:9100
      - FORWARDED_ALLOW_IPS=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
