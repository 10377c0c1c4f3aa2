apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/component: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/component: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999  # the image's `postgres`
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:18.6
          args:
            - postgres
            - --max_connections=500
            - --shared_buffers=256MB
            - --temp_buffers=64MB
            - --max_wal_size=2GB
            - --log_error_verbosity=terse
          env:
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: POSTGRES_PASSWORD}}
            - name: OWNER_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: OWNER_PASSWORD}}
            - name: DATABASE_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: DATABASE_PASSWORD}}
            - name: BACKUP_PASSWORD
              valueFrom: {secretKeyRef: {name: sayso, key: BACKUP_PASSWORD}}
          ports: [{name: postgres, containerPort: 5432}]
          # No liveness probe: killing it in the middle of a recovery would only start that again.
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --port, "5432"]
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: roles, mountPath: /docker-entrypoint-initdb.d}
            - {name: sockets, mountPath: /var/run/postgresql}
            - {name: shm, mountPath: /dev/shm}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: roles, configMap: {name: postgres-roles}}
        - {name: sockets, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: postgres}
  ports: [{name: postgres, port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: postgres}
  ingress:
    - ports: [{port: 5432}]
      from: [{podSelector: {matchLabels: {app.kubernetes.io/name: sayso}}}]
