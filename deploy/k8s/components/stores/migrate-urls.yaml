apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template:
    spec:
      containers:
        - name: sayso
          env:
            - name: DATABASE_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: DATABASE_PASSWORD}}
            - name: OWNER_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: OWNER_PASSWORD}}
            - name: SAYSO_DATABASE_URL
              value: postgresql://sayso:$(DATABASE_PASSWORD)@postgres:5432/sayso
              valueFrom: null
            - name: SAYSO_OWNER_DATABASE_URL
              value: postgresql://sayso_owner:$(OWNER_PASSWORD)@postgres:5432/sayso
              valueFrom: null
