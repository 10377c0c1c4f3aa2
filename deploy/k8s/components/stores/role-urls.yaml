apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    spec:
      initContainers:
        - name: await-migration
          env:
            - &password
              name: DATABASE_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: DATABASE_PASSWORD}}
            - &database
              name: SAYSO_DATABASE_URL
              value: postgresql://sayso:$(DATABASE_PASSWORD)@postgres:5432/sayso
              valueFrom: null
      containers:
        - name: sayso
          env:
            - *password
            - *database
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: REDIS_PASSWORD}}
            - name: SAYSO_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
              valueFrom: null
