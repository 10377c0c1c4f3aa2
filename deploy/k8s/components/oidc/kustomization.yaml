# Sign-in through OpenID Connect, with the settings in the Secret `sayso-oidc`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [network-policy.yaml]
patches:
  - target: {kind: Deployment, name: gateway}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: sayso-oidc}}
