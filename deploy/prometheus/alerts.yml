# docs/monitoring.md says what to do about each alert. To test: promtool test rules alerts.test.yml
groups:
  - name: sayso-availability
    rules:
      - alert: SaysoRoleDown
        # A replica that has stopped leaves DNS, and then has no `up` at all.
        expr: |
          sum by (role) (up{job="sayso"}) == 0 or sum by (role) (
            absent(up{job="sayso", role="gateway"})
            or absent(up{job="sayso", role="reducer"})
            or absent(up{job="sayso", role="clusterer"})
            or absent(up{job="sayso", role="feedback"})
            or absent(up{job="sayso", role="metric"})
            or absent(up{job="sayso", role="sct"})
            or absent(up{job="sayso", role="worker"})
          )
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.role }} is running."

      - alert: SaysoReplicaDown
        expr: up{job="sayso"} == 0 and on (role) sum by (role) (up{job="sayso"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} at {{ $labels.instance }} does not answer."

      - alert: SaysoReplicaRestarting
        expr: changes(process_start_time_seconds{job="sayso"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} at {{ $labels.instance }} keeps restarting."

      - alert: SaysoDatabaseUnreachable
        expr: min by (role) (sayso_database_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A {{ $labels.role }} cannot get a connection to PostgreSQL."

      - alert: SaysoRedisUnreachable
        expr: sum(increase(sayso_redis_failures_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Redis is not taking messages, so jobs start late.

      - alert: SaysoServiceUnanswered
        expr: sum by (service) (rate(sayso_rpc_unanswered_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Calls to the {{ $labels.service }} service get no answer."

  - name: sayso-requests
    rules:
      - alert: SaysoRequestsFailing
        expr: |
          sum(rate(sayso_http_requests_total{status=~"5.."}[5m]))
            / sum(rate(sayso_http_requests_total[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests end in a 5xx."

      - alert: SaysoInternalErrors
        expr: sum by (role) (increase(sayso_internal_errors_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.role }} replica logged an internal error."

      - alert: SaysoPredictionsSlow
        # With fewer than 100 requests, the 99th percentile is only the slowest.
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(sayso_http_request_seconds_bucket{route="/v1/projects/{project}/predict"}[5m])
          )) > 0.25
          and sum(
            increase(sayso_http_request_seconds_count{route="/v1/projects/{project}/predict"}[5m])
          ) >= 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of requests for predictions take over 250 ms.

      - alert: SaysoCacheThrashing
        expr: max by (role) (increase(sayso_cache_evictions_total[10m])) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} service keeps dropping what it must soon load again."

      - alert: SaysoOutOfScopeRising
        # Only the gateway's predictions are live traffic. A worker's are of files.
        expr: |
          (
            sum(increase(sayso_predictions_total{role="gateway", outcome="out_of_scope"}[1h]))
              / sum(increase(sayso_predictions_total{role="gateway"}[1h]))
            - sum(increase(sayso_predictions_total{role="gateway", outcome="out_of_scope"}[1d]))
              / sum(increase(sayso_predictions_total{role="gateway"}[1d]))
          ) > 0.1
          and sum(increase(sayso_predictions_total{role="gateway"}[1h])) >= 200
        for: 15m
        labels: {severity: info}
        annotations:
          summary: The last hour's out-of-scope share is over 10 points above the day's.

  # Every gateway and worker reports the same queue, hence `max`.
  - name: sayso-jobs
    rules:
      - alert: SaysoJobsNotStarting
        expr: max(sayso_jobs{state="ready"}) > 0 and max(sayso_jobs{state="running"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Jobs are ready, and no worker is running any.

      - alert: SaysoJobsBackedUp
        expr: sum(max by (kind) (sayso_jobs{state="ready"})) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: For half an hour there have been jobs waiting only for a free worker.

      - alert: SaysoJobsFailing
        expr: max by (kind) (sayso_jobs_recently_failed) > 0
        labels: {severity: warning}
        annotations:
          summary: "A job of the kind {{ $labels.kind }} failed through no fault of its input."

      - alert: SaysoJobsRetrying
        expr: sum by (kind) (increase(sayso_job_retries_total[30m])) >= 5
        labels: {severity: warning}
        annotations:
          summary: "Jobs of the kind {{ $labels.kind }} keep starting again."
