apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  # It fails until PostgreSQL is up, and the pauses between its attempts grow to six minutes.
  backoffLimit: 10
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sayso
          image: sayso:0.1.0
          args: [sayso, migrate]
          env:
            - name: SAYSO_DATABASE_URL
              valueFrom: {secretKeyRef: {name: sayso, key: DATABASE_URL}}
            - name: SAYSO_OWNER_DATABASE_URL
              valueFrom: {secretKeyRef: {name: sayso, key: OWNER_DATABASE_URL}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
