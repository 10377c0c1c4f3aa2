# What the seven roles have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  # Time for a new pod to appear in DNS, before the one that it replaces is told to stop.
  minReadySeconds: 15
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sayso}
          matchLabelKeys: [app.kubernetes.io/component]
      initContainers:
        - name: await-migration
          image: sayso:0.1.0
          args: [sayso, migrate, --wait]
          env:
            - &database
              name: SAYSO_DATABASE_URL
              valueFrom: {secretKeyRef: {name: sayso, key: DATABASE_URL}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &mounts
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: sayso
          image: sayso:0.1.0
          envFrom:
            - configMapRef: {name: settings}
          env:
            - *database
            - name: SAYSO_REDIS_URL
              valueFrom: {secretKeyRef: {name: sayso, key: REDIS_URL}}
            - name: SAYSO_SERVICE_TOKEN
              valueFrom: {secretKeyRef: {name: sayso, key: SERVICE_TOKEN}}
            # Otherwise Sayso and NumPy would each start a thread for every core of the node.
            - name: SAYSO_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
            - name: OMP_NUM_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
          ports:
            - {name: metrics, containerPort: 9100}
          # Over HTTP for the services too, since the kubelet's gRPC probe cannot use TLS.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Callers learn that a pod is leaving a moment after the pod does.
            preStop: {sleep: {seconds: 5}}
          securityContext: *confined
          volumeMounts: *mounts
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 10Gi}
