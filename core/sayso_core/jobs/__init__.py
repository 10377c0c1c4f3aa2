"""Long work. A job's row is the truth; a Celery message only says "claim the fairest ready job"."""
