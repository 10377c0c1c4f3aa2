# Sayso on one machine. docs/compose.md says how to make the secrets and start it.
name: sayso

x-service: &service
  restart: unless-stopped
  networks: [private]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-sayso: &sayso
  <<: *service
  image: ${SAYSO_IMAGE:-sayso:0.1.0}
  read_only: true
  cap_drop: [ALL]
  # Uploads pass through /tmp, so it is on disk and not in memory.
  volumes: [/tmp]

x-settings: &settings
  SAYSO_DATABASE_URL: &database postgresql://sayso:${DATABASE_PASSWORD:?see docs/compose.md}@postgres:5432/sayso
  SAYSO_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/compose.md}@redis:6379/0
  SAYSO_SERVICE_TOKEN: ${SERVICE_TOKEN:?see docs/compose.md}
  SAYSO_REDUCER_ADDRESS: reducer:50051
  SAYSO_CLUSTERER_ADDRESS: clusterer:50051
  SAYSO_FEEDBACK_ADDRESS: feedback:50051
  SAYSO_METRIC_ADDRESS: metric:50051
  SAYSO_SCT_ADDRESS: sct:50051
  SAYSO_METRICS_ADDRESS: 0.0.0.0:9100
  SAYSO_THREADS: ${SAYSO_THREADS:-}
  SAYSO_WORKER_SLOTS: ${SAYSO_WORKER_SLOTS:-}
  SAYSO_CACHE_MEGABYTES: ${SAYSO_CACHE_MEGABYTES:-}
  SAYSO_LOG_LEVEL: ${SAYSO_LOG_LEVEL:-}
  SAYSO_DATABASE_CONNECTIONS: ${SAYSO_DATABASE_CONNECTIONS:-}

x-role: &role
  <<: *sayso
  environment: *settings
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  stop_grace_period: 30s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        from http.client import HTTPConnection
        probe = HTTPConnection("127.0.0.1:9100")
        probe.request("GET", "/readyz")
        raise SystemExit(probe.getresponse().status != 200)
    interval: 10s
    start_period: 5m

services:
  gateway:
    <<: *role
    command: [sayso, serve, gateway, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      SAYSO_PUBLIC_URL: ${SAYSO_PUBLIC_URL:-}
      SAYSO_OIDC_ISSUER: ${SAYSO_OIDC_ISSUER:-}
      SAYSO_OIDC_CLIENT_ID: ${SAYSO_OIDC_CLIENT_ID:-}
      SAYSO_OIDC_CLIENT_SECRET: ${SAYSO_OIDC_CLIENT_SECRET:-}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    networks: [private, public]
    # It speaks plain HTTP, so by default only a proxy on this machine can reach it.
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]

  reducer:
    <<: *role
    command: [sayso, serve, reducer, --grpc, "0.0.0.0:50051"]

  clusterer:
    <<: *role
    command: [sayso, serve, clusterer, --grpc, "0.0.0.0:50051"]

  feedback:
    <<: *role
    command: [sayso, serve, feedback, --grpc, "0.0.0.0:50051"]

  metric:
    <<: *role
    command: [sayso, serve, metric, --grpc, "0.0.0.0:50051"]

  sct:
    <<: *role
    command: [sayso, serve, sct, --grpc, "0.0.0.0:50051"]

  worker:
    <<: *role
    command: [sayso, serve, worker]

  migrate:
    <<: *sayso
    build: .  # the image of every role
    command: [sayso, migrate]
    restart: "no"
    environment:
      SAYSO_DATABASE_URL: *database
      SAYSO_OWNER_DATABASE_URL: postgresql://sayso_owner:${OWNER_PASSWORD:?see docs/compose.md}@postgres:5432/sayso
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:18.6
    command:
      - postgres
      - --max_connections=500
      - --shared_buffers=256MB
      - --temp_buffers=64MB
      - --max_wal_size=2GB
      # A failed statement's details quote its rows, and logs must hold no utterances.
      - --log_error_verbosity=terse
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/compose.md}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?see docs/compose.md}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?see docs/compose.md}
      BACKUP_PASSWORD: ${BACKUP_PASSWORD:?see docs/compose.md}
    volumes:
      - postgres:/var/lib/postgresql
      - ./deploy/postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    shm_size: 1gb
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the server that runs roles.sql listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432"]
      interval: 5s
      start_period: 5m

  redis:
    <<: *service
    image: valkey/valkey:9.1.0
    # It only wakes workers, so it saves nothing.
    command: [valkey-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/compose.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/compose.md}
    user: valkey
    read_only: true
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, valkey-cli, -e, -p, "6379", ping]
      interval: 5s

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    volumes:
      - prometheus:/prometheus
      - ./deploy/prometheus:/etc/prometheus:ro
    read_only: true
    cap_drop: [ALL]

networks:
  # It has no route out: only the gateway can be reached, or reach anything, beyond this file.
  private:
    internal: true
  public:

volumes:
  postgres:
  prometheus:
