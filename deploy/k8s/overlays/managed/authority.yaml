# The certificate of the provider's authority, for the URLs to name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    spec:
      initContainers:
        - name: await-migration
          volumeMounts: [{name: stores, mountPath: /etc/sayso/stores}]
      containers:
        - name: sayso
          volumeMounts: [{name: stores, mountPath: /etc/sayso/stores}]
      volumes:
        - name: stores
          configMap: {name: stores-authority, optional: true}
