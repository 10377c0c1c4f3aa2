# Each alert fires on its fault, and is silent on the nearest thing that is none. Samples are a
# minute apart.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: replicas that stop
    interval: 1m
    input_series:
      - {series: 'up{job="sayso", role="gateway", instance="a"}', values: 1x20}
      - {series: 'up{job="sayso", role="reducer", instance="b"}', values: 1x20}
      - {series: 'up{job="sayso", role="reducer", instance="c"}', values: 1x4 0x15}
      - {series: 'up{job="sayso", role="clusterer", instance="d"}', values: 1x4 0 1x14}
      - {series: 'up{job="sayso", role="feedback", instance="e"}', values: 1x20}
      - {series: 'up{job="sayso", role="metric", instance="f"}', values: 1x20}
      - {series: 'up{job="sayso", role="sct", instance="g"}', values: 1x4 0x15}
      - {series: 'up{job="sayso", role="worker", instance="h"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: SaysoRoleDown, eval_time: 6m}
      - alertname: SaysoRoleDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, role: sct}
            exp_annotations: {summary: No sct is running.}
          - exp_labels: {severity: critical, role: worker}
            exp_annotations: {summary: No worker is running.}
      - {alertname: SaysoReplicaDown, eval_time: 9m}
      - alertname: SaysoReplicaDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: sayso, role: reducer, instance: c}
            exp_annotations: {summary: The reducer at c does not answer.}

  - name: restarts
    interval: 1m
    input_series:
      - series: process_start_time_seconds{job="sayso", role="worker", instance="a"}
        values: 0x4 300x4 600x4 900x4
    alert_rule_test:
      - {alertname: SaysoReplicaRestarting, eval_time: 14m}
      - alertname: SaysoReplicaRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: sayso, role: worker, instance: a}
            exp_annotations: {summary: The worker at a keeps restarting.}

  - name: stores and services that blink, and then stay away
    interval: 1m
    input_series:
      - {series: 'sayso_database_up{role="gateway", instance="a"}', values: 1 0 1x7 0x10}
      - {series: 'sayso_database_up{role="gateway", instance="b"}', values: 1x20}
      - {series: 'sayso_redis_failures_total{role="gateway"}', values: 0 1x8 2+1x10}
      - {series: 'sayso_rpc_unanswered_total{service="sct"}', values: 0 9x8 10+1x10}
      - {series: 'sayso_rpc_unanswered_total{service="metric"}', values: 4x20}
    alert_rule_test:
      - {alertname: SaysoDatabaseUnreachable, eval_time: 1m}
      - alertname: SaysoDatabaseUnreachable
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, role: gateway}
            exp_annotations: {summary: A gateway cannot get a connection to PostgreSQL.}
      - {alertname: SaysoRedisUnreachable, eval_time: 9m}
      - alertname: SaysoRedisUnreachable
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Redis is not taking messages, so jobs start late."}
      - {alertname: SaysoServiceUnanswered, eval_time: 7m}
      - alertname: SaysoServiceUnanswered
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, service: sct}
            exp_annotations: {summary: Calls to the sct service get no answer.}

  - name: callers' mistakes, and then our own
    interval: 1m
    input_series:
      - {series: 'sayso_http_requests_total{status="200"}', values: 0+50x40}
      - {series: 'sayso_http_requests_total{status="422"}', values: 0+40x40}
      - {series: 'sayso_http_requests_total{status="503"}', values: 0+1x19 29+10x20}
      - {series: 'sayso_internal_errors_total{role="metric"}', values: 0x19 1x20}
    alert_rule_test:
      - {alertname: SaysoRequestsFailing, eval_time: 19m}
      - alertname: SaysoRequestsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests end in a 5xx.}
      - {alertname: SaysoInternalErrors, eval_time: 19m}
      - alertname: SaysoInternalErrors
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, role: metric}
            exp_annotations: {summary: A metric replica logged an internal error.}
      - {alertname: SaysoInternalErrors, eval_time: 40m}

  - name: predictions that are slow but few, then many but fast, then many and slow
    interval: 1m
    input_series:
      - series: sayso_http_request_seconds_bucket{route="/v1/projects/{project}/predict", le="0.1"}
        values: 0x20 100+100x19 2090+90x19
      - series: sayso_http_request_seconds_bucket{route="/v1/projects/{project}/predict", le="1.0"}
        values: 0+1x20 120+100x39
      - series: sayso_http_request_seconds_bucket{route="/v1/projects/{project}/predict", le="+Inf"}
        values: 0+1x20 120+100x39
      - series: sayso_http_request_seconds_count{route="/v1/projects/{project}/predict"}
        values: 0+1x20 120+100x39
    alert_rule_test:
      - {alertname: SaysoPredictionsSlow, eval_time: 20m}
      - {alertname: SaysoPredictionsSlow, eval_time: 40m}
      - alertname: SaysoPredictionsSlow
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: More than 1% of requests for predictions take over 250 ms.}

  - name: a cache that turns over, and one that thrashes
    interval: 1m
    input_series:
      - {series: 'sayso_cache_evictions_total{role="feedback"}', values: 0+1x30}
      - {series: 'sayso_cache_evictions_total{role="metric"}', values: 0+5x30}
    alert_rule_test:
      - {alertname: SaysoCacheThrashing, eval_time: 10m}
      - alertname: SaysoCacheThrashing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, role: metric}
            exp_annotations:
              summary: The metric service keeps dropping what it must soon load again.

  - name: a file of strange texts, and later live traffic that changes
    interval: 1m
    input_series:
      - series: sayso_predictions_total{role="gateway", outcome="in_scope"}
        values: 0+8x300 2405+5x59
      - series: sayso_predictions_total{role="gateway", outcome="out_of_scope"}
        values: 0+2x300 605+5x59
      - series: sayso_predictions_total{role="worker", outcome="out_of_scope"}
        values: 0x260 50000x99
    alert_rule_test:
      - {alertname: SaysoOutOfScopeRising, eval_time: 300m}
      - alertname: SaysoOutOfScopeRising
        eval_time: 360m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: The last hour's out-of-scope share is over 10 points above the day's.

  - name: a team at its limit, then workers that are busy, then workers that are stuck
    interval: 1m
    input_series:
      - {series: 'sayso_jobs{kind="reduce", state="blocked"}', values: 50x90}
      - {series: 'sayso_jobs{kind="reduce", state="ready"}', values: 0x39 3x50}
      - {series: 'sayso_jobs{kind="reduce", state="running"}', values: 0x90}
      - {series: 'sayso_jobs{kind="cluster", state="running"}', values: 2x79 0x10}
    alert_rule_test:
      - {alertname: SaysoJobsBackedUp, eval_time: 69m}
      - alertname: SaysoJobsBackedUp
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: For half an hour there have been jobs waiting only for a free worker.
      - {alertname: SaysoJobsNotStarting, eval_time: 84m}
      - alertname: SaysoJobsNotStarting
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Jobs are ready, and no worker is running any."}

  - name: jobs handed back in an upgrade, and jobs that break
    interval: 1m
    input_series:
      - {series: 'sayso_job_retries_total{kind="import"}', values: 0x4 2x15}
      - {series: 'sayso_job_retries_total{kind="cluster"}', values: 0x4 1+1x15}
      - {series: 'sayso_jobs_recently_failed{kind="import", role="worker"}', values: 0x20}
      - {series: 'sayso_jobs_recently_failed{kind="cluster", role="worker"}', values: 0x9 1x10}
      - {series: 'sayso_jobs_recently_failed{kind="cluster", role="gateway"}', values: _x10 1x10}
    alert_rule_test:
      - {alertname: SaysoJobsRetrying, eval_time: 6m}
      - alertname: SaysoJobsRetrying
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, kind: cluster}
            exp_annotations: {summary: Jobs of the kind cluster keep starting again.}
      - {alertname: SaysoJobsFailing, eval_time: 9m}
      - alertname: SaysoJobsFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, kind: cluster}
            exp_annotations:
              summary: A job of the kind cluster failed through no fault of its input.
