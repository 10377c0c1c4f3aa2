global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # The rules and the dashboard need two labels on each target: job="sayso", and its role.
  - job_name: sayso
    dns_sd_configs:
      # A service's name resolves to every one of its replicas.
      - names: [gateway, reducer, clusterer, feedback, metric, sct, worker]
        type: A
        port: 9100
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role
