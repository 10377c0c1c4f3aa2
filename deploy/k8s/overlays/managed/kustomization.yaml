# Sayso on a PostgreSQL and a Redis outside the cluster, at the URLs in the Secret `sayso`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sayso
resources: [../../base, network-policy.yaml]
patches:
  - {path: authority.yaml, target: {kind: Deployment}}
  - target: {kind: Job}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: stores, mountPath: /etc/sayso/stores}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: stores, configMap: {name: stores-authority, optional: true}}
